#include "pmu/errata/table.h"

#define EXTRA_RETIRED (SYMPTOM_EXTRA_INSTRUCTIONS | SYMPTOM_EXTRA_BRANCHES)
#define EXTRA_AT_EXITS (SYMPTOM_EXTRA_INSTRUCTIONS_AT_EXITS | SYMPTOM_EXTRA_BRANCHES_AT_EXITS)

#define MODELS(...) .models = ((const uint16_t[]){__VA_ARGS__, 0})
#define MODEL_RANGE(first, last) .first_model = (first), .models_below = (last) + 1
#define ALL_MODELS MODEL_RANGE(0, UINT16_MAX)

/*
 * No vendor gives the size of an overcount, so these bounds are ours. One that needs rare
 * conditions leaves next to nothing in the least of many short runs.
 */
#define NOW_AND_THEN .size = {.fixed = 2, .sporadic_per_million = 1000}
#define PER_EXIT(events) .size = {.per_exit = (events)}
#define PER_MILLION(events) .size = {.fixed = 2, .per_million = (events)}

const struct erratum errata[] = {
    {"Intel AAK100, AAP53, BD53: a new event needs dummy events ahead of it", SYMPTOM_STALE_EVENT,
     MAKER_INTEL, 6, MODELS(0x1a, 0x1e, 0x1f, 0x2e, 0x25, 0x2c, 0x2f)},
    {"Intel AAK155, AAP115, AAT100, BC86, BA97: a VM exit loads the global control wrongly",
     SYMPTOM_VMX_LOSES_GLOBAL_CONTROL, MAKER_INTEL, 6, MODELS(0x1a, 0x1e, 0x25, 0x2c, 0x2e)},
    {"Intel W146: CPUID counts as a branch", SYMPTOM_EXTRA_BRANCHES_AT_EXITS, MAKER_INTEL, 6,
     MODELS(0x0e, 0x0f, 0x16), PER_EXIT(1)},
    {"Intel Core 2 and early Atom: CPUID can leave out fixed counters", SYMPTOM_UNLISTED_COUNTERS,
     MAKER_INTEL, 6, MODELS(0x0f, 0x16, 0x17, 0x1d, 0x1c, 0x26, 0x27, 0x35, 0x36)},
    {"Intel hybrid parts: CPUID can list only the counters that all cores share",
     SYMPTOM_UNLISTED_COUNTERS, MAKER_INTEL, 6, MODELS(0x8a, 0x97, 0x9a, 0xb7, 0xba, 0xbf)},
    {"Intel Skylake: a transaction can overwrite IA32_PMC3", SYMPTOM_TSX_TAKES_COUNTER_3,
     MAKER_INTEL, 6, MODELS(0x4e, 0x5e, 0x55, 0x8e, 0x9e)},
    {"Intel SRF7: Atom cores overcount at far transfers and VM exits", EXTRA_AT_EXITS, MAKER_INTEL,
     6,
     MODELS(0x37, 0x4a, 0x4c, 0x4d, 0x5a, 0x5c, 0x5f, 0x75, 0x7a, 0x86, 0x96, 0x9c, 0xaf, 0xb6,
            0xbe, 0x8a, 0x97, 0x9a, 0xb7, 0xba, 0xbf, 0xaa, 0xac, 0xb5),
     .condition = ON_ATOM_CORES, PER_EXIT(2)},
    {"Intel Clearwater Forest: instructions overcount at far transfers and VM exits",
     SYMPTOM_EXTRA_INSTRUCTIONS_AT_EXITS, MAKER_INTEL, 6, MODELS(0xdd), PER_EXIT(2)},
    {"Intel Nehalem and Westmere: MSR_LBR_SELECT drops calls and returns along with jumps",
     SYMPTOM_LBR_FILTER_DROPS_CALLS, MAKER_INTEL, 6,
     MODELS(0x1a, 0x1e, 0x1f, 0x2e, 0x25, 0x2c, 0x2f)},
    {"Intel AJ67, AJ68, AJ69: PEBS ignores the ring filter, and its interrupt is late or unflagged",
     SYMPTOM_PEBS_IGNORES_RING | SYMPTOM_PEBS_LATE_THRESHOLD, MAKER_INTEL, 6, MODELS(0x0f, 0x16)},
    {"Intel: an overflow may show only with the event after it", SYMPTOM_LATE_FLAG, MAKER_INTEL,
     ANY_FAMILY, ALL_MODELS},

    {"AMD 420: IBS can raise an interrupt that cannot be cleared, unless its period is cleared "
     "first",
     SYMPTOM_IBS_INTERRUPT_STICKS, MAKER_AMD, 0x10, ALL_MODELS},
    {"AMD 1197: an IBS fetch sample can have an address of 0", SYMPTOM_IBS_FETCH_WITHOUT_ADDRESS,
     MAKER_AMD, 0x19, MODEL_RANGE(0, 0x0f)},
    {"AMD 990, 1291: retire events may overcount", EXTRA_RETIRED, MAKER_AMD, 0x17, ALL_MODELS,
     NOW_AND_THEN},
    {"AMD 1023: an interrupt may be lost while several counters run", SYMPTOM_LOST_SHARED_INTERRUPT,
     MAKER_AMD, 0x17, MODEL_RANGE(0, 0x0f)},
    {"Hygon, as the Zen 1 that it derives from: retire events may overcount, and an interrupt may "
     "be lost while several counters run",
     EXTRA_RETIRED | SYMPTOM_LOST_SHARED_INTERRUPT, MAKER_AMD, 0x18, ALL_MODELS, NOW_AND_THEN},
    {"AMD 1292: retire events may overcount, except on PERF_CTL2 with bit 43",
     EXTRA_RETIRED | SYMPTOM_ONLY_COUNTER_2_EXACT, MAKER_AMD, 0x19, MODEL_RANGE(0, 0x0f),
     NOW_AND_THEN},
    {"AMD Zen 3 clients, as erratum 1292 of the same core: retire events may overcount",
     EXTRA_RETIRED, MAKER_AMD, 0x19, MODEL_RANGE(0x20, 0x5f), NOW_AND_THEN},
    {"AMD Genoa with old microcode: PerfCntrGlobalStatus reads with reserved bits set",
     SYMPTOM_RESERVED_STATUS_BITS, MAKER_AMD, 0x19, MODELS(0x11), .stepping = 1,
     .fixed_in_microcode = 0x0a10113e},
    {"AMD: VMRUN counts as a branch of the guest", EXTRA_AT_EXITS, MAKER_AMD, ANY_FAMILY,
     ALL_MODELS, .condition = IN_A_GUEST, PER_EXIT(1)},
    {"AMD: an NMI may come after its overflow was served, and an overflow may show late",
     SYMPTOM_LATE_NMI | SYMPTOM_LATE_FLAG, MAKER_AMD, ANY_FAMILY, ALL_MODELS},

    /* One for each immediate branch, and five in seven instructions of a workload are those. */
    {"Cortex-A53 855827: INST_RETIRED overcounts; exceptions obey the destination's filter",
     SYMPTOM_EXTRA_INSTRUCTIONS | SYMPTOM_EXCEPTION_FILTER, MAKER_ARM, 0, MODELS(0xd03),
     PER_MILLION(715000)},
    {"Cortex-A55, A75 and Neoverse E1: BR_RETIRED includes internal barriers",
     SYMPTOM_EXTRA_BRANCHES, MAKER_ARM, 0, MODELS(0xd05, 0xd0a, 0xd4a), PER_MILLION(10000)},
    {"Cortex-A520: BR_RETIRED is sometimes high", SYMPTOM_EXTRA_BRANCHES, MAKER_ARM, 0,
     MODELS(0xd80, 0xd88), PER_MILLION(10000)},
    {"Apple: the PMUv3 that a hypervisor shows may list no events", SYMPTOM_NO_EVENT_LIST,
     MAKER_APPLE, 0, ALL_MODELS},
};

const uint32_t errata_count = ARRAY_SIZE(errata);

_Static_assert(ARRAY_SIZE(errata) <= 64, "a PMU has one bit for each");
