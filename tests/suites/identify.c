/* Finds out what raw event codes count, from loops of known make-up. */

#include "arch/workloads/mix.h"
#include "lib/string.h"
#include "lib/text.h"
#include "tests/support/counting.h"
#include "tests/support/user_events.h"

#define ITERATIONS 128
#define REPEATS 7
#define LONGEST_RANGE 0x10000
#define DOZE_MICROSECONDS 2000
/* Far more than the instructions that dozing takes, firmware's included. */
#define DOZE_LEAST_CYCLES 50000
#define MOST_NAMES 32

struct finding {
    uint64_t code, umask;
    struct pmu_event event; /* its counters are those that accept it */
    struct inference inference;
    bool repeats;
};

struct sweep {
    struct pmu *pmu;
    uint64_t cycle_counter; /* the bit of a dedicated one, or 0 */
    uint64_t tried, not_selectors;
    uint64_t totals[RELATION_UNEXPLAINED + 1];
    char silent[120];   /* the next line of silent selectors */
    uint64_t run_first; /* the run of silent selectors that is still growing */
    uint64_t run_last, run_length;
    struct phrase names[MOST_NAMES]; /* of the quantities found so far */
    uint32_t name_count;
    bool has_json;
};

static void check_ranges(const char *option, const struct option_list *ranges)
{
    for (uint32_t at = 0; at < ranges->count; at++) {
        uint64_t low;
        uint64_t high;

        if (!number_parse_range(ranges->items[at], &low, &high) || low > high ||
            high - low >= LONGEST_RANGE)
            run_refuse("%s=%.60s is not a number, or a range LOW-HIGH of at most %u", option,
                       ranges->items[at], LONGEST_RANGE);
    }
}

static void check_options(void)
{
    check_ranges("codes", &settings.codes);
    check_ranges("umasks", &settings.umasks);
}

SUITE(identify, 910, .only_when_named = true, .check_options = check_options);

/* The number at a position in a list of ranges; `fallback` stands for an empty list. */
static bool number_at(const struct option_list *ranges, const char *fallback, uint64_t position,
                      uint64_t *number)
{
    for (uint32_t at = 0; at < MAX(ranges->count, 1); at++) {
        uint64_t high;

        number_parse_range(ranges->count ? ranges->items[at] : fallback, number, &high);
        if (position <= high - *number) {
            *number += position;
            return true;
        }
        position -= high - *number + 1;
    }
    return false;
}

static struct work work_of(uint32_t mix)
{
    return work_at(cpu_level(), mixes[mix].run, ITERATIONS);
}

/* Tries every general counter at once. Most codes are silent, and cost only the first window. */
static uint64_t accepting_counters(struct pmu *pmu, const struct pmu_event *event)
{
    struct work work = work_of(MIX_ALL);
    struct counts counts;
    uint64_t moved = 0;

    for_each_bit(counter, event->counters)
        program_plainly(pmu, counter, event);
    count_window(pmu, event->counters, &work, &counts);
    for_each_bit(counter, event->counters)
        moved |= counts.of[counter] ? BIT(counter) : 0;
    return moved;
}

/* An SMI or a VM exit may disturb a run or two, so most runs must give the least count. */
static bool repeats_exactly(struct pmu *pmu, uint32_t counter)
{
    struct work work = work_of(MIX_ALL);
    struct counts counts;
    int64_t least = INT64_MAX;
    uint32_t agreeing = 0;

    for (uint32_t round = 0; round < REPEATS; round++) {
        count_window(pmu, BIT(counter), &work, &counts);
        agreeing = counts.of[counter] < least ? 1 : agreeing + (counts.of[counter] == least);
        least = MIN(least, counts.of[counter]);
    }
    return agreeing > REPEATS / 2;
}

/* Where every instruction takes one cycle, as in emulators, only waiting tells them apart. */
static void break_tie(const struct sweep *sweep, uint32_t counter, struct inference *inference)
{
    struct work work = work_at(cpu_level(), doze, DOZE_MICROSECONDS);
    struct counts counts = {0};

    if (doze_begin())
        count_window(sweep->pmu, BIT(counter) | sweep->cycle_counter, &work, &counts);
    doze_end();

    int64_t cycles = counts.of[lowest_bit(sweep->cycle_counter)];

    if (cycles < DOZE_LEAST_CYCLES) {
        inference->what = phrase("instructions or cycles");
        inference->is_plain = false;
    } else if (counts.of[counter] > cycles / 2) {
        inference->what = phrase("cycles");
    }
}

