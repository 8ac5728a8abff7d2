/* What an overflow interrupt's handler does to the branches that led up to the overflow. */
#include "tests/support/branch_stack.h"
#include "tests/support/sampler.h"

/* The workload takes enough branches in this many instructions to fill any recorder. */
#define PERIOD 1000

static bool stop_recording(struct sampler *sampler, struct interruption *interruption)
{
    (void)interruption;
    recorder_stop(sampler->context);
    return false;
}

static void open_sampler(struct recorder *recorder, struct sampler *sampler)
{
    struct pmu *pmu = recorder->pmu;
    const struct pmu_event *event = need_event(pmu, EVENT_INSTRUCTIONS);
    uint64_t counters = event->counters & need_counters(pmu, COUNTER_GENERAL);

    if (!counters)
        case_skip("no general counter counts instructions");
    *sampler = (struct sampler){.pmu = pmu,
                                .event = event,
                                .counter = lowest_bit(counters),
                                .workload = &workload_branchy,
                                .on_interrupt = stop_recording,
                                .context = recorder};
    sampler_open(sampler, LONG_ATTEMPTS_AT_MOST);
}

/* The interrupt's own record starts in the workload, and so is not the handler's. */
static uint32_t handler_records(const struct sampler *sampler, const struct branch_stack *stack)
{
    uint32_t count = 0;

    for (const struct branch_record *at = stack->records; at < stack->records + stack->count; at++)
        count += at->source < sampler->workload->loop || at->source >= sampler->workload->end;
    return count;
}

static void record_overflow(struct recorder *recorder, struct sampler *sampler, bool freeze,
                            struct branch_stack *stack)
{
    struct branch_filter filter = only_branches(ALL_BRANCHES);

    filter.freeze = freeze;
    recorder_configure(recorder, &filter);
    recorder_invalidate(recorder);
    recorder_start(recorder);
    sampler_take(sampler, PERIOD);
    recorder_stop(recorder);
    recorder_read(recorder, stack);
    if (!sampler_expect_one_interrupt(sampler))
        case_end();
}

CASE(branch, freeze, "freezing on overflow keeps the handler's branches out, until it is undone")
{
    struct recorder *recorder = need_recorder(pmu, RECORDER_FREEZES);
    struct branch_stack stack;
    struct sampler sampler;
    uint32_t intruders = UINT32_MAX;

    case_rule(recorder_freezes);
    open_sampler(recorder, &sampler);
    retry_long_while(attempt, intruders) {
        record_overflow(recorder, &sampler, true, &stack);
        if (stack.count)
            intruders = handler_records(&sampler, &stack);
    }
    if (!expect(intruders != UINT32_MAX,
                "expected the workload's branches, but %s stayed empty (%s)", recorder->description,
                recorder_describe(recorder).text))
        return;
    expect(
        !intruders, "expected the recorder to freeze at the overflow, but %u %s the handler's (%s)",
        intruders, intruders == 1 ? "record is" : "records are", recorder_describe(recorder).text);
    expect_path(recorder, PATH_MIXED, only_branches(ALL_BRANCHES), "after a freeze was undone");
}

/* The handler is pmutest's own, which stops the recorder from C, as an OS's would. */
CASE(branch, no_freeze, "without freezing, measure the records that the handler destroys")
{
    struct recorder *recorder = need_recorder(pmu, 0);
    struct branch_stack stack;
    struct sampler sampler;
    uint32_t least = UINT32_MAX;

    case_rule(recorder_freezes);
    open_sampler(recorder, &sampler);
    for_each_long_attempt(attempt) {
        record_overflow(recorder, &sampler, false, &stack);
        if (handler_records(&sampler, &stack))
            least = MIN(least, handler_records(&sampler, &stack));
    }
    if (expect(least != UINT32_MAX,
               "expected the handler's branches when freezing is off, but none of %u records is "
               "one (%s)",
               stack.count, recorder_describe(recorder).text))
        case_measure(least, "records", "branch.handler.destroyed");
}
