#include "tests/support/counting.h"

#define USER_ITERATIONS 2000

const struct pmu_event *need_event(const struct pmu *pmu, enum event_meaning meaning)
{
    if (!pmu->events[meaning].counters)
        case_skip("this PMU does not offer the event %s", pmu->events[meaning].name);
    return &pmu->events[meaning];
}

const char *counter_kind_name(enum counter_kind kind)
{
    static const char *const names[COUNTER_KINDS] = {"general", "fixed", "cycle"};

    return names[kind];
}

uint64_t need_counters(const struct pmu *pmu, enum counter_kind kind)
{
    uint64_t counters = 0;

    for_each_bit(counter, pmu_counters_of_kind(pmu, kind)) {
        if (pmu_reference_event(pmu, counter))
            counters |= BIT(counter);
    }
    if (!counters)
        case_skip("this PMU has no %s counter with an event to test it by",
                  counter_kind_name(kind));
    return counters;
}

uint64_t need_filters(const struct pmu *pmu, uint64_t counters)
{
    if (!(counters & ~pmu->no_filter))
        case_skip("on this PMU, such a counter has no privilege filter");
    return counters & ~pmu->no_filter;
}

uint64_t need_overflows(const struct pmu *pmu, uint64_t counters)
{
    if (!(counters & ~pmu->no_overflow))
        case_skip("on this PMU, such a counter does not signal an overflow");
    return counters & ~pmu->no_overflow;
}

uint32_t first_of(uint64_t counters)
{
    if (!counters)
        case_skip("this PMU has no counter that suits the case");
    return lowest_bit(counters);
}

uint64_t events_in(const struct pmu_event *event, const struct workload *workload,
                   uint64_t iterations)
{
    return event_is_exact(event) ? iterations * workload->per_iteration[event_tally(event)]
                                 : INEXACT;
}

void program_plainly(struct pmu *pmu, uint32_t counter, const struct pmu_event *event)
{
    pmu_program(pmu, counter, &(struct pmu_setup){.event = event, .levels = ALL_LEVELS});
}

void count_window(struct pmu *pmu, uint64_t counters, const struct work *work,
                  struct counts *counts)
{
    struct gate gate;

    case_keep_alive();
    pmu_gate(pmu, counters, &gate);
    for_each_bit(counter, counters)
        counts->of[counter] = (int64_t)pmu_read(pmu, counter);
    window_run(&gate, work);
    for_each_bit(counter, counters)
        counts->of[counter] = (int64_t)pmu_distance(pmu, counter, (uint64_t)counts->of[counter],
                                                    pmu_read(pmu, counter));
}

static void keep_least(struct pmu *pmu, uint64_t counters, const struct work *work, bool first,
                       struct counts *least)
{
    struct counts counts;

    count_window(pmu, counters, work, &counts);
    for_each_bit(counter, counters) {
        if (first || counts.of[counter] < least->of[counter])
            least->of[counter] = counts.of[counter];
    }
}

void count_work(struct pmu *pmu, uint64_t counters, const struct work *work,
                const struct counts *expected, struct counts *counts)
{
    struct work shorter = *work;
    struct work longer = *work;
    struct counts least_short;
    struct counts least_long;
    uint32_t rounds = ATTEMPTS_AT_MOST;

    shorter.argument = BASE_ITERATIONS;
    longer.argument += BASE_ITERATIONS;
    retry_while(round, round < rounds) {
        /* Starting afresh now and then, so that one count that came out low does not decide. */
        uint32_t kept = round % LONG_ATTEMPTS_AT_MOST;

        keep_least(pmu, counters, &shorter, !kept, &least_short);
        keep_least(pmu, counters, &longer, !kept, &least_long);
        rounds = round - kept + ATTEMPTS_AT_LEAST;
        for_each_bit(counter, counters) {
            counts->of[counter] =
                (int64_t)((uint64_t)least_long.of[counter] - (uint64_t)least_short.of[counter]);
            if (!expected || (uint64_t)expected->of[counter] == INEXACT)
                rounds = MAX(rounds, ATTEMPTS_FOR_LEAST);
            else if (counts->of[counter] != expected->of[counter])
                rounds = ATTEMPTS_AT_MOST;
        }
    }
}

