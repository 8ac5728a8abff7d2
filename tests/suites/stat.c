/* Counts the user's events over known work, as perf stat does, but with no overhead. */

#include "arch/workloads/mix.h"
#include "lib/glob.h"
#include "tests/support/counting.h"
#include "tests/support/expectations.h"
#include "tests/support/scheduler.h"

/* Each group has first pick this many times when events are multiplexed. */
#define TURNS_EACH 8
#define SHORT_ITERATIONS 1000
/* Up to this length, work is repeated for as long as a known count comes out wrong. */
#define PATIENT_ITERATIONS 20000

struct subject {
    const char *name;
    void (*run)(uint64_t iterations);
    uint32_t per_iteration[TALLY_COUNT];
    const struct composition *composition; /* NULL when only the tallies are known */
};

struct table {
    struct pmu *pmu;
    struct subject subject;
    enum level level;
    uint32_t count, capacity;
    struct scheduled_event *events;
    int64_t *values;
};

static bool get_subject(uint32_t index, struct subject *subject)
{
    static const struct workload *const workloads[] = {&workload_plain, &workload_branchy,
                                                       &workload_cachemiss, &workload_serialising};

    if (index < MIXES) {
        const struct mix *mix = &mixes[index];

        *subject = (struct subject){mix->name,
                                    mix->run,
                                    {composition_total(&mix->composition, KINDS_ALL),
                                     composition_total(&mix->composition, KINDS_BRANCH)},
                                    &mix->composition};
    } else if (index - MIXES < ARRAY_SIZE(workloads)) {
        const struct workload *workload = workloads[index - MIXES];

        *subject = (struct subject){workload->name,
                                    workload->run,
                                    {workload->per_iteration[0], workload->per_iteration[1]},
                                    NULL};
    }
    return index < MIXES + ARRAY_SIZE(workloads);
}

static void check_options(void)
{
    for (uint32_t at = 0; at < settings.workloads.count; at++) {
        const char *glob = settings.workloads.items[at];
        struct subject subject;
        char names[256] = "";
        bool matched = false;

        for (uint32_t index = 0; get_subject(index, &subject); index++) {
            matched |= glob_match(glob, subject.name);
            format_append(names, sizeof(names), "%s%s", index ? ", " : "", subject.name);
        }
        if (!matched)
            run_refuse("workloads=%.60s matches none of %s", glob, names);
    }
}

SUITE(stat, 900, .only_when_named = true, .check_options = check_options);

static bool is_chosen(const struct subject *subject)
{
    for (uint32_t at = 0; at < settings.workloads.count; at++) {
        if (glob_match(settings.workloads.items[at], subject->name))
            return true;
    }
    return !settings.workloads.count && subject->run == mixes[MIX_ALL].run;
}

static void choose_events(struct table *table)
{
    const struct pmu *pmu = table->pmu;

    if (table->capacity < user_event_count(pmu) + EVENT_OTHER) {
        table->capacity = user_event_count(pmu) + EVENT_OTHER;
        table->events = pool_take(&machine.pool, table->capacity * sizeof(*table->events), 8);
        table->values = pool_take(&machine.pool, table->capacity * sizeof(*table->values), 8);
    }
    if (!table->events || !table->values)
        case_error("no memory for %u events", user_event_count(pmu));
    table->count = 0;
    while (user_event_get(pmu, table->count, &table->events[table->count].wanted))
        table->count++;
    for (uint32_t meaning = 0; meaning < EVENT_OTHER && !settings.events.count; meaning++) {
        if (pmu->events[meaning].counters && meaning != EVENT_SLOTS)
            table->events[table->count++].wanted =
                (struct user_event){.event = pmu->events[meaning], .levels = ALL_LEVELS};
    }
}

static uint64_t expected_count(const struct table *table, const struct user_event *wanted,
                               uint64_t iterations)
{
    if (!event_is_exact(&wanted->event))
        return INEXACT;
    if (!(wanted->levels & level_bit(table->level)) || wanted->side == SIDE_GUEST)
        return 0;
    return iterations * table->subject.per_iteration[event_tally(&wanted->event)];
}

/* A vendor's event whose name fixes its count. One that stays at 0 may just be absent. */
static void check_by_name(const struct table *table, const struct scheduled_event *scheduled)
{
    const struct user_event *wanted = &scheduled->wanted;
    const struct expectation *expectation = expectation_of(wanted->event.name);
    struct work work = work_at(table->level, table->subject.run, SHORT_ITERATIONS);
    struct count_range range;
    int64_t counted;

    if (!expectation || !table->subject.composition || wanted->precise_only ||
        !(wanted->levels & level_bit(table->level)) || wanted->side == SIDE_GUEST)
        return;
    range = expected_range(expectation, table->subject.composition, work.argument);
    counted = count_in_range(table->pmu, scheduled->counter, &work, range);
    if (counted)
        expect_in_range(table->pmu, scheduled->counter, &wanted->event, table->subject.name, range,
                        counted);
}

