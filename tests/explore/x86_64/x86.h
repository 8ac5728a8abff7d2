/* Intel's and AMD's registers, as the reference and the moves both see them. */
#pragma once

#include "arch/x86_64/apic.h"
#include "pmu/amd/amd.h"
#include "pmu/intel/intel.h"
#include "tests/explore/reference/draw.h"

#define LVTPC_ID REGISTER_ID(SPACE_APIC, APIC_LVTPC)
#define PCE_ID REGISTER_ID(SPACE_CR4_BIT, 8)
#define RDPMC_ID(index) REGISTER_ID(SPACE_RDPMC, index)
#define RDPMC_FAST_BIT BIT(31)
#define IN_USE_MSR 0x392

#define SELECTOR_EVENT UINT64_C(0xffff)
#define SELECTOR_AMD_EVENT_HIGH (UINT64_C(0xf) << 32)
#define SELECTOR_CONDITIONS (EVTSEL_EDGE | EVTSEL_INV | EVTSEL_CMASK(0xff))
#define SELECTOR_CONTROLS (EVTSEL_USR | EVTSEL_OS | EVTSEL_INT | EVTSEL_EN)
#define UNREACHABLE_MASK 64
#define SLOTS_COUNTER (INTEL_FIRST_FIXED + 3)
#define RETIRING_COUNTER (INTEL_FIRST_FIXED + 6)
#define FIXED_CONTROLS (FIXED_OS | FIXED_USR | FIXED_PMI)

/* Bits that no version of the architecture has given a meaning. */
#define RESERVED_BIT BIT(63)
#define AMD_RESERVED_BITS (BIT(63) | BIT(48) | BIT(21))

enum {
    TOPIC_ANY_THREAD = TOPIC_FIRST_OWN
};

enum role {
    ROLE_NONE,
    ROLE_COUNT,
    ROLE_SIGN_EXTENDED_COUNT,
    ROLE_READER,
    ROLE_SELECTOR,
    ROLE_FIXED_CONTROL,
    ROLE_GLOBAL_CONTROL,
    ROLE_STATUS,
    ROLE_STATUS_CLEAR,
    ROLE_STATUS_SET,
    ROLE_IN_USE,
    ROLE_DEBUGCTL,
    ROLE_LVTPC,
    ROLE_PCE,
    ROLE_ABSENT,
    ROLE_FAST_READER,
};

struct x86_register {
    uint64_t id;
    uint8_t role, counter;
    bool is_alias;
};

/* What this PMU has. x86_probe() fills it in. */
extern struct x86_layout {
    bool amd, zen;
    uint64_t general, fixed;
    uint64_t selector_bits, status_bits;
    uint64_t refused_any_thread; /* in the fixed counters' control, if the general ones refuse it */
    uint64_t debugctl, debugctl_bits;       /* after a reset, and those that may change */
    uint64_t by_role[ROLE_FAST_READER + 1]; /* of the registers that there is one of; else 0 */
    struct x86_register registers[8 * PMU_MAX_COUNTERS];
    uint32_t count;
} x86_layout;

/* The control registers, as the reference has them. */
extern struct x86_controls {
    uint64_t selectors[INTEL_FIRST_FIXED];
    uint64_t fixed, global, debugctl;
    bool user_reads;
} x86_controls;

void x86_probe(struct subject *subject);

/* Never NULL: one that this PMU's map lacks has ROLE_NONE. */
const struct x86_register *x86_register_of(uint64_t id);

/* The PMI and LVTPC. */
void pmi_reset(void);
void pmi_overflow(struct reference *reference, uint32_t counter, enum overflow overflow);
struct interrupt_bounds pmi_bounds(const struct reference *reference);
void pmi_unmasked(struct reference *reference, const struct interrupt_bounds *counted);
void pmi_access_lvtpc(struct reference *reference, struct statement *statement,
                      struct prediction *prediction);
bool pmi_may_be_masked(void);

/* Software has changed these counters, so a PMI that is still on its way need not arrive. */
void pmi_disturb(struct reference *reference, uint64_t counters);

/* These counters may now interrupt for a flag that is already set. */
void pmi_allow(struct reference *reference, uint64_t counters);

void x86_reset(struct reference *reference);
uint64_t x86_classify(const struct reference *reference, const struct statement *statement);
void x86_apply(struct reference *reference, struct statement *statement,
               struct prediction *prediction);
