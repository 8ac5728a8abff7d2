/*
 * EL2's fine-grained traps reset to UNKNOWN values, and FEAT_FGT2's trap while they are 0. Left
 * alone, they would take accesses from EL1 and EL0 that the cases expect to succeed.
 */
#include "arch/aarch64/state.h"

#define HFGRTR_EL2 S3_4_C1_C1_4
#define HFGWTR_EL2 S3_4_C1_C1_5
#define HFGITR_EL2 S3_4_C1_C1_6
#define HDFGRTR2_EL2 S3_4_C3_C1_0
#define HDFGWTR2_EL2 S3_4_C3_C1_1

#define HDFGXTR_NBRBIDR BIT(59) /* for reads only */
#define HDFGXTR_NBRBCTL BIT(60)
#define HDFGXTR_NBRBDATA BIT(61)
#define HFGITR_NBRBINJ BIT(55)
#define HFGITR_NBRBIALL BIT(56)
#define HDFGXTR2_NPMICNTR BIT(2)
#define HDFGXTR2_NPMICFILTR BIT(3)
#define HDFGXTR2_NPMUACR BIT(4)
#define HDFGWTR2_NPMZR BIT(21)

#define FGT2 2
#define PMUVER_V3P9 9
#define PMUVER_IMPLEMENTATION_DEFINED 15

static uint32_t fgt_version(void)
{
    return cpu_level() == LEVEL_HYP ? field(sysreg_read(ID_AA64MMFR0_EL1), 59, 56) : 0;
}

#define EXCHANGE(name, member)                                                                     \
    do {                                                                                           \
        uint64_t before = sysreg_read(name);                                                       \
        sysreg_write(name, traps->member);                                                         \
        traps->member = before;                                                                    \
    } while (0)

void fine_grained_traps_exchange(struct fine_grained_traps *traps)
{
    if (!fgt_version())
        return;
    EXCHANGE(HFGRTR_EL2, reads);
    EXCHANGE(HFGWTR_EL2, writes);
    EXCHANGE(HFGITR_EL2, instructions);
    EXCHANGE(HDFGRTR_EL2, debug_reads);
    EXCHANGE(HDFGWTR_EL2, debug_writes);
    if (fgt_version() < FGT2)
        return;
    EXCHANGE(HDFGRTR2_EL2, debug_reads_2);
    EXCHANGE(HDFGWTR2_EL2, debug_writes_2);
}

/* The same bits as in Linux's el2_setup.h, for the features that the image uses. */
struct fine_grained_traps fine_grained_traps_none(void)
{
    uint64_t features = sysreg_read(ID_AA64DFR0_EL1);
    uint32_t version = field(features, 11, 8);
    struct fine_grained_traps traps = {0};

    if (field(features, 55, 52)) {
        traps.debug_writes = HDFGXTR_NBRBCTL | HDFGXTR_NBRBDATA;
        traps.debug_reads = traps.debug_writes | HDFGXTR_NBRBIDR;
        traps.instructions = HFGITR_NBRBINJ | HFGITR_NBRBIALL;
    }
    if (version >= PMUVER_V3P9 && version != PMUVER_IMPLEMENTATION_DEFINED) {
        traps.debug_reads_2 = HDFGXTR2_NPMICNTR | HDFGXTR2_NPMICFILTR | HDFGXTR2_NPMUACR;
        traps.debug_writes_2 = traps.debug_reads_2 | HDFGWTR2_NPMZR;
    }
    return traps;
}