/* No long run escapes SMIs and VM exits, so an excess is a failure only if a short run has one. */
static void check_count(const struct table *table, const struct scheduled_event *scheduled,
                        int64_t counted)
{
    const struct pmu_event *event = &scheduled->wanted.event;
    uint32_t counter = scheduled->counter;
    uint64_t expected = expected_count(table, &scheduled->wanted, settings.iterations);
    uint64_t few = MIN(settings.iterations, SHORT_ITERATIONS);
    uint64_t expected_of_few = expected_count(table, &scheduled->wanted, few);
    struct work work = work_at(table->level, table->subject.run, few);

    if (expected == INEXACT) {
        check_by_name(table, scheduled);
        return;
    }
    if (counted == (int64_t)expected) {
        case_pass_rule(NULL);
        return;
    }
    if (count_on(table->pmu, counter, &work, expected_of_few) == (int64_t)expected_of_few &&
        counted > (int64_t)expected)
        case_note(
            "%s was disturbed: %ld more than the workload causes, though a short run is exact",
            event->name, counted - (int64_t)expected);
    else
        fail_unless_erratum(miscount_erratum(table->pmu, counter, event, expected, counted),
                            "counter %u: expected %lu %s in the %s workload, read %ld from %s",
                            counter, expected, event->name, table->subject.name, counted,
                            pmu_describe(table->pmu, counter).text);
}

static void count_one_pass(struct table *table, uint64_t counters)
{
    uint64_t iterations = settings.iterations;
    struct work work = work_at(table->level, table->subject.run, iterations);
    struct counts expected;
    struct counts counts;

    for (uint32_t at = 0; at < table->count; at++) {
        const struct scheduled_event *event = &table->events[at];

        if (event->on_counter)
            expected.of[event->counter] =
                (int64_t)expected_count(table, &event->wanted, iterations);
    }
    count_work(table->pmu, counters, &work, iterations <= PATIENT_ITERATIONS ? &expected : NULL,
               &counts);
    for (uint32_t at = 0; at < table->count; at++) {
        const struct scheduled_event *event = &table->events[at];

        if (!event->on_counter)
            continue;
        table->values[at] = counts.of[event->counter];
        check_count(table, event, table->values[at]);
    }
}

static uint32_t count_in_passes(struct table *table)
{
    struct scheduler scheduler = scheduler_start(table->pmu, table->events, table->count);
    uint32_t passes = 0;

    for (; scheduler_next_pass(&scheduler); passes++) {
        case_progress("stat", passes, table->count);
        count_one_pass(table, scheduler.counters);
    }
    return passes;
}

/* One run in slices: each of BASE_ITERATIONS, and a share of `iterations` more. */
static void run_in_slices(struct table *table, uint64_t iterations)
{
    struct scheduler scheduler = scheduler_start(table->pmu, table->events, table->count);
    uint32_t groups = 0;

    for (uint32_t at = 0; at < table->count; at++) {
        uint32_t group = table->events[at].wanted.group;

        groups += !at || !group || group != table->events[at - 1].wanted.group;
    }
    for (uint32_t left = groups * TURNS_EACH; left; left--) {
        uint64_t share = iterations / left;
        struct work work = work_at(table->level, table->subject.run, BASE_ITERATIONS + share);

        case_progress("stat", groups * TURNS_EACH - left, groups * TURNS_EACH);
        scheduler_rotate(&scheduler);
        scheduler_run(&scheduler, &work);
        iterations -= share;
    }
}

/* The shorter run has as many slices, and so as much overhead. It also warms up. */
static void count_multiplexed(struct table *table)
{
    run_in_slices(table, 0);
    run_in_slices(table, 0);
    for (uint32_t at = 0; at < table->count; at++)
        table->values[at] = -(int64_t)scheduler_estimate(&table->events[at]);
    run_in_slices(table, settings.iterations);
    for (uint32_t at = 0; at < table->count; at++)
        table->values[at] += (int64_t)scheduler_estimate(&table->events[at]);
}

static struct phrase with_commas(int64_t value)
{
    struct phrase digits = phrase("%ld", value);
    struct phrase grouped = {""};
    uint32_t length = 0;

