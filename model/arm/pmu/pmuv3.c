#include "model/arm/pmu/pmuv3.h"

#include "model/arm/pmu/barriers.h"
#include "model/arm/pmu/brbe.h"
#include "model/arm/pmu/counters.h"
#include "model/arm/pmu/el2.h"
#include "model/arm/pmu/events.h"
#include "model/arm/pmu/fine_grained_traps.h"
#include "model/arm/pmu/firmware.h"
#include "model/arm/pmu/interrupt.h"
#include "model/arm/pmu/noise.h"
#include "model/arm/pmu/threshold.h"
#include "model/arm/spe/spe.h"
#include "model/core/config.h"

MODEL_DEFECT(swinc_ignores_e, "kvmarm-swinc-ignores-e", PMUV3_PROFILES,
             "A write to PMSWINC_EL0 counts while PMCR_EL0.E is 0");
MODEL_DEFECT(swinc_no_chain, "kvmarm-swinc-chain", PMUV3_PROFILES,
             "An overflow by SW_INCR does not advance the CHAIN counter above it");
MODEL_DEFECT(chain_low_flag, "kvmarm-chain-low-ovf", PMUV3_PROFILES,
             "The low half of a chained pair never sets its overflow flag");
MODEL_DEFECT(ccnt_truncated, "kvmarm-ccnt-truncated", PMUV3_PROFILES,
             "Stopping the cycle counter clears its bits 63:32");
MODEL_DEFECT(irq_needs_cnten, "kvmarm-irq-needs-cnten", PMUV3_PROFILES,
             "An overflow flag interrupts only while its PMCNTENSET_EL0 bit is set");
MODEL_DEFECT(nsk_nsu_ignored, "kvmarm-nsk-nsu", PMUV3_PROFILES,
             "EL3 is advertised, but the NSK and NSU filter bits do nothing");
MODEL_DEFECT(cycle_filter_lossy, "arm-cycle-filter-drops-u", PMUV3_PROFILES,
             "The U bit of PMCCFILTR_EL0 cannot be set");
MODEL_DEFECT(e_ignored, "arm-pmcr-e-ignored", PMUV3_PROFILES, "Counters run while PMCR_EL0.E is 0");
MODEL_DEFECT(d_ignored, "arm-pmcr-d-ignored", PMUV3_PROFILES,
             "PMCR_EL0.D does not divide the cycle counter");
MODEL_DEFECT(lc_ignored, "arm-pmcr-lc-ignored", PMUV3_PROFILES,
             "The cycle counter overflows from bit 31 although PMCR_EL0.LC is set");
MODEL_DEFECT(lp_ignored, "arm-pmcr-lp-ignored", "arm-brbe",
             "Event counters overflow from bit 31 although PMCR_EL0.LP is set");
MODEL_DEFECT(fzo_ignored, "arm-freeze-ignored", "arm-brbe", "PMCR_EL0.FZO freezes nothing");
MODEL_DEFECT(fzo_refused, "kvmarm-fzo-ignores-writes", "arm-brbe",
             "PMCR_EL0.FZO stays 0 with PMUv3p7");
MODEL_DEFECT(fzo_partial, "arm-freeze-own-counter", "arm-brbe",
             "PMCR_EL0.FZO freezes only the counter that overflowed");
MODEL_DEFECT(u_ignored, "arm-filter-u-ignored", PMUV3_PROFILES,
             "Events at EL0 count although the U filter bit is set");
MODEL_DEFECT(p_ignored, "arm-filter-p-ignored", PMUV3_PROFILES,
             "Events at EL1 count although the P filter bit is set");
MODEL_DEFECT(nsh_ignored, "arm-filter-nsh-ignored", "arm-brbe",
             "Events at EL2 count although the NSH filter bit is clear");
MODEL_DEFECT(filters_swapped, "arm-filter-swapped", PMUV3_PROFILES,
             "The P filter bit acts on EL0 and the U bit on EL1");
