#include "model/arm/pmu/events.h"

#include <pthread.h>

#include "model/arm/pmu/noise.h"
#include "model/core/config.h"

#define COMMON_EVENTS 0x40
#define APPLE_EVENTS 0x100
#define EVENT_LD_RETIRED 0x06
#define EVENT_STALL_SLOT_FRONTEND 0x3e
#define EVENT_BRB_FILTRATE 0x811f

#define GENERIC EVENTS_GENERIC
#define A53 EVENTS_CORTEX_A53
#define A76 EVENTS_CORTEX_A76
#define ALL (GENERIC | A53 | A76)

MODEL_DEFECT(silent_event, "arm-event-silent", "arm-brbe",
             "PMCEID0_EL0 advertises LD_RETIRED, which counts nothing");
MODEL_DEFECT(taken_only, "arm-br-retired-taken-only", PMUV3_PROFILES,
             "BR_RETIRED leaves out branches that are not taken");
MODEL_DEFECT(no_pmceid, "arm-pmceid-zero", PMUV3_PROFILES, "PMCEID0_EL0 and PMCEID1_EL0 read 0");
MODEL_DEFECT(short_selector, "arm-event-high-bits", PMUV3_PROFILES,
             "Only bits 5:0 of PMEVTYPER<n>_EL0.evtCount select the event");
MODEL_DEFECT(slots_alone, "kvmarm-stall-slot-frontend", "arm-brbe",
             "PMCEID1_EL0 offers STALL_SLOT_FRONTEND, with no STALL_SLOT and no PMMIR_EL1.SLOTS");

static const struct event {
    uint16_t code;
    unsigned cores;
    uint32_t occurrences;
} pmuv3_events[] = {
    {EVENT_SW_INCR, ALL, 0},
    {0x03, ALL, OCCS_L1_REFILL}, /* L1D_CACHE_REFILL */
    {0x04, ALL, OCCS_ACCESS},    /* L1D_CACHE */
    {EVENT_LD_RETIRED, GENERIC | A53, OCC(LOAD)},
    {EVENT_ST_RETIRED, GENERIC | A53, OCCS_STORE},
    {EVENT_INST_RETIRED, ALL, OCC(INSTRUCTION)},
    {0x09, ALL, OCCS_EXCEPTION},           /* EXC_TAKEN */
    {0x0a, ALL, OCC(ERET)},                /* EXC_RETURN */
    {0x0c, GENERIC | A53, OCCS_TAKEN},     /* PC_WRITE_RETIRED */
    {0x0d, GENERIC | A53, OCCS_IMMEDIATE}, /* BR_IMMED_RETIRED */
    {0x0e, GENERIC, OCC(RETURN)},          /* BR_RETURN_RETIRED */
    {0x10, ALL, OCCS_MISPREDICT},          /* BR_MIS_PRED */
    {EVENT_CPU_CYCLES, ALL, OCC(CYCLE)},
    {0x12, ALL, OCCS_BRANCH},                /* BR_PRED */
    {0x13, ALL, OCCS_ACCESS},                /* MEM_ACCESS */
    {0x16, ALL, OCCS_L1_REFILL},             /* L2D_CACHE */
    {0x17, ALL, OCC(L2_REFILL)},             /* L2D_CACHE_REFILL */
    {0x1b, GENERIC | A76, OCC(INSTRUCTION)}, /* INST_SPEC */
    {EVENT_CHAIN, ALL, 0},
    {EVENT_BR_RETIRED, GENERIC | A76, OCCS_BRANCH},
    {0x22, GENERIC | A76, OCCS_MISPREDICT}, /* BR_MIS_PRED_RETIRED */
    {0x23, GENERIC | A76, 0},          /* STALL_FRONTEND: required, though this core never stalls */
    {0x24, GENERIC | A76, 0},          /* STALL_BACKEND */
    {0x3c, GENERIC, 0},                /* STALL */
    {0x40, GENERIC | A76, OCC(LOAD)},  /* L1D_CACHE_RD */
    {0x41, GENERIC | A76, OCCS_STORE}, /* L1D_CACHE_WR */
    {0x42, GENERIC | A76, OCC(LOAD_REFILL)},                  /* L1D_CACHE_REFILL_RD */
    {0x43, GENERIC | A76, OCC(STORE_REFILL)},                 /* L1D_CACHE_REFILL_WR */
    {0x66, GENERIC | A76, OCC(LOAD)},                         /* MEM_ACCESS_RD */
    {0x67, GENERIC | A76, OCCS_STORE},                        /* MEM_ACCESS_WR */
    {0x70, GENERIC | A76, OCC(LOAD)},                         /* LD_SPEC */
    {0x71, GENERIC | A76, OCC(STORE) | OCC(STORE_EXCLUSIVE)}, /* ST_SPEC */
    {0x76, GENERIC | A76, OCCS_BRANCH},                       /* PC_WRITE_SPEC */
    {0x78, GENERIC | A76, OCCS_IMMEDIATE},                    /* BR_IMMED_SPEC */
    {0x79, GENERIC | A76, OCC(RETURN)},                       /* BR_RETURN_SPEC */
    {0x7a, ALL, OCCS_REGISTER_BRANCH},                        /* BR_INDIRECT_SPEC */
    {0x7c, GENERIC | A76, OCC(ISB)},                          /* ISB_SPEC */
    {0x82, GENERIC | A76, OCC(SVC)},                          /* EXC_SVC */
    {0x86, ALL, OCC(IRQ)},                                    /* EXC_IRQ */
    {0x87, ALL, OCC(FIQ)},                                    /* EXC_FIQ */
    {0x88, GENERIC | A76, OCC(SMC)},                          /* EXC_SMC */
    {0x8a, GENERIC | A76, OCC(HVC)},                          /* EXC_HVC */
    {0x8108, GENERIC, (OCCS_IMMEDIATE & OCCS_TAKEN)},         /* BR_IMMED_TAKEN_RETIRED */
    {0x810c, GENERIC, OCC(INDIRECT) | OCC(INDIRECT_CALL)},    /* BR_INDNR_TAKEN_RETIRED */
    {0x8111, GENERIC, OCC(CONDITIONAL_MISPREDICT)},           /* BR_IMMED_MIS_PRED_RETIRED */
    {0x8113, GENERIC, OCC(INDIRECT_MISPREDICT)},              /* BR_IND_MIS_PRED_RETIRED */
    {0x811d, GENERIC, OCCS_REGISTER_BRANCH | OCC(ERET)},      /* BR_IND_RETIRED */
    {EVENT_BRB_FILTRATE, GENERIC, OCC(BRANCH_RECORD)},
};