static void examine(const struct sweep *sweep, struct finding *finding)
{
    struct pmu *pmu = sweep->pmu;
    uint32_t counter = lowest_bit(finding->event.counters);
    struct evidence evidence = {.iterations = ITERATIONS};

    pmu_reset(pmu);
    program_plainly(pmu, counter, &finding->event);
    for_each_bit(dedicated, sweep->cycle_counter)
        program_plainly(pmu, dedicated, &pmu->events[EVENT_CYCLES]);
    for (uint32_t mix = 0; mix < MIXES; mix++) {
        struct work work = work_of(mix);
        struct counts counts;

        count_work(pmu, BIT(counter) | sweep->cycle_counter, &work, NULL, &counts);
        evidence.compositions[mix] = &mixes[mix].composition;
        evidence.counts[mix] = counts.of[counter];
        for_each_bit(dedicated, sweep->cycle_counter)
            evidence.cycles[mix] = counts.of[dedicated];
    }
    finding->inference = infer_event(&evidence);
    finding->repeats = repeats_exactly(pmu, counter);
    /* It moved, but not with the length of any loop. */
    if (finding->inference.relation == RELATION_SILENT)
        finding->inference.relation = RELATION_UNEXPLAINED;
    if (finding->inference.also_cycles)
        break_tie(sweep, counter, &finding->inference);
}

static struct phrase list_counters(uint64_t counters)
{
    struct phrase list = {""};

    for_each_bit(counter, counters)
        format_append(list.text, sizeof(list.text), "%s%u", list.text[0] ? "," : "", counter);
    return list;
}

static struct phrase describe(const struct inference *inference)
{
    uint64_t hundredths = inference->hundredths;

    if (inference->relation == RELATION_EQUALS)
        return phrase("equals %s", inference->what.text);
    if (inference->relation != RELATION_FOLLOWS)
        return phrase("unexplained");
    if (!hundredths)
        return phrase("follows %s", inference->what.text);
    return phrase("follows %s, about %lu.%02lu for each", inference->what.text, hundredths / 100,
                  hundredths % 100);
}

/* True the first time that a quantity is found. */
static bool claim_name(struct sweep *sweep, const struct inference *inference)
{
    for (uint32_t at = 0; at < sweep->name_count; at++) {
        if (!strcmp(sweep->names[at].text, inference->what.text))
            return false;
    }
    if (!inference->is_plain || sweep->name_count == MOST_NAMES)
        return false;
    sweep->names[sweep->name_count++] = inference->what;
    return true;
}

/* In Linux's dialect. Every string is one of our own, and needs no escaping. */
static void print_json(struct sweep *sweep, const struct finding *finding, bool has_own_name)
{
    struct phrase name = has_own_name ? fold_name(finding->inference.what.text)
                                      : phrase("r%lx", finding->event.config);

    case_print("json %c{\"EventName\": \"INFERRED.%s\", \"EventCode\": \"0x%lx\", %s"
               "\"Counter\": \"%s\", \"BriefDescription\": \"Inferred: %s\"}",
               sweep->has_json ? ',' : '[', name.text, finding->code,
               finding->umask ? phrase("\"UMask\": \"0x%lx\", ", finding->umask).text : "",
               list_counters(finding->event.counters).text, describe(&finding->inference).text);
    sweep->has_json = true;
}

static void flush_silent(struct sweep *sweep, bool whole_line)
{
    const size_t line_length = 70;

    if (sweep->run_length)
        format_append(sweep->silent, sizeof(sweep->silent), " r%lx%s", sweep->run_first,
                      sweep->run_length > 1 ? phrase("-r%lx", sweep->run_last).text : "");
    sweep->run_length = 0;
    if (strlen(sweep->silent) > (whole_line ? 0 : line_length)) {
        case_print("silent:%s", sweep->silent);
        sweep->silent[0] = '\0';
    }
}

static void report(struct sweep *sweep, const struct finding *finding)
{
    const struct inference *inference = &finding->inference;
    uint64_t config = finding->event.config;

    sweep->totals[inference->relation]++;
    if (inference->relation == RELATION_SILENT) {
        if (!sweep->run_length++)
            sweep->run_first = config;
        sweep->run_last = config;
        return;
    }

    bool is_first = claim_name(sweep, inference);

    flush_silent(sweep, false);
    case_print("r%-10lx %-46s %-8s counters %s", config, describe(inference).text,
               finding->repeats ? "repeats" : "varies",
               list_counters(finding->event.counters).text);
    if (is_first)
        case_measure((int64_t)config, "selector", "identify.%s",
                     fold_name(inference->what.text).text);
    if (settings.json && inference->relation != RELATION_UNEXPLAINED)
        print_json(sweep, finding, is_first);
}

static void try_selector(struct sweep *sweep, uint64_t code, uint64_t umask)
{
    struct finding finding = {.code = code, .umask = umask};

    if (!user_event_from_terms(sweep->pmu, phrase("event=0x%lx,umask=0x%lx", code, umask).text,
                               &finding.event)) {
        sweep->not_selectors++;
        return;
    }
    finding.event.counters = accepting_counters(sweep->pmu, &finding.event);
    if (finding.event.counters)
        examine(sweep, &finding);
    report(sweep, &finding);
    sweep->tried++;
}