MODEL_DEFECT(ccfiltr_ignored, "arm-filter-cycles-ignored", PMUV3_PROFILES,
             "PMCCFILTR_EL0 does nothing");
MODEL_DEFECT(no_flag, "arm-overflow-flag-not-set", PMUV3_PROFILES,
             "Counter 1 wraps without setting its overflow flag");
MODEL_DEFECT(no_chain, "arm-chain-dead", PMUV3_PROFILES, "CHAIN is advertised and never counts");
MODEL_DEFECT(narrow, "arm-narrow-counter", "arm-brbe",
             "Event counters keep 32 bits although PMUv3p5 promises 64");
MODEL_DEFECT(irq_ignores_inten, "arm-irq-ignores-inten", PMUV3_PROFILES,
             "An overflow flag interrupts whatever PMINTENSET_EL1 holds");
MODEL_DEFECT(irq_ignores_e, "arm-irq-ignores-e", PMUV3_PROFILES,
             "An overflow flag interrupts while PMCR_EL0.E is 0");

void pmuv3_adjust_features(void)
{
    if (nsk_nsu_ignored.active && arm_features.el3 == EL3_ABSENT)
        arm_features.el3 = EL3_OPEN;
}

uint64_t pmuv3_implemented(const struct arm_cpu *cpu)
{
    return low_bits(cpu->type->counters) | BIT64(CYCLE_COUNTER) |
           (cpu->type->version >= PMU_V3P9 ? BIT64(INSTRUCTION_COUNTER) : 0);
}

uint64_t pmuv3_pmcr_bits(const struct arm_cpu *cpu)
{
    enum pmu_version version = cpu->type->version;
    uint64_t bits = PMCR_E | PMCR_D | PMCR_X | PMCR_LC;

    if (arm_features.el3 != EL3_ABSENT || (version >= PMU_V3P1 && cpu->has_el2))
        bits |= PMCR_DP;
    if (version >= PMU_V3P5)
        bits |= PMCR_LP;
    if (version >= PMU_V3P7)
        bits |= (fzo_refused.active ? 0 : PMCR_FZO) | PMCR_DP;
    return bits & ~noise_refused_pmcr_bits();
}

void pmuv3_set_filter(struct arm_cpu *cpu, unsigned counter, uint64_t value)
{
    struct counter *state = &cpu->counters[counter];
    uint64_t bits = FILTER_P | FILTER_U;

    if (cpu->has_el2)
        bits |= FILTER_NSH;
    if (arm_features.el3 != EL3_ABSENT)
        bits |= FILTER_NSK | FILTER_NSU | FILTER_M;
    if (cycle_filter_lossy.active && counter == CYCLE_COUNTER)
        bits &= ~FILTER_U;
    if (counter < CYCLE_COUNTER)
        bits |= threshold_bits(cpu);
    cpu->pmuv3.filter[counter] = value & bits;
    threshold_program(cpu, counter);
    if (counter == CYCLE_COUNTER) {
        state->event = EVENT_CPU_CYCLES;
        state->occurrences = events_denied(EVENT_CPU_CYCLES) ? 0 : OCC(CYCLE);
        return;
    }
    if (counter == INSTRUCTION_COUNTER) {
        state->event = EVENT_INST_RETIRED;
        state->occurrences = events_denied(EVENT_INST_RETIRED) ? 0 : OCC(INSTRUCTION);
    } else {
        state->event = (uint16_t)(value & low_bits(cpu->type->version >= PMU_V3P1 ? 16 : 10));
        state->occurrences = events_pmuv3_occurrences(cpu, state->event);
    }
    cpu->pmuv3.filter[counter] |= state->event;
}

