/* LBR event logging: each record tells how often some counters' events came since the last. */
#include "pmu/intel/lbr.h"
#include "tests/support/counting.h"
#include "tests/support/recording.h"

#define CPUID_1C_ECX_LOGGING_COUNTERS(ecx) field(ecx, 19, 16)
#define EVTSEL_LOG_IN_LBR BIT(35)
#define LBR_INFO_COUNT(info, counter) field(info, 33 + 2 * (counter), 32 + 2 * (counter))
#define ITERATIONS 200

RULE(records_log_events,
     "A branch record holds the events, since the record before, of each counter that logs, and "
     "nothing for any other.",
     "The hypervisor advertises event logging and drops the selector's bit.",
     LINUX(INTEL, "arch/x86/events/intel/lbr.c, intel_pmu_lbr_counters_reorder()"));

/* Adds up a counter's field over the records of the loop's own branch, and counts those. */
static uint64_t logged_events(struct recorder *recorder, uint64_t counters, uint32_t counter,
                              uint64_t *records)
{
    struct work work = work_at(cpu_level(), workload_plain.run, ITERATIONS);
    static struct branch_stack stack;
    uint64_t events = 0;
    struct gate gate;

    pmu_gate(recorder->pmu, counters, &gate);
    recorder_invalidate(recorder);
    recorder_start(recorder);
    window_run(&gate, &work);
    recorder_stop(recorder);
    recorder_read(recorder, &stack);
    *records = 0;
    for (uint32_t at = 0; at < stack.count; at++) {
        if (stack.records[at].target == workload_plain.loop) {
            events += LBR_INFO_COUNT(stack.records[at].raw[2], counter);
            ++*records;
        }
    }
    return events;
}

/* The loop has one branch to a record. Two that retire together may be logged in one of the two. */
CASE_FOR(intel_driver, branch, event_logging, "a record counts the events of the counters that log")
{
    struct recorder *recorder = need_recorder(pmu, 0);
    struct pmu_event plain = *need_event(pmu, EVENT_BRANCHES), logging = plain;
    uint64_t counters = intel_has_arch_lbr()
                            ? CPUID_1C_ECX_LOGGING_COUNTERS(cpuid(0x1c, 0).ecx) & plain.counters
                            : 0;

    case_rule(records_log_events);
    if (!counters)
        case_skip("CPUID leaf 0x1c offers no event logging");
    logging.config |= EVTSEL_LOG_IN_LBR;
    recorder_configure(recorder, &(struct branch_filter){.types = BRANCH_BIT(BRANCH_CONDITIONAL),
                                                         .levels = ALL_LEVELS});
    for_each_bit(counter, counters) {
        uint64_t events = 0, records = 0;

        program_plainly(pmu, counter, &logging);
        retry_while(attempt, !attempt || 2 * events < records || events > 2 * records)
            events = logged_events(recorder, counters, counter, &records);
        if (!records)
            case_skip("the loop leaves no records, which other cases of this suite report");
        expect(2 * events >= records && events <= 2 * records,
               "counter %u: expected about one branch logged in each of %lu records, read %lu in "
               "all; %s",
               counter, records, events, pmu_describe(pmu, counter).text);
        program_plainly(pmu, counter, &plain);
        events = logged_events(recorder, counters, counter, &records);
        expect(!events, "counter %u: expected nothing logged without bit 35, read %lu; %s", counter,
               events, pmu_describe(pmu, counter).text);
    }
}