static uint64_t count_numbers(const struct option_list *ranges, const char *fallback)
{
    uint64_t count = 0;
    uint64_t number;

    while (number_at(ranges, fallback, count, &number))
        count++;
    return count;
}

static void print_totals(struct sweep *sweep)
{
    static const char *const names[] = {"silent", "equal", "following", "unexplained"};

    flush_silent(sweep, true);
    if (settings.json)
        case_print("json %s", sweep->has_json ? "]" : "[]");
    for (enum relation relation = 0; relation <= RELATION_UNEXPLAINED; relation++)
        case_measure((int64_t)sweep->totals[relation], "selectors", "identify.codes.%s",
                     names[relation]);
    if (sweep->not_selectors)
        case_note("%lu of the codes and umasks are no selector of this PMU's general counters",
                  sweep->not_selectors);
}

CASE_WITH(NULL, CASE_NEEDS_NO_COUNTS | CASE_ONLY_REPORTS, identify, codes,
          "what each raw code in codes= counts")
{
    static const char every_byte[] = "0-0xff";
    const struct options *options = &settings;
    uint64_t dedicated =
        pmu->events[EVENT_CYCLES].counters & ~pmu_counters_of_kind(pmu, COUNTER_GENERAL);
    struct sweep sweep = {.pmu = pmu, .cycle_counter = dedicated & -dedicated};
    uint64_t umasks = count_numbers(&options->umasks, "0");
    uint64_t total = count_numbers(&options->codes, every_byte) * umasks;

    case_print("Inferred from counts over known loops, not from any document:");
    for (uint64_t at = 0; at < total; at++) {
        uint64_t code;
        uint64_t umask;

        number_at(&options->codes, every_byte, at / umasks, &code);
        number_at(&options->umasks, "0", at % umasks, &umask);
        case_progress("identify.codes", at, total);
        try_selector(&sweep, code, umask);
    }
    print_totals(&sweep);
    if (sweep.tried == sweep.totals[RELATION_SILENT])
        case_skip("none of the %lu selectors tried counts anything", sweep.tried);
}

static void check_on_mix(struct pmu *pmu, uint32_t counter, const struct pmu_event *event,
                         uint32_t mix)
{
    const uint64_t jumps = KINDS_BRANCH & ~(BIT(KIND_TAKEN) | BIT(KIND_NOT_TAKEN));

    if (event->meaning == EVENT_BRANCHES && pmu->features & PMU_JUMPS_UNSPECIFIED &&
        composition_total(&mixes[mix].composition, jumps))
        return;

    struct work work = work_of(mix);
    uint64_t kinds = event->meaning == EVENT_BRANCHES ? KINDS_BRANCH : KINDS_ALL;
    int64_t known = (int64_t)composition_total(&mixes[mix].composition, kinds) * ITERATIONS;
    int64_t counted =
        count_on(pmu, counter, &work, event_is_exact(event) ? (uint64_t)known : INEXACT);
    struct phrase source = pmu_describe(pmu, counter);

    if (event_is_exact(event))
        expect_unless_erratum(miscount_erratum(pmu, counter, event, (uint64_t)known, counted),
                              counted == known,
                              "expected %ld %s in the %s workload, read %ld from %s", known,
                              event->name, mixes[mix].name, counted, source.text);
    else if (event->meaning > EVENT_SLOTS)
        expect(counted < known / 4,
               "expected few %s in %ld predictable instructions that touch no memory, read %ld "
               "from %s",
               event->name, known, counted, source.text);
}

/* A reference clock may tick only once in a hundred cycles. */
static void check_time_passes(struct pmu *pmu, uint32_t counter, const struct pmu_event *event)
{
    struct work work = work_at(cpu_level(), workload_plain.run, 20000);

    expect_count(pmu, counter, event, &workload_plain, &work);
}

/* Only instructions and branches are exact. Time must pass, and misses must be the exception. */
CASE(identify, generic, "each generic name counts what its name says")
{
    case_rule(events_mean_their_name);
    for (enum event_meaning meaning = 0; meaning < EVENT_OTHER; meaning++) {
        const struct pmu_event *event = &pmu->events[meaning];
        uint64_t general = event->counters & pmu_counters_of_kind(pmu, COUNTER_GENERAL);
        uint32_t counter = lowest_bit(general ? general : event->counters);

        if (!event->counters)
            continue;
        pmu_reset(pmu);
        program_plainly(pmu, counter, event);
        for (uint32_t mix = 0; mix < MIXES && event_is_exact(event); mix++)
            check_on_mix(pmu, counter, event, mix);
        if (meaning > EVENT_SLOTS)
            check_on_mix(pmu, counter, event, KIND_ALU);
        else if (!event_is_exact(event))
            check_time_passes(pmu, counter, event);
    }
}
