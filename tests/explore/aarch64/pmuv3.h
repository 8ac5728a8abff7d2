/* PMUv3's registers, as the reference and the moves both see them. */
#pragma once

#include "pmu/armv8/armv8.h"
#include "tests/explore/reference/draw.h"

#define ID_PMCR SYSREG_ID(3, 3, 9, 12, 0)
#define ID_PMCNTENSET SYSREG_ID(3, 3, 9, 12, 1)
#define ID_PMCNTENCLR SYSREG_ID(3, 3, 9, 12, 2)
#define ID_PMOVSCLR SYSREG_ID(3, 3, 9, 12, 3)
#define ID_PMSWINC SYSREG_ID(3, 3, 9, 12, 4)
#define ID_PMSELR SYSREG_ID(3, 3, 9, 12, 5)
#define ID_PMCCNTR SYSREG_ID(3, 3, 9, 13, 0)
#define ID_PMXEVTYPER SYSREG_ID(3, 3, 9, 13, 1)
#define ID_PMXEVCNTR SYSREG_ID(3, 3, 9, 13, 2)
#define ID_PMZR SYSREG_ID(3, 3, 9, 13, 4)
#define ID_PMUSERENR SYSREG_ID(3, 3, 9, 14, 0)
#define ID_PMOVSSET SYSREG_ID(3, 3, 9, 14, 3)
#define ID_PMINTENSET SYSREG_ID(3, 0, 9, 14, 1)
#define ID_PMINTENCLR SYSREG_ID(3, 0, 9, 14, 2)
#define ID_PMUACR SYSREG_ID(3, 0, 9, 14, 4)
#define ID_PMICNTR SYSREG_ID(3, 3, 9, 4, 0)
#define ID_PMICFILTR SYSREG_ID(3, 3, 9, 6, 0)
#define ID_PMEVCNTR0 SYSREG_ID(3, 3, 14, 8, 0)
#define ID_PMEVTYPER0 SYSREG_ID(3, 3, 14, 12, 0) /* PMCCFILTR_EL0 is number 31 */
#define ID_MDCR_EL2 SYSREG_ID(3, 4, 1, 1, 1)
#define ID_HDFGRTR_EL2 SYSREG_ID(3, 4, 3, 1, 4)
#define ID_HDFGWTR_EL2 SYSREG_ID(3, 4, 3, 1, 5)

#define EVENT_SW_INCR 0x00
#define EVENT_CHAIN 0x1e
#define COMMON_EVENTS 64
#define TYPE_EVENT UINT64_C(0xffff)
#define PMCR_IDENTITY_N UINT64_C(0xf800)
#define PMSELR_SEL UINT64_C(0x1f)
#define CYCLE_COUNTER_BIT BIT(ARMV8_CYCLE_COUNTER)
#define INSTRUCTION_COUNTER_BIT BIT(ARMV8_INSTRUCTION_COUNTER)

/* No cycle has this many events. */
#define UNREACHABLE_THRESHOLD 64
#define TYPE_THRESHOLD (PMEVTYPER_TC(7) | PMEVTYPER_TE | PMEVTYPER_TH(UNREACHABLE_THRESHOLD))

enum {
    TOPIC_THRESHOLD = TOPIC_FIRST_OWN,
    TOPIC_THRESHOLD_EDGE,
    TOPIC_TRAP_CLASS,
    TOPIC_FINE_TRAPS,
};

/* What this PMU has: the bits that can be written, for the most part. */
extern struct pmuv3_layout {
    uint32_t event_counters;
    uint64_t events, absent_events; /* among the first common ones */
    uint64_t absent_extended_events;
    uint64_t pmcr_bits, filter_bits, user_bits, mdcr_bits, threshold_bits;
    uint64_t pmcr, user, mdcr; /* after a reset */
    uint64_t fine_traps[2];    /* for reads and for writes, likewise */
    bool has_fgt, has_hpmn0, has_v3p9, edge_triggered;
} pmuv3_layout;

extern struct pmuv3_controls {
    uint64_t pmcr, enables, interrupt_enables, select, user, user_counters, mdcr;
    uint64_t fine_traps[2];
    bool has_just_selected; /* the last write was to PMSELR_EL0 */
    uint64_t types[ARMV8_INSTRUCTION_COUNTER + 1];
} pmuv3_controls;

/* The counters that MDCR_EL2.HPMN keeps for EL2. */
uint64_t pmuv3_reserved(void);

/* Hands the controls to the reference, after any has changed. */
void pmuv3_reconfigure(struct reference *reference, uint64_t counters);

void pmuv3_reset(struct reference *reference);
void pmuv3_overflow(struct reference *reference, uint32_t counter, enum overflow overflow);
struct interrupt_bounds pmuv3_interrupts(const struct reference *reference);
void pmuv3_unmasked(struct reference *reference, const struct interrupt_bounds *counted);

/* Ahead of a write that may lower the interrupt line. */
void pmuv3_note_line(const struct reference *reference);

/* The bits of HDFGRTR_EL2 or HDFGWTR_EL2 that the reference knows. */
uint64_t pmuv3_fine_trap_bits(bool write);

uint64_t pmuv3_classify(const struct reference *reference, const struct statement *statement);
void pmuv3_apply(struct reference *reference, struct statement *statement,
                 struct prediction *prediction);
