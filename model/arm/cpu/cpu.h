/* The model's state for one CPU, and its view of that CPU's own registers. */
#pragma once

#include "model/arm/cpu/features.h"
#include "model/arm/cpu/tally.h"
#include "model/core/bits.h"
#include "model/core/random.h"
#include "model/core/slowness.h"

/* Counters are numbered by their bit in PMOVSSET_EL0. */
#define CYCLE_COUNTER 31
#define INSTRUCTION_COUNTER 32
#define MAX_COUNTERS 33
#define MAX_BRANCH_RECORDS 64
#define INSTRUCTION_SIZE 4
#define PAGE_OFFSET_MASK UINT64_C(0xfff)
#define XZR 31

#define PSTATE_F BIT64(6)
#define PSTATE_D BIT64(9)
#define PSTATE_SS BIT64(21)
#define HCR_EL2_VM BIT64(0)
#define HCR_EL2_FMO BIT64(3)
#define HCR_EL2_TID3 BIT64(18)
#define HCR_EL2_TGE BIT64(27)
#define HCR_EL2_E2H BIT64(34)
#define MDCR_EL2_TDE BIT64(8)
#define MDCR_EL2_TDCC BIT64(27)

#define for_each_bit(n, mask)                                                                      \
    for (uint64_t n##_left = (mask), n;                                                            \
         n##_left && ((n) = (uint64_t)__builtin_ctzll(n##_left), 1); n##_left &= n##_left - 1)

/* Reasons for the next block to take the slow path. */
enum attention {
    ATTEND_RAISING = 1 << 0,   /* QEMU is on its way into an exception that the model asked for */
    ATTEND_VECTOR = 1 << 1,    /* it has entered the wrong vector for a FIQ */
    ATTEND_BORROWED = 1 << 2,  /* a general register must get its value back */
    ATTEND_RECORDING = 1 << 3, /* BRBE needs whole addresses */
    ATTEND_CUT_SHORT = 1 << 4, /* QEMU left the last block after a device access */
    ATTEND_GIC = 1 << 5,       /* software may have cleared the GIC's pending bit */
    ATTEND_FIQ = 1 << 6,       /* a FIQ waits to be unmasked */
    ATTEND_LEVEL = 1 << 7,     /* the Exception level is not known */
    ATTEND_PROFILING = 1 << 8, /* SPE needs whole addresses */
};

enum cpu_register {
    REG_X0,
    REG_PC = 31,
    REG_PSTATE,
    REG_HCR_EL2,
    REG_MDCR_EL2,
    REG_MDSCR_EL1,
    REG_OSLSR_EL1,
    REG_ESR_EL1,
    REG_ESR_EL2,
    REG_SPSR_EL1,
    REG_SPSR_EL2,
    REG_ID_AA64DFR0_EL1,
    REG_ID_AA64DFR1_EL1,
    REG_ID_AA64MMFR0_EL1,
    REG_COUNT,
};

struct counter {
    uint64_t value;
    uint64_t width_mask;
    uint64_t wrap_mask; /* a carry out of these bits is an overflow */
    uint32_t occurrences;
    uint16_t event;
    bool divided; /* counts once in 64 */
    unsigned undivided;
    struct threshold {
        uint64_t in_cycle; /* events so far in this cycle */
        bool held;         /* the condition, in the last one */
    } threshold;
    uint64_t unsynchronised; /* what it has counted since the last barrier */
};

/* Overflow flags that the interrupt or the freeze logic has yet to see. */
struct in_transit {
    uint64_t flags;
    uint64_t due; /* in retired instructions */
};

struct interrupt_state {
    struct in_transit late;
    uint64_t lost;
    bool asserted;
    bool needs_exit; /* QEMU must leave the block to notice it */
    bool unlogged;
    unsigned counter;
    uint64_t overflowed_at;
    uint64_t fall_due; /* while the line is on its way down, or 0 */
    struct late_sgi {
        uint64_t due; /* or 0 */
        unsigned cpu, intid;
    } sent;
    struct random skids;
    struct random losses;
};

/* What an Exception level's ELR and ESR must read as, where QEMU holds something else. */
struct forged_entry {
    bool has_elr, has_esr;
    uint64_t real_elr, elr, esr;
};

struct exception_state {
    uint64_t pc, syndrome;
    bool is_fiq;
    unsigned decoy_class; /* ESR_ELx.EC of the exception that QEMU will really take */
    bool patched;
    uint64_t patch_address;
    uint32_t patched_instruction;
    uint64_t vector;
    unsigned borrowed;
    uint64_t borrowed_value;
    struct forged_entry forged[3];
};

enum fgt_register {
    FGT_HDFGRTR,
    FGT_HDFGWTR,
    FGT_HFGITR,
    FGT_HDFGRTR2,
    FGT_HDFGWTR2,
    FGT_OTHERS, /* the rest of FEAT_FGT2's, which trap nothing that is modelled */
    FGT_REGISTERS,
};

struct pmuv3_state {
    uint64_t pmcr, pmcnten, pminten, pmovs, pmselr, pmuserenr, pmuacr, mdcr_el2;
    uint64_t filter[MAX_COUNTERS]; /* PMEVTYPER<n>_EL0, PMCCFILTR_EL0 and PMICFILTR_EL0 */
    struct in_transit freeze;
    uint64_t fine_grained_traps[FGT_REGISTERS];
};

struct branch_record {
    uint64_t info, source, target;
};

struct brbe_state {
    uint64_t brbcr_el1, brbcr_el2, brbfcr, brbts;
    struct branch_record injected;
    struct branch_record records[MAX_BRANCH_RECORDS];
    unsigned youngest;
    bool cycles_known;
    uint64_t recorded_at;
};

struct spe_state {
    uint64_t pmscr_el1, pmscr_el2, pmsicr, pmsirr, pmsfcr, pmsevfr, pmsnevfr, pmslatfr;
    uint64_t pmblimitr, pmbptr, pmbsr;
    uint64_t counted_to; /* in retired instructions */
    struct operation {
        uint64_t pc, data_address;
        enum occurrence exit; /* OCC_NO_BRANCH, unless it ended a block */
        uint64_t target;
        bool mispredicted;
    } last; /* to retire */
    struct {
        uint64_t address;
        size_t size;
        uint8_t bytes[4096];
    } held;            /* records that have yet to reach memory */
    uint64_t line_due; /* while the line is on its way up or down, or 0 */
    bool asserted;
    struct random random;
};

struct apple_state {
    uint64_t pmcr0, host_pmcr1, guest_pmcr1, pmcr2_to_4[3], pmesr[2];
};

struct noise_state {
    struct random random;
    uint64_t next_exit; /* in retired instructions */
    uint64_t cycle_rate, cycle_fraction, branches;
    struct random delays;
    uint64_t barrier_at, write_due; /* in retired instructions */
    struct in_transit flags;
};

struct microarchitecture {
    uint8_t direction[1024];
    uint16_t target[1024];
    uint32_t l1_tags[512];
    uint32_t l2_tags[4096];
};

struct block {
    uint16_t offset;
    uint16_t count;
    uint16_t next_offset; /* of the instruction after the last */
    uint8_t exit;         /* from decode_branch() */
    bool hides_direction;
    uint64_t packed_before[]; /* for each instruction, and for the end */
};

extern const struct block no_block;

struct arm_cpu {
    const struct block *block;
    unsigned cursor; /* instructions of the block already in the tally */
    unsigned attention;
    uint32_t budget; /* instructions that the tally may hold before something is due */
    uint32_t wanted; /* occurrences that a running counter counts */
    struct tally tally;
    uint64_t page; /* of the block; kept only while recording branches */
    bool condition_held;

    unsigned index;
    unsigned type_index;
    const struct arm_core_type *type;
    bool has_el2;
    unsigned el;
    bool in_host; /* at EL2, or at EL0 with HCR_EL2.TGE set */
    uint64_t retired, cycles;
    uint64_t running;
    uint64_t thresholded; /* counters whose event type has a condition */
    struct counter counters[MAX_COUNTERS];

    struct interrupt_state interrupt;
    struct exception_state exception;
    struct pmuv3_state pmuv3;
    struct brbe_state brbe;
    struct spe_state spe;
    struct apple_state apple;
    struct noise_state noise;
    struct microarchitecture micro;
} __attribute__((aligned(64)));

/* What differs between PMUv3 and Apple's PMU. */
struct arm_pmu {
    void (*reset)(struct arm_cpu *cpu);
    /* Decides which counters run, and drives the interrupt. */
    void (*refresh)(struct arm_cpu *cpu);
    void (*overflow)(struct arm_cpu *cpu, unsigned counter);
    bool uses_fiq;
};

extern struct arm_cpu *arm_cpus;
extern unsigned arm_cpu_count;

/* Each of these runs on the thread of the CPU concerned. */
void cpu_find_registers(void);
bool cpu_has_el2(void);
uint64_t cpu_read(enum cpu_register name);
void cpu_write(enum cpu_register name, uint64_t value);
unsigned cpu_current_el(void);
void cpu_set_el(struct arm_cpu *cpu, unsigned el);
/* At EL2 with HCR_EL2.E2H set, where _EL1 names reach _EL2 registers. */
bool cpu_redirects_el1_names(const struct arm_cpu *cpu);
bool cpu_is_stepping(void);
/* Abandons the current block. */
_Noreturn void cpu_jump(struct arm_cpu *cpu, uint64_t pc);

unsigned cpu_type_index(unsigned index);
