#include "model/x86/pmu/metrics.h"

#define PERF_METRICS 0x329
#define WHOLE 0xff
#define BACK_END_SHIFT 24

MODEL_DEFECT(no_back_end, "intel-metrics-incomplete", "intel-sapphirerapids intel-hybrid",
             "PERF_METRICS leaves the back-end bound fraction at 0");

static void catch_up(struct cpu *cpu)
{
    struct metrics_state *metrics = &cpu->metrics;

    metrics->retired += metrics->running ? cpu->clock - metrics->clock : 0;
    metrics->clock = cpu->clock;
}

void metrics_reconsider(struct cpu *cpu)
{
    catch_up(cpu);
    cpu->metrics.running = false;
    for (unsigned i = 0; (cpu->global_ctrl & GLOBAL_PERF_METRICS) && i < cpu->counting_count; i++)
        cpu->metrics.running |= cpu->counting[i] == &cpu->fixed[SLOTS_COUNTER];
}

uint64_t metrics_read(struct cpu *cpu)
{
    uint64_t slots = cpu->fixed[SLOTS_COUNTER].value;

    catch_up(cpu);
    if (!slots || !cpu->metrics.retired)
        return 0;

    uint64_t retiring = smaller(cpu->metrics.retired * WHOLE / slots + 1, WHOLE);

    return retiring | (no_back_end.active ? 0 : (WHOLE - retiring) << BACK_END_SHIFT);
}

/* Software puts back the slots first, so a fraction that it writes is one of those. */
enum msr_result metrics_msr(struct cpu *cpu, struct msr_access *access)
{
    if (access->index != PERF_METRICS || !cpu->type->perf_metrics)
        return MSR_UNKNOWN;
    if (!access->write)
        return msr_read_only(access, metrics_read(cpu));
    catch_up(cpu);
    cpu->metrics.retired = (access->value & WHOLE) * cpu->fixed[SLOTS_COUNTER].value / WHOLE;
    return MSR_DONE;
}