static uint64_t denied[(UINT16_MAX + 1) / 64];
static uint16_t documented_codes[APPLE_EVENTS];

static bool parse_deny(const char *value)
{
    for (;; value++) {
        uint64_t code;

        if (!model_scan_number(&value, &code) || code > UINT16_MAX)
            return false;
        denied[code / 64] |= BIT64(code % 64);
        if (*value != '+')
            return *value == '\0';
    }
}
MODEL_OPTION(parse_deny, "deny", "aarch64", "event codes up to 0xffff, joined by +",
             "Events that a hypervisor has filtered out; repeatable");

bool events_denied(unsigned selector)
{
    return denied[selector / 64] & BIT64(selector % 64);
}

static unsigned shuffled_codes(void)
{
    return arm_features.types[0].version == PMU_NONE ? APPLE_EVENTS : COMMON_EVENTS;
}

static void keep_in_place(uint16_t code)
{
    for (unsigned i = 0; i < shuffled_codes(); i++) {
        if (documented_codes[i] == code)
            documented_codes[i] = documented_codes[code];
    }
    documented_codes[code] = code;
}

static void shuffle(void)
{
    struct random random = random_stream(model_config.shuffle_seed, 0, "event codes");

    random_permutation(&random, documented_codes, shuffled_codes());
    /* These are part of how the registers work, not things that happen. */
    keep_in_place(EVENT_SW_INCR);
    keep_in_place(EVENT_CHAIN);
}

unsigned events_unshuffle(unsigned selector)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    if (!model_config.shuffle || selector >= shuffled_codes())
        return selector;
    pthread_once(&once, shuffle);
    return documented_codes[selector];
}

static const struct event *find_event(const struct arm_cpu *cpu, unsigned selector)
{
    unsigned code = events_unshuffle(selector);

    /* As under KVM, these two cannot be filtered out. */
    if (events_denied(selector) && code != EVENT_SW_INCR && code != EVENT_CHAIN)
        return NULL;
    for (size_t i = 0; i < COUNT_OF(pmuv3_events); i++) {
        if (pmuv3_events[i].code == code)
            return pmuv3_events[i].cores & cpu->type->events ? &pmuv3_events[i] : NULL;
    }
    return NULL;
}

uint32_t events_pmuv3_occurrences(const struct arm_cpu *cpu, unsigned selector)
{
    const struct event *event =
        find_event(cpu, short_selector.active ? selector % COMMON_EVENTS : selector);

    if (!event || (silent_event.active && event->code == EVENT_LD_RETIRED))
        return 0;
    if (taken_only.active && event->code == EVENT_BR_RETIRED)
        return OCCS_TAKEN;
    return noise_apply_errata(cpu, event->code, event->occurrences);
}

uint64_t events_pmceid(const struct arm_cpu *cpu, unsigned half)
{
    uint64_t implemented = slots_alone.active && half ? BIT64(EVENT_STALL_SLOT_FRONTEND - 32) : 0;

    for (unsigned bit = 0; bit < 32 && !no_pmceid.active; bit++) {
        if (find_event(cpu, half * 32 + bit))
            implemented |= BIT64(bit);
    }
    return implemented;
}
