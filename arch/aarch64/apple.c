/*
 * Apple's PMU interrupts by FIQ, past any controller. The timers, fast IPIs and the cluster's own
 * counters share that line, and nothing says which of them raised it.
 */
#include "arch/aarch64/apple.h"

#define IMPLEMENTER_APPLE 0x61
#define PMUVER_IMPLEMENTATION_DEFINED 15

#define IPI_SR_EL1 S3_5_C15_C1_1
#define IPI_SR_PENDING BIT(0)
#define VM_TMR_FIQ_ENA_EL2 S3_5_C15_C1_3
#define VM_TMR_FIQ_ENABLE_V_AND_P UINT64_C(3)
#define UPMCR0_EL1 S3_7_C15_C0_4
#define UPMCR0_IMODE (UINT64_C(7) << 16)
#define CNT_CTL_IMASK BIT(1)

#define UNEXPLAINED_AT_MOST 64
#define RAISE_PERIOD 16
#define RAISE_POLLS 1000000

const struct apple_core *apple_core(void)
{
    static const struct {
        uint16_t parts[3]; /* the plain chip, Pro, and Max or Ultra */
        struct apple_core core;
    } cores[] = {
        {{0x22, 0x24, 0x28}, {"apple_icestorm_pmu", 47}},
        {{0x23, 0x25, 0x29}, {"apple_firestorm_pmu", 47}},
        {{0x32, 0x34, 0x38}, {"apple_blizzard_pmu", 63}},
        {{0x33, 0x35, 0x39}, {"apple_avalanche_pmu", 63}},
    };
    uint64_t midr = sysreg_read(MIDR_EL1);
    uint32_t version = field(sysreg_read(ID_AA64DFR0_EL1), 11, 8);

    if (field(midr, 31, 24) != IMPLEMENTER_APPLE ||
        (version && version != PMUVER_IMPLEMENTATION_DEFINED))
        return NULL;
    for (size_t at = 0; at < ARRAY_SIZE(cores); at++) {
        for (size_t part = 0; part < ARRAY_SIZE(cores[at].parts); part++) {
            if (field(midr, 15, 4) == cores[at].parts[part])
                return &cores[at].core;
        }
    }
    return NULL;
}

static bool has_aic(void)
{
    return machine.platform.irqchip == IRQCHIP_AIC;
}

void fiq_enter(struct fiq_state *fiq)
{
    *fiq = (struct fiq_state){.from_pmu = apple_core()};
    if (!fiq->from_pmu || !has_aic())
        return;
    fiq->firmware.cntp_ctl = sysreg_read(CNTP_CTL_EL0);
    fiq->firmware.cntv_ctl = sysreg_read(CNTV_CTL_EL0);
    fiq->firmware.upmcr0 = sysreg_read(UPMCR0_EL1);
    sysreg_write(CNTP_CTL_EL0, fiq->firmware.cntp_ctl | CNT_CTL_IMASK);
    sysreg_write(CNTV_CTL_EL0, fiq->firmware.cntv_ctl | CNT_CTL_IMASK);
    sysreg_write(UPMCR0_EL1, fiq->firmware.upmcr0 & ~UPMCR0_IMODE);
    sysreg_write(IPI_SR_EL1, IPI_SR_PENDING);
    if (cpu_level() == LEVEL_HYP) {
        fiq->firmware.guest_timers = sysreg_read(VM_TMR_FIQ_ENA_EL2);
        sysreg_write(VM_TMR_FIQ_ENA_EL2, fiq->firmware.guest_timers & ~VM_TMR_FIQ_ENABLE_V_AND_P);
    }
}

void fiq_leave(const struct fiq_state *fiq)
{
    if (!fiq->from_pmu || !has_aic())
        return;
    if (cpu_level() == LEVEL_HYP)
        sysreg_write(VM_TMR_FIQ_ENA_EL2, fiq->firmware.guest_timers);
    sysreg_write(UPMCR0_EL1, fiq->firmware.upmcr0);
    sysreg_write(CNTV_CTL_EL0, fiq->firmware.cntv_ctl);
    sysreg_write(CNTP_CTL_EL0, fiq->firmware.cntp_ctl);
}

static void set_mode(uint64_t mode)
{
    sysreg_update(PMCR0_EL1, PMCR0_IMODE | PMCR0_IACT, mode);
}

static bool pmu_is_interrupting(void)
{
    return (sysreg_read(PMCR0_EL1) & (PMCR0_IMODE | PMCR0_IACT)) == (PMCR0_IMODE_FIQ | PMCR0_IACT);
}

static void return_lent_counter(struct fiq_state *fiq)
{
    if (!fiq->lent)
        return;
    apple_count_write(lowest_bit(fiq->lent), fiq->lent_count);
    sysreg_update(PMCR0_EL1, PMCR0_PMI_ENABLE(fiq->lent) | PMCR0_IACT, 0);
    fiq->lent = 0;
}

/*
 * Software is not known to be able to set IACT, so a stopped fixed counter is made to overflow.
 * A gate rewrites PMCR0_EL1, and so withdraws the interrupt.
 */
bool fiq_raise(void)
{
    struct fiq_state *fiq = &cpu_current()->state->fiq;
    uint64_t filters = sysreg_read(PMCR1_EL1);
    uint64_t control;
    uint32_t counter;
    uint32_t polls = 0;

    return_lent_counter(fiq);
    control = sysreg_read(PMCR0_EL1);
    counter = control & PMCR0_CNT_ENABLE(BIT(APPLE_CYCLE_COUNTER)) ? APPLE_INSTRUCTION_COUNTER
                                                                   : APPLE_CYCLE_COUNTER;
    if (control & PMCR0_CNT_ENABLE(BIT(counter)))
        return false;
    fiq->lent = BIT(counter);
    fiq->lent_count = apple_count_read(counter);
    apple_count_write(counter, BIT(apple_core()->overflow_bit) - RAISE_PERIOD);
    sysreg_write(PMCR1_EL1, filters | PMCR1_COUNT_A64_EL1(fiq->lent));
    sysreg_write(PMCR0_EL1, (control & ~PMCR0_IMODE) | PMCR0_IMODE_FIQ |
                                PMCR0_CNT_ENABLE(fiq->lent) | PMCR0_PMI_ENABLE(fiq->lent));
    while (!pmu_is_interrupting() && polls++ < RAISE_POLLS)
        continue;
    sysreg_update(PMCR0_EL1, PMCR0_CNT_ENABLE(fiq->lent), 0);
    sysreg_write(PMCR1_EL1, filters);
    if (pmu_is_interrupting())
        return true;
    return_lent_counter(fiq);
    return false;
}

void fiq_open(void)
{
    cpu_current()->state->fiq.unexplained = 0;
    set_mode(PMCR0_IMODE_FIQ);
}

void fiq_close(void)
{
    return_lent_counter(&cpu_current()->state->fiq);
    set_mode(0);
}

bool fiq_take(struct interruption *interruption)
{
    struct cpu *cpu = cpu_current();
    struct fiq_state *fiq = &cpu->state->fiq;

    if (!pmu_is_interrupting()) {
        cpu->stray_interrupts++;
        if (has_aic())
            sysreg_write(IPI_SR_EL1, IPI_SR_PENDING);
        return fiq->unexplained++ < UNEXPLAINED_AT_MOST;
    }
    return_lent_counter(fiq);
    if (!interrupt_dispatch(cpu, INTERRUPT_OVERFLOW, interruption))
        set_mode(0);
    return true;
}