    while (digits.text[length])
        length++;
    for (uint32_t at = 0; at < length; at++) {
        bool starts_three = at > (value < 0) && (length - at) % 3 == 0;

        format_append(grouped.text, sizeof(grouped.text), "%s%c", starts_three ? "," : "",
                      digits.text[at]);
    }
    return grouped;
}

static void print_heading(const struct table *table)
{
    const struct subject *subject = &table->subject;
    char parts[320] = "";

    case_print("Counts for %s iterations of the %s workload in %s, overhead removed",
               with_commas((int64_t)settings.iterations).text, subject->name,
               level_name(table->level));
    for (enum kind kind = KIND_TAKEN; kind < KINDS && subject->composition; kind++) {
        if (subject->composition->of[kind])
            format_append(parts, sizeof(parts), "%s%s %u", parts[0] ? ", " : "; ", kind_name(kind),
                          subject->composition->of[kind]);
    }
    case_print("Each iteration: instructions %u, branches %u%s",
               subject->per_iteration[TALLY_INSTRUCTIONS], subject->per_iteration[TALLY_BRANCHES],
               parts);
}

/* Two specs can fold to one name. */
static struct phrase measure_name(const struct table *table, uint32_t index)
{
    static const char *const levels[LEVEL_COUNT] = {".user", ".kernel", ".hyp"};
    struct phrase event = fold_name(table->events[index].wanted.event.name);
    uint32_t earlier = 0;

    for (uint32_t at = 0; at < index; at++)
        earlier += glob_match(event.text, fold_name(table->events[at].wanted.event.name).text);
    return phrase("stat.%s.%.90s%s%s", table->subject.name, event.text,
                  earlier ? phrase("_%u", earlier + 1).text : "",
                  table->level == cpu_level() ? "" : levels[table->level]);
}

static void print_row(const struct table *table, uint32_t index)
{
    const struct scheduled_event *event = &table->events[index];
    int64_t value = table->values[index];
    uint64_t hundredths = (uint64_t)MAX(value, 0) * 100 / settings.iterations;
    struct phrase share = {""};

    if (event->time_running != event->time_enabled)
        share = phrase("  (scaled from %lu%%)", event->time_running * 100 / event->time_enabled);
    case_print("%16s  %-40s %6lu.%02lu per iteration%s", with_commas(value).text,
               event->wanted.event.name, hundredths / 100, hundredths % 100, share.text);
}

static void count_and_report(struct table *table)
{
    uint32_t passes = 1;

    if (settings.multiplex)
        count_multiplexed(table);
    else
        passes = count_in_passes(table);
    for (uint32_t at = 0; at < table->count; at++)
        case_measure(table->values[at], "events", "%s", measure_name(table, at).text);
    print_heading(table);
    for (uint32_t at = 0; at < table->count; at++)
        print_row(table, at);
    if (passes > 1)
        case_print("The events did not fit the counters at once, and took %u passes", passes);
}

/* Or else a zero would look like a count. */
static void note_denied_events(const struct table *table)
{
    struct pmu *pmu = table->pmu;
    struct work work = work_at(cpu_level(), workload_plain.run, 1);
    struct counts counts;

    for (uint32_t at = 0; at < table->count && pmu->driver->event_denied_by; at++) {
        const struct pmu_event *event = &table->events[at].wanted.event;
        uint32_t counter = lowest_bit(event->counters);

        if (event->meaning != EVENT_OTHER || !event->counters)
            continue;
        program_plainly(pmu, counter, event);
        count_window(pmu, BIT(counter), &work, &counts);

        const char *denier = pmu->driver->event_denied_by(pmu, counter);

        if (denier)
            case_note("%s says that this CPU does not implement %s", denier, event->name);
    }
}

/* Work runs at the image's own level, and again at each other level that a modifier names. */
CASE_WITH(NULL, CASE_MAY_ONLY_REPORT, stat, events,
          "the counts of the events that event= names, over known workloads")
{
    static struct table table;
    uint32_t levels = level_bit(cpu_level());

    case_rule(events_mean_their_name);
    table.pmu = pmu;
    choose_events(&table);
    if (!table.count)
        case_skip("event= names no event of this PMU");
    note_denied_events(&table);
    for (uint32_t at = 0; at < table.count; at++) {
        if (table.events[at].wanted.levels != ALL_LEVELS)
            levels |= table.events[at].wanted.levels & cpu_levels();
    }
    for (uint32_t index = 0; get_subject(index, &table.subject); index++) {
        for_each_bit(level, is_chosen(&table.subject) ? levels : 0) {
            table.level = (enum level)level;
            count_and_report(&table);
        }
    }
}
