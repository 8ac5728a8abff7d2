#include "model/arm/pmu/noise.h"

#include "model/arm/pmu/events.h"
#include "model/arm/pmu/pmuv3.h"
#include "model/core/config.h"

/* Cycles per instruction are in 256ths. */
#define RATE_ONE 256
#define RATE_JITTER 12

#define MIN_EXIT_INTERVAL 50000
#define MAX_EXIT_INTERVAL 3000000

#define MIDR_MODEL_MASK 0xff00fff0
#define CORTEX_A53 0x4100d030
#define CORTEX_A55 0x4100d050
#define CORTEX_A75 0x4100d0a0
#define NEOVERSE_E1 0x4100d4a0
#define CORTEX_A520 0x4100d800

#define A53_BRANCHES_PER_EXTRA_INSTRUCTION 64
#define A520_BRANCHES_PER_EXTRA_BRANCH 4096

static bool has_errata_of(const struct arm_cpu *cpu, uint32_t model)
{
    return model_config.noise && (cpu->type->midr & MIDR_MODEL_MASK) == model;
}

static void schedule_exit(struct arm_cpu *cpu)
{
    cpu->noise.next_exit =
        cpu->retired + random_between(&cpu->noise.random, MIN_EXIT_INTERVAL, MAX_EXIT_INTERVAL);
}

void noise_reset(struct arm_cpu *cpu)
{
    struct noise_state *noise = &cpu->noise;

    noise->random = random_stream(model_config.seed, cpu->index, "noise");
    noise->delays = random_stream(model_config.seed, cpu->index, "delays");
    noise->cycle_rate = RATE_ONE;
    if (model_config.noise)
        noise->cycle_rate = random_between(&noise->random, RATE_ONE / 2, RATE_ONE * 2UL);
    noise->cycle_rate /= slowness.retire_width;
    schedule_exit(cpu);
}

uint64_t noise_unknown(struct arm_cpu *cpu)
{
    return slowness.switches[SWITCH_JUNK] ? random_next(&cpu->noise.random) : 0;
}

/* PMCR_EL0.X is RAZ/WI on a core with no export bus. */
uint64_t noise_refused_pmcr_bits(void)
{
    return model_config.noise ? PMCR_X : 0;
}

uint64_t noise_cycles_for(const struct arm_cpu *cpu, uint64_t instructions)
{
    return (instructions * cpu->noise.cycle_rate + cpu->noise.cycle_fraction) / RATE_ONE;
}

static void vary_cycles(struct arm_cpu *cpu)
{
    struct noise_state *noise = &cpu->noise;
    uint64_t jitter = model_config.noise ? RATE_JITTER / slowness.retire_width : 0;
    uint64_t rate =
        random_between(&noise->random, noise->cycle_rate - jitter, noise->cycle_rate + jitter);
    uint64_t scaled = cpu->tally.count[OCC_INSTRUCTION] * rate + noise->cycle_fraction;

    cpu->tally.count[OCC_CYCLE] = (uint32_t)(scaled / RATE_ONE);
    noise->cycle_fraction = scaled % RATE_ONE;
}

static void add_erratum_counts(struct arm_cpu *cpu, uint64_t branches_per_count)
{
    uint32_t *count = cpu->tally.count;

    cpu->noise.branches +=
        count[OCC_DIRECT] + count[OCC_DIRECT_CALL] + count[OCC_CONDITIONAL_TAKEN];
    count[OCC_ERRATUM] = (uint32_t)(cpu->noise.branches / branches_per_count);
    cpu->noise.branches %= branches_per_count;
}

static void add_hypervisor_work(struct arm_cpu *cpu)
{
    uint32_t *count = cpu->tally.count;
    /* Apple's PMU has no event for exceptions, so there only what leaves and enters is counted. */
    bool is_seen = !arm_features.pmu->uses_fiq;
    uint32_t instructions =
        (uint32_t)random_between(&cpu->noise.random, is_seen ? 20 : 1, is_seen ? 400 : 4);

    count[OCC_OTHER_EXCEPTION]++;
    count[OCC_INSTRUCTION] += instructions;
    count[OCC_CYCLE] += instructions * 5;
    count[OCC_CONDITIONAL_TAKEN] += instructions / 8;
    count[OCC_LOAD] += instructions / 4;
    count[OCC_STORE] += instructions / 8;
}

void noise_disturb_tally(struct arm_cpu *cpu)
{
    vary_cycles(cpu);
    if (has_errata_of(cpu, CORTEX_A53))
        add_erratum_counts(cpu, A53_BRANCHES_PER_EXTRA_INSTRUCTION);
    if (has_errata_of(cpu, CORTEX_A520))
        add_erratum_counts(cpu, A520_BRANCHES_PER_EXTRA_BRANCH);
    if (model_config.noise && cpu->retired >= cpu->noise.next_exit) {
        add_hypervisor_work(cpu);
        schedule_exit(cpu);
    }
}

uint32_t noise_apply_errata(const struct arm_cpu *cpu, unsigned event, uint32_t occurrences)
{
    bool counts_barriers = has_errata_of(cpu, CORTEX_A55) || has_errata_of(cpu, CORTEX_A75) ||
                           has_errata_of(cpu, NEOVERSE_E1);

    if (event == EVENT_ST_RETIRED && has_errata_of(cpu, CORTEX_A53))
        return OCC(STORE) | OCC(STORE_EXCLUSIVE);
    if (event == EVENT_BR_RETIRED && counts_barriers)
        return occurrences | OCC(ISB);
    if ((event == EVENT_INST_RETIRED && has_errata_of(cpu, CORTEX_A53)) ||
        (event == EVENT_BR_RETIRED && has_errata_of(cpu, CORTEX_A520)))
        return occurrences | OCC(ERRATUM);
    return occurrences;
}

bool noise_filters_exceptions_by_target(const struct arm_cpu *cpu)
{
    return has_errata_of(cpu, CORTEX_A53);
}

void noise_lose_last_instruction(struct arm_cpu *cpu)
{
    if (!slowness.lost_at_interrupt ||
        !random_one_in(&cpu->noise.delays, slowness.lost_at_interrupt))
        return;
    for_each_bit(index, cpu->running) {
        struct counter *counter = &cpu->counters[index];

        if ((counter->occurrences & OCC(INSTRUCTION)) && (uint32_t)counter->value)
            counter->value--;
    }
}