static bool passes_filter(const struct arm_cpu *cpu, unsigned counter)
{
    uint64_t filter = cpu->pmuv3.filter[counter];
    bool p = filter & (filters_swapped.active ? FILTER_U : FILTER_P);
    bool u = filter & (filters_swapped.active ? FILTER_P : FILTER_U);

    if (nsk_nsu_ignored.active)
        filter &= ~(FILTER_NSK | FILTER_NSU);
    if (ccfiltr_ignored.active && counter == CYCLE_COUNTER)
        return true;
    if (cpu->el == 0)
        return u == (bool)(filter & FILTER_NSU) || u_ignored.active;
    if (cpu->el == 1)
        return p == (bool)(filter & FILTER_NSK) || p_ignored.active;
    return (filter & FILTER_NSH) || nsh_ignored.active;
}

/* The counters for which one control in PMCR_EL0, or its counterpart in MDCR_EL2, is set. */
static uint64_t governed_by(const struct arm_cpu *cpu, uint64_t pmcr_bit, uint64_t mdcr_bit)
{
    uint64_t reserved = el2_reserved_counters(cpu);

    return (cpu->pmuv3.pmcr & pmcr_bit ? ~reserved : 0) |
           (el2_controls(cpu) & mdcr_bit ? reserved : 0);
}

uint64_t pmuv3_freezing_flags(const struct arm_cpu *cpu)
{
    return cpu->pmuv3.pmovs & ~cpu->pmuv3.freeze.flags & ~BIT64(CYCLE_COUNTER);
}

static uint64_t frozen_counters(const struct arm_cpu *cpu)
{
    uint64_t reserved = el2_reserved_counters(cpu);
    uint64_t flags = pmuv3_freezing_flags(cpu) & governed_by(cpu, PMCR_FZO, MDCR_EL2_HPMFZO);

    if (fzo_ignored.active)
        flags &= reserved;
    if (fzo_partial.active)
        return flags;
    return (flags & ~reserved ? ~reserved : 0) | (flags & reserved ? reserved : 0);
}

/* Those that would count if they were enabled globally. */
static uint64_t willing_counters(const struct arm_cpu *cpu)
{
    uint64_t stopped = frozen_counters(cpu) | el2_prohibited_counters(cpu);
    uint64_t willing = 0;

    if (!(cpu->pmuv3.pmcr & PMCR_DP))
        stopped &= ~BIT64(CYCLE_COUNTER);
    if (el2_prohibits_cycles(cpu))
        stopped |= BIT64(CYCLE_COUNTER);
    for_each_bit(counter, cpu->pmuv3.pmcnten & ~stopped) {
        if (passes_filter(cpu, (unsigned)counter))
            willing |= BIT64(counter);
    }
    return willing;
}

static uint64_t interrupting_counters(const struct arm_cpu *cpu)
{
    uint64_t counters = irq_ignores_inten.active ? UINT64_MAX : cpu->pmuv3.pminten;

    if (irq_needs_cnten.active)
        counters &= cpu->pmuv3.pmcnten;
    return irq_ignores_e.active ? counters : counters & governed_by(cpu, PMCR_E, MDCR_EL2_HPME);
}

static uint64_t long_counters(const struct arm_cpu *cpu)
{
    uint64_t counters = BIT64(INSTRUCTION_COUNTER);

    if (!lp_ignored.active)
        counters |= governed_by(cpu, PMCR_LP, MDCR_EL2_HLP) & EVENT_COUNTERS;
    if (!lc_ignored.active && (cpu->pmuv3.pmcr & PMCR_LC))
        counters |= BIT64(CYCLE_COUNTER);
    return counters;
}

