/* When SPE samples, and when it interrupts. */
#include "model/arm/spe/spe.h"

#include "model/arm/cpu/gic.h"
#include "model/core/config.h"

#define PMSIRR_RND BIT64(0)
#define PMSIRR_INTERVAL BITS64(31, 8)
#define MDCR_EL2_E2PB BITS64(13, 12)

MODEL_DEFECT(no_samples, "spe-no-samples", "arm-brbe", "SPE is advertised and samples nothing");
MODEL_DEFECT(not_random, "spe-not-random", "arm-brbe", "PMSIRR_EL1.RND has no effect");
MODEL_DEFECT(level_ignored, "spe-level-ignored", "arm-brbe", "PMSCR_EL1.E1SPE enables EL0 too");
MODEL_DEFECT(samples_owner, "spe-samples-above-owner", "arm-brbe",
             "EL2 is sampled into a buffer that EL1 owns");
MODEL_DEFECT(wrong_ppi, "spe-wrong-interrupt", "arm-brbe",
             "The buffer's interrupt is wired to another PPI than the tables name");

bool spe_is_owned_by_el2(const struct arm_cpu *cpu)
{
    return cpu->has_el2 && !(cpu->pmuv3.mdcr_el2 & MDCR_EL2_E2PB);
}

static bool is_profiling(const struct arm_cpu *cpu)
{
    const struct spe_state *spe = &cpu->spe;

    if (!(spe->pmblimitr & PMBLIMITR_E) || (spe->pmbsr & PMBSR_S))
        return false;
    if (cpu->in_host)
        return (spe_is_owned_by_el2(cpu) || samples_owner.active) &&
               (spe->pmscr_el2 & (cpu->el ? PMSCR_EXSPE : PMSCR_E0SPE));
    return spe->pmscr_el1 &
           (cpu->el ? PMSCR_EXSPE : PMSCR_E0SPE | (level_ignored.active ? PMSCR_EXSPE : 0));
}

/* The operation that finds the count at zero loads it, and does not count. */
void spe_settle(struct arm_cpu *cpu)
{
    struct spe_state *spe = &cpu->spe;
    uint64_t operations = cpu->retired - spe->counted_to;

    spe->counted_to = cpu->retired;
    spe_drain(cpu);
    if (!operations || !(cpu->attention & ATTEND_PROFILING))
        return;
    if (!spe->pmsicr) {
        spe->pmsicr = spe->pmsirr & PMSIRR_INTERVAL;
        if ((spe->pmsirr & PMSIRR_RND) && !not_random.active)
            spe->pmsicr |= random_next(&spe->random) & UINT8_MAX;
        operations--;
    }
    spe->pmsicr -= operations < spe->pmsicr ? operations : spe->pmsicr;
    if (operations && !spe->pmsicr && !no_samples.active)
        spe_sample(cpu);
}

static void set_pending(struct arm_cpu *cpu, bool pending)
{
    gic_set_pending(cpu->index, SPE_INTID + wrong_ppi.active, pending);
    cpu->interrupt.needs_exit |= pending;
}

void spe_keep_pending(struct arm_cpu *cpu)
{
    if (cpu->spe.asserted)
        set_pending(cpu, true);
}

static void drive_line(struct arm_cpu *cpu)
{
    struct spe_state *spe = &cpu->spe;
    bool level = spe->pmbsr & PMBSR_S;

    if (level != spe->asserted && !spe->line_due)
        spe->line_due = cpu->retired + (level ? skid_draw(&model_config.skid[0], &spe->random)
                                              : delay_draw(DELAY_LINE, &spe->random));
    if (level != spe->asserted && cpu->retired < spe->line_due)
        return;
    spe->line_due = 0;
    if (level != spe->asserted)
        set_pending(cpu, level);
    spe->asserted = level;
}

uint64_t spe_refresh(struct arm_cpu *cpu)
{
    const struct spe_state *spe = &cpu->spe;
    uint64_t left = UINT64_MAX;

    cpu->attention &= ~(unsigned)ATTEND_PROFILING;
    if (is_profiling(cpu)) {
        cpu->attention |= ATTEND_PROFILING;
        left = spe->pmsicr ?: 1;
    }
    drive_line(cpu);
    return spe->line_due && spe->line_due - cpu->retired < left ? spe->line_due - cpu->retired
                                                                : left;
}
