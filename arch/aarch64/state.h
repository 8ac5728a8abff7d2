/* What arch/aarch64's files share. */
#pragma once

#define FRAME_SIZE 288
#define FRAME_LR 240
#define FRAME_PC 256
#define FRAME_COUNTER 272

#define TRAP_SYNC 0
#define TRAP_IRQ 1
#define TRAP_FIQ 2
#define TRAP_SERROR 3

#ifndef __ASSEMBLER__

#include "arch/aarch64/registers.h"
#include "arch/cpu.h"

#define PSTATE_EL0T UINT64_C(0)
#define PSTATE_EL1H UINT64_C(5)
#define PSTATE_F BIT(6)
#define PSTATE_I BIT(7)
#define PSTATE_D BIT(9)
#define PSTATE_SS BIT(21)

/* With VHE, EL2 reaches EL1's registers under these names. */
#define PMSCR_EL12 S3_5_C9_C9_0
#define SCTLR_EL12 S3_5_C1_C0_0
#define TTBR0_EL12 S3_5_C2_C0_0
#define TCR_EL12 S3_5_C2_C0_2
#define SPSR_EL12 S3_5_C4_C0_0
#define ELR_EL12 S3_5_C4_C0_1
#define ESR_EL12 S3_5_C5_C2_0
#define FAR_EL12 S3_5_C6_C0_0
#define MAIR_EL12 S3_5_C10_C2_0
#define VBAR_EL12 S3_5_C12_C0_0

static inline bool vhe_is_on(void)
{
    return cpu_level() == LEVEL_HYP && sysreg_read(HCR_EL2) & HCR_EL2_E2H;
}

/* The register of the level that the image runs at, and EL1's from wherever it runs. */
#define own_read(name)                                                                             \
    (cpu_level() == LEVEL_HYP ? sysreg_read(name##_EL2) : sysreg_read(name##_EL1))
#define el1_read(name) (vhe_is_on() ? sysreg_read(name##_EL12) : sysreg_read(name##_EL1))
#define WRITE_EITHER(condition, first, second, value)                                              \
    do {                                                                                           \
        if (condition)                                                                             \
            sysreg_write(first, value);                                                            \
        else                                                                                       \
            sysreg_write(second, value);                                                           \
    } while (0)
#define own_write(name, value) WRITE_EITHER(cpu_level() == LEVEL_HYP, name##_EL2, name##_EL1, value)
#define el1_write(name, value) WRITE_EITHER(vhe_is_on(), name##_EL12, name##_EL1, value)

/* In the order that mmu_switch_el1 and mmu_switch_el2 load them. */
struct translation {
    uint64_t mair, tcr, ttbr0, sctlr;
};

struct gic_state {
    uint64_t private_base; /* the frame that holds the SGIs' and PPIs' registers; 0 without a GIC */
    uint32_t enabled, priority_mask, group_enable, control;
    uint8_t v2_target;                     /* this CPU's bit among a GICv2's interfaces */
    uint32_t silenced[16], silenced_count; /* firmware's SPIs that came and were turned off */
};

struct sleep_state {
    bool has_sgi;
    uint32_t timer_intid;                        /* 0 for none */
    uint64_t firmware_control, firmware_compare; /* of the virtual timer */
};

struct fiq_state {
    bool from_pmu; /* Apple's */
    uint32_t unexplained;
    uint64_t lent, lent_count; /* the counter that fiq_raise() overflowed, as a mask */
    struct {
        uint64_t cntp_ctl, cntv_ctl, upmcr0, guest_timers;
    } firmware;
};

struct fine_grained_traps {
    uint64_t reads, writes, instructions;
    uint64_t debug_reads, debug_writes, debug_reads_2, debug_writes_2;
};

struct cpu_state {
    uint64_t lower_stack;
    bool stepping, os_lock;
    bool overflow_is_nmi;
    bool overflow_raised; /* by software, and not yet taken */
    bool overflow_stuck;  /* its line stayed high with nothing in the PMU to hold it */
    struct gic_state gic;
    struct sleep_state sleep;
    struct fiq_state fiq;
    struct {
        struct translation translation;
        uint64_t daif, vbar, tpidr_el0, sp_el0, hcr_el2, mdcr_el2;
        struct fine_grained_traps traps;
    } firmware;
};

struct trap_frame {
    uint64_t x[32]; /* the last takes writes to XZR */
    uint64_t pc, pstate;
    uint64_t counter, unused;
};

extern const uint8_t vectors_el1[], vectors_el2[], vectors_forwarding[], vectors_forwarding_end[];
extern const uint8_t lower_start[];

void trap_handle(struct trap_frame *frame, uint64_t kind);

/* Values that trap nothing of the PMU or BRBE; and swapping values with the registers, if any. */
struct fine_grained_traps fine_grained_traps_none(void);
void fine_grained_traps_exchange(struct fine_grained_traps *traps);

/* These serve the PMU's and SPE's interrupt, between its acknowledgement and its EOI. */
void overflow_take(struct cpu *cpu, struct interruption *interruption);
void sample_take(struct cpu *cpu, struct interruption *interruption);

void set_stepping(struct cpu_state *state, bool stepping);

/* With FEAT_NMI: PSTATE.ALLINT, which holds back NMIs too, and which an exception sets. */
static inline void nmis_mask(void)
{
    __asm__ volatile(".inst 0xd501411f" ::: "memory");
}

static inline void nmis_unmask(void)
{
    __asm__ volatile(".inst 0xd501401f" ::: "memory");
}

/* From window.S: interrupt_read_and_unmask() for an NMI that nmis_mask() holds back. */
void nmi_read_and_unmask(uint64_t reader, uint64_t readings[3]);

void mmu_switch_el1(const struct translation *translation);
void mmu_switch_el2(const struct translation *translation);

/* Returns from an exception into lower_start, which calls the entry of a struct work. */
void lower_enter(void *work);

/* Our identity map, for EL1's regime or a VHE EL2's, or for EL2's own. */
struct translation paging_translation(bool two_privilege_levels);

#endif
