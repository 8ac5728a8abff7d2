/* The errata and quirks that pmutest knows. pmutool prints the same table for the manual. */
#pragma once

#include "lib/bits.h"

#define ANY_FAMILY UINT32_MAX

enum symptom {
    SYMPTOM_EXTRA_INSTRUCTIONS = 1 << 0,
    SYMPTOM_EXTRA_BRANCHES = 1 << 1,
    SYMPTOM_EXTRA_INSTRUCTIONS_AT_EXITS = 1 << 2,
    SYMPTOM_EXTRA_BRANCHES_AT_EXITS = 1 << 3,
    SYMPTOM_STALE_EVENT = 1 << 4,
    SYMPTOM_ONLY_COUNTER_2_EXACT = 1 << 5,
    SYMPTOM_TSX_TAKES_COUNTER_3 = 1 << 6,
    SYMPTOM_LATE_FLAG = 1 << 7,
    SYMPTOM_LATE_NMI = 1 << 8,
    SYMPTOM_LOST_SHARED_INTERRUPT = 1 << 9,
    SYMPTOM_UNLISTED_COUNTERS = 1 << 10,
    SYMPTOM_EXCEPTION_FILTER = 1 << 11,
    SYMPTOM_NO_EVENT_LIST = 1 << 12,
    SYMPTOM_LBR_FILTER_DROPS_CALLS = 1 << 13,
    SYMPTOM_PEBS_IGNORES_RING = 1 << 14,
    SYMPTOM_PEBS_LATE_THRESHOLD = 1 << 15,
    SYMPTOM_VMX_LOSES_GLOBAL_CONTROL = 1 << 16,
    SYMPTOM_RESERVED_STATUS_BITS = 1 << 17,
    SYMPTOM_IBS_INTERRUPT_STICKS = 1 << 18,
    SYMPTOM_IBS_FETCH_WITHOUT_ADDRESS = 1 << 19,
};

/* An Arm core's maker is its MIDR_EL1.Implementer. */
enum maker {
    MAKER_ARM = 0x41,
    MAKER_APPLE = 0x61,
    MAKER_INTEL = 0x100,
    MAKER_AMD,
};

enum erratum_condition {
    ALWAYS,
    IN_A_GUEST,
    ON_ATOM_CORES,
};

struct erratum {
    const char *text;
    uint32_t symptoms, maker, family;
    uint32_t first_model, models_below;
    const uint16_t *models;
    enum erratum_condition condition;
    uint32_t stepping, fixed_in_microcode; /* the first matters only with the second */
    struct overcount_size {
        uint32_t fixed, per_million, sporadic_per_million, per_exit;
    } size;
};

extern const struct erratum errata[];
extern const uint32_t errata_count;
