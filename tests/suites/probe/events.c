/*
 * Which events really count. A hypervisor's event filter shows in one of two ways: KVM on Arm takes
 * the event out of PMCEID, and KVM on x86 goes on advertising it while it counts nothing.
 */
#include "arch/cache.h"
#include "lib/random.h"
#include "tests/support/counting.h"

#define ITERATIONS 100
/* Over a page, so that no prefetcher follows. */
#define STRIDE 4160

/* Causes every generic event: its branch cannot be predicted, and its loads miss. */
static void stir(uint64_t iterations)
{
    static uint64_t random;
    static uint64_t offset;

    while (iterations--) {
        const volatile uint8_t *line =
            (const uint8_t *)workload_arena.base + (offset & workload_arena.mask);

        offset += STRIDE;
        cache_evict(line);
        (void)*line;
        if (random_next(&random) & 1)
            (void)*line;
    }
}

/* Those of the counters on which the event stays at 0. */
static uint64_t dead_on(struct pmu *pmu, const struct pmu_event *event, uint64_t counters)
{
    struct counts counts;

    for_each_bit(counter, counters)
        program_plainly(pmu, counter, event);
    retry_long_while(attempt, counters) {
        struct work work = work_at(cpu_level(), stir, (uint64_t)ITERATIONS << attempt);

        /* One at a time: count.together is the case for all at once. */
        for_each_bit(counter, counters) {
            count_window(pmu, BIT(counter), &work, &counts);
            counters &= counts.of[counter] ? ~BIT(counter) : UINT64_MAX;
        }
    }
    return counters;
}

static bool can_be_caused(const struct pmu_event *event)
{
    return (event->meaning != EVENT_CACHE_REFERENCES && event->meaning != EVENT_CACHE_MISSES) ||
           cache_evict(event);
}

CASE(probe, events, "every advertised event counts on each counter; names those filtered out")
{
    char withheld[200] = "";
    uint32_t filtered = 0;

    case_rule(counters_count);
    for (uint32_t meaning = 0; meaning < EVENT_OTHER; meaning++) {
        const struct pmu_event *event = &pmu->events[meaning];
        uint64_t dead = can_be_caused(event) ? dead_on(pmu, event, event->counters) : 0;

        if (!event->counters && event->config)
            format_append(withheld, sizeof(withheld), " %s", event->name);
        if (!dead) {
            case_pass_rule(NULL);
            continue;
        }
        filtered += dead == event->counters;
        case_fail("expected %s, which is advertised, to count; read 0 from %s%s", event->name,
                  pmu_describe(pmu, lowest_bit(dead)).text,
                  dead == event->counters
                      ? " and every other counter, as if a hypervisor filters it out"
                      : phrase(", and from the counters 0x%lx in all", dead).text);
    }
    case_measure(filtered, "events", "probe.events.filtered");
    if (*withheld)
        case_note("not advertised, by the CPU or by a hypervisor's filter:%s", withheld);
}