int64_t count_on(struct pmu *pmu, uint32_t counter, const struct work *work, uint64_t expected)
{
    struct counts wanted;
    struct counts counts;

    wanted.of[counter] = (int64_t)expected;
    count_work(pmu, BIT(counter), work, &wanted, &counts);
    return counts.of[counter];
}

void fail_unless_erratum(const char *erratum, const char *pattern, ...)
{
    char text[400];

    FORMAT_ARGUMENTS(text, pattern);
    if (erratum)
        case_expect_failure(erratum);
    case_fail("%s", text);
    if (erratum)
        case_expect_failure(NULL);
}

const char *miscount_erratum(const struct pmu *pmu, uint32_t counter, const struct pmu_event *event,
                             uint64_t expected, int64_t counted)
{
    struct overcount overcount = {expected, (uint64_t)counted - expected, .every_run = true};

    if (!event_is_exact(event) || pmu->workaround_applied & BIT(counter))
        return NULL;
    return pmu_overcount_erratum(pmu, overcount_symptom(event), &overcount);
}

uint64_t program_all(struct pmu *pmu)
{
    uint64_t counters = 0;

    for_each_bit(counter, pmu->present) {
        const struct pmu_event *event = pmu_reference_event(pmu, counter);

        if (event) {
            program_plainly(pmu, counter, event);
            counters |= BIT(counter);
        }
    }
    return counters;
}

bool expect_counted(const struct pmu *pmu, uint32_t counter, const struct pmu_event *event,
                    const struct workload *workload, uint64_t iterations, int64_t counted)
{
    uint64_t expected = events_in(event, workload, iterations);

    if (expected == INEXACT)
        return expect(counted > 0,
                      "counter %u: expected %s to advance over %lu iterations, read %ld from %s",
                      counter, event->name, iterations, counted, pmu_describe(pmu, counter).text);
    return expect_unless_erratum(
        miscount_erratum(pmu, counter, event, expected, counted), counted == (int64_t)expected,
        "counter %u: expected %lu %s in the %s workload, read %ld from %s", counter, expected,
        event->name, workload->name, counted, pmu_describe(pmu, counter).text);
}

bool expect_count(struct pmu *pmu, uint32_t counter, const struct pmu_event *event,
                  const struct workload *workload, const struct work *work)
{
    return expect_counted(pmu, counter, event, workload, work->argument,
                          count_on(pmu, counter, work, events_in(event, workload, work->argument)));
}

struct user_count count_user_work_after_write(struct pmu *pmu)
{
    const struct pmu_event *event = &pmu->events[EVENT_INSTRUCTIONS];
    struct work work = work_at(LEVEL_USER, workload_plain.run, USER_ITERATIONS);
    struct user_count count = {.counter = lowest_bit(event->counters | BIT(63))};
    uint64_t others = pmu->events[EVENT_CYCLES].counters & ~BIT(count.counter);
    struct gate gate;

    if (!event->counters || !others)
        return count;
    count.written = lowest_bit(others);
    count.expected = events_in(event, &workload_plain, USER_ITERATIONS);
    program_plainly(pmu, count.counter, event);
    program_plainly(pmu, count.written, &pmu->events[EVENT_CYCLES]);
    pmu_gate(pmu, BIT(count.counter) | BIT(count.written), &gate);
    /* Noise only adds, and a host's interrupt can mend the fault. So the least counts. */
    for (uint32_t attempt = 0; attempt < ATTEMPTS_FOR_LEAST; attempt++) {
        uint64_t before, counted;

        traced_gate_open(&gate);
        pmu_write(pmu, count.written, attempt);
        before = pmu_read(pmu, count.counter);
        level_run(&work);
        counted = pmu_distance(pmu, count.counter, before, pmu_read(pmu, count.counter));
        traced_gate_close(&gate);
        count.counted = attempt ? MIN(count.counted, counted) : counted;
    }
    return count;
}