static void refresh(struct arm_cpu *cpu)
{
    struct pmuv3_state *pmu = &cpu->pmuv3;
    struct counter *cycles = &cpu->counters[CYCLE_COUNTER];
    uint64_t enabled = e_ignored.active ? UINT64_MAX : governed_by(cpu, PMCR_E, MDCR_EL2_HPME);
    uint64_t is_long = long_counters(cpu);

    if (ccnt_truncated.active && (cpu->running & ~(enabled & pmu->pmcnten) & BIT64(CYCLE_COUNTER)))
        cycles->value &= UINT32_MAX;
    counters_in_transit(cpu, &pmu->freeze, pmu->pmovs);
    cpu->running = enabled & willing_counters(cpu);
    for_each_bit(counter, pmu->pmcnten)
        cpu->counters[counter].wrap_mask = is_long & BIT64(counter) ? UINT64_MAX : UINT32_MAX;
    cycles->divided = (pmu->pmcr & (PMCR_D | PMCR_LC)) == PMCR_D && !d_ignored.active;
    interrupt_drive(cpu, interrupt_arrived(cpu, pmu->pmovs & interrupting_counters(cpu)) != 0);
    if (arm_features.brbe_records)
        brbe_refresh(cpu);
}

static void set_overflow_flag(struct arm_cpu *cpu, unsigned counter)
{
    struct pmuv3_state *pmu = &cpu->pmuv3;

    if ((pmu->pmovs & BIT64(counter)) || (no_flag.active && counter == 1))
        return;
    pmu->pmovs |= BIT64(counter);
    barrier_note_overflow(cpu, counter);
    if (!pmu->freeze.flags)
        pmu->freeze.due = cpu->retired + model_config.freeze_delay;
    pmu->freeze.flags |= BIT64(counter);
    if (interrupting_counters(cpu) & BIT64(counter))
        interrupt_start_skid(cpu, counter);
}

static void overflow(struct arm_cpu *cpu, unsigned counter)
{
    const struct counter *low = &cpu->counters[counter];
    bool is_chained = counter % 2 == 0 && low->wrap_mask == UINT32_MAX &&
                      (cpu->running & EVENT_COUNTERS & BIT64(counter + 1)) &&
                      low[1].event == EVENT_CHAIN;

    if (!(is_chained && chain_low_flag.active))
        set_overflow_flag(cpu, counter);
    if (is_chained && !no_chain.active && !(swinc_no_chain.active && low->event == EVENT_SW_INCR))
        counters_advance(cpu, counter + 1, 1);
}

void pmuv3_software_increment(struct arm_cpu *cpu, uint64_t counters)
{
    counters &= swinc_ignores_e.active ? willing_counters(cpu) : cpu->running;
    for_each_bit(counter, counters & EVENT_COUNTERS) {
        if (cpu->counters[counter].event == EVENT_SW_INCR)
            counters_advance(cpu, (unsigned)counter, 1);
    }
}

static void reset(struct arm_cpu *cpu)
{
    struct pmuv3_state *pmu = &cpu->pmuv3;
    uint64_t implemented = pmuv3_implemented(cpu);
    bool has_long_counters = cpu->type->version >= PMU_V3P5 && !narrow.active;

    for_each_bit(index, implemented) {
        struct counter *counter = &cpu->counters[index];

        counter->width_mask = index >= CYCLE_COUNTER || has_long_counters ? UINT64_MAX : UINT32_MAX;
        counter->value = noise_unknown(cpu) & counter->width_mask;
        pmuv3_set_filter(cpu, (unsigned)index, noise_unknown(cpu));
    }
    pmu->pmcr = noise_unknown(cpu) & pmuv3_pmcr_bits(cpu) & ~PMCR_E;
    pmu->pmcnten = noise_unknown(cpu) & implemented;
    pmu->pminten = noise_unknown(cpu) & implemented;
    pmu->pmovs = noise_unknown(cpu) & implemented;
    pmu->pmuacr = noise_unknown(cpu) & implemented;
    pmu->pmselr = noise_unknown(cpu) & BITS64(4, 0);
    pmu->pmuserenr = noise_unknown(cpu) & BITS64(3, 0);
    pmu->mdcr_el2 = cpu->type->counters;
    if (arm_features.brbe_records)
        brbe_reset(cpu);
    spe_reset(cpu);
    fgt_reset(cpu);
    firmware_hand_over(cpu);
}

const struct arm_pmu pmuv3_pmu = {.reset = reset, .refresh = refresh, .overflow = overflow};
