#include "model/arm/pmu/threshold.h"

#define WIDTH 8
#define TYPE_TH BITS64(32 + WIDTH - 1, 32)
#define TYPE_TE BIT64(60)
#define TYPE_TC BITS64(63, 61)

MODEL_DEFECT_WITH(ignored, "arm-threshold-ignored", "arm-brbe", "version=v3p8",
                  "With PMUv3p8, thresholds are advertised and have no effect");
MODEL_DEFECT_WITH(forgets, "arm-edge-forgets", "arm-brbe", "version=v3p9",
                  "With PMUv3p9, every cycle that meets the condition counts as an edge");

uint64_t threshold_pmmir(const struct arm_cpu *cpu)
{
    return (cpu->type->version >= PMU_V3P8 ? WIDTH << 20 : 0U) |
           (cpu->type->version >= PMU_V3P9 ? 1U << 24 : 0U);
}

uint64_t threshold_bits(const struct arm_cpu *cpu)
{
    return (cpu->type->version >= PMU_V3P8 ? TYPE_TH | TYPE_TC : 0) |
           (cpu->type->version >= PMU_V3P9 ? TYPE_TE : 0);
}

void threshold_program(struct arm_cpu *cpu, unsigned counter)
{
    cpu->counters[counter].threshold = (struct threshold){0};
    cpu->thresholded &= ~BIT64(counter);
    if ((cpu->pmuv3.filter[counter] & (TYPE_TH | TYPE_TE | TYPE_TC)) && !ignored.active)
        cpu->thresholded |= BIT64(counter);
}

static uint64_t judge_cycles(struct threshold *state, uint64_t type, uint64_t events,
                             uint64_t cycles)
{
    uint64_t threshold = (type & TYPE_TH) >> 32, control = bit_field(type, 63, 61);
    bool holds = (control & 4 ? events >= threshold : events != threshold) != (bool)(control & 2);
    bool held = state->held && !forgets.active;

    if (!cycles)
        return 0;
    state->held = holds;
    if ((type & TYPE_TE) && (control & 3))
        return control & 1 ? holds && !held : holds != held;
    return holds * (control & 1 ? 1 : events) * cycles;
}

uint64_t threshold_apply(struct arm_cpu *cpu, unsigned counter, uint64_t events, uint64_t cycles)
{
    struct threshold *state = &cpu->counters[counter].threshold;
    uint64_t type = cpu->pmuv3.filter[counter];

    if (cpu->counters[counter].occurrences == OCC(CYCLE))
        return judge_cycles(state, type, 1, cycles);
    state->in_cycle += events;
    if (!cycles)
        return 0;

    uint64_t amount = judge_cycles(state, type, state->in_cycle, 1);

    state->in_cycle = 0;
    return amount + judge_cycles(state, type, 0, cycles - 1);
}
