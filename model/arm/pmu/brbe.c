#include "model/arm/pmu/brbe.h"

#include <string.h>

#include "model/arm/pmu/el2.h"
#include "model/arm/pmu/firmware.h"
#include "model/arm/pmu/noise.h"
#include "model/arm/pmu/pmuv3.h"

#define BRBINF0_EL1 SYSREG(2, 1, 8, 0, 0)
#define BRBCR_EL1 SYSREG(2, 1, 9, 0, 0)
#define BRBFCR_EL1 SYSREG(2, 1, 9, 0, 1)
#define BRBTS_EL1 SYSREG(2, 1, 9, 0, 2)
#define BRBINFINJ_EL1 SYSREG(2, 1, 9, 1, 0)
#define BRBSRCINJ_EL1 SYSREG(2, 1, 9, 1, 1)
#define BRBTGTINJ_EL1 SYSREG(2, 1, 9, 1, 2)
#define BRBIDR0_EL1 SYSREG(2, 1, 9, 2, 0)
#define BRBCR_EL2 SYSREG(2, 4, 9, 0, 0)
#define BRBCR_EL12 SYSREG(2, 5, 9, 0, 0)
#define BRB_IALL SYSREG(1, 1, 7, 2, 4)
#define BRB_INJ SYSREG(1, 1, 7, 2, 5)

#define BRBCR_E0BRE BIT64(0)
#define BRBCR_EXBRE BIT64(1)
#define BRBCR_CC BIT64(3)
#define BRBCR_MPRED BIT64(4)
#define BRBCR_TS BITS64(6, 5)
#define BRBCR_FZP BIT64(8)
#define BRBCR_ERTN BIT64(22)
#define BRBCR_EXCEPTION BIT64(23)
#define BRBCR_ENABLES (BRBCR_E0BRE | BRBCR_EXBRE)
#define BRBCR_OPTIONS (BRBCR_CC | BRBCR_MPRED | BRBCR_TS | BRBCR_FZP | BRBCR_ERTN | BRBCR_EXCEPTION)

#define BRBFCR_PAUSED BIT64(7)
#define BRBFCR_ENI BIT64(16)
#define BRBFCR_DIRECT BIT64(17)
#define BRBFCR_INDIRECT BIT64(18)
#define BRBFCR_RTN BIT64(19)
#define BRBFCR_INDCALL BIT64(20)
#define BRBFCR_DIRCALL BIT64(21)
#define BRBFCR_CONDDIR BIT64(22)
#define BRBFCR_BITS (BRBFCR_PAUSED | BITS64(22, 16) | BITS64(29, 28))

#define BRBINF_TARGET_VALID BIT64(0)
#define BRBINF_SOURCE_VALID BIT64(1)
#define BRBINF_VALID BITS64(1, 0)
#define BRBINF_MPRED BIT64(5)
#define BRBINF_EL_SHIFT 6
#define BRBINF_TYPE_SHIFT 8
#define BRBINF_CC_SHIFT 32
#define BRBINF_CCU BIT64(46)
#define BRBINF_BITS (BRBINF_VALID | BITS64(13, 5) | BITS64(46, 32))

#define BRBIDR0_CC_20_BIT (UINT64_C(5) << 12)
#define BANK_SIZE 32

enum record_type {
    TYPE_DIRECT = 0x00,
    TYPE_INDIRECT = 0x01,
    TYPE_DIRECT_LINK = 0x02,
    TYPE_INDIRECT_LINK = 0x03,
    TYPE_RETURN = 0x05,
    TYPE_ERET = 0x07,
    TYPE_CONDITIONAL = 0x08,
    TYPE_CALL = 0x22,
    TYPE_TRAP = 0x23,
    TYPE_SERROR = 0x24,
    TYPE_INSTRUCTION_DEBUG = 0x26,
    TYPE_DATA_DEBUG = 0x27,
    TYPE_ALIGNMENT = 0x2a,
    TYPE_INSTRUCTION_FAULT = 0x2b,
    TYPE_DATA_FAULT = 0x2c,
    TYPE_IRQ = 0x2e,
    TYPE_FIQ = 0x2f,
};

MODEL_DEFECT(stale, "tfa-brbe-stale", "arm-brbe", "The branch buffer holds records at entry");
MODEL_DEFECT(empty, "brbe-empty", "arm-brbe", "BRBE is advertised and records nothing");
MODEL_DEFECT(faults, "brbe-faults", "arm-brbe", "BRBE is advertised and its registers fault");
MODEL_DEFECT(wrong_source, "brbe-wrong-source", "arm-brbe",
             "A call's record has the return address as its source");
MODEL_DEFECT(wrong_order, "brbe-wrong-order", "arm-brbe", "Records 2 and 3 are swapped");
MODEL_DEFECT(wrong_type, "brbe-wrong-type", "arm-brbe",
             "An indirect call is recorded as an indirect branch");
MODEL_DEFECT(not_taken, "brbe-records-not-taken", "arm-brbe",
             "Branches that are not taken are recorded");
MODEL_DEFECT(bank_ignored, "brbe-bank-ignored", "arm-brbe",
             "BRBFCR_EL1.BANK always selects bank 0");
MODEL_DEFECT(filter_ignored, "brbe-type-filter-ignored", "arm-brbe",
             "Returns are recorded whatever BRBFCR_EL1.RTN holds");
MODEL_DEFECT(eni_ignored, "brbe-invert-ignored", "arm-brbe", "BRBFCR_EL1.EnI does nothing");
MODEL_DEFECT(level_ignored, "brbe-level-filter-ignored", "arm-brbe",
             "Recording at either level of a BRBCR_ELx turns on both");
MODEL_DEFECT(leaks_address, "brbe-leaks-address", "arm-brbe",
             "Exception and ERET records keep the address in a level that is not recorded");
MODEL_DEFECT(no_exceptions, "brbe-no-exception-records", "arm-brbe",
             "Exceptions and ERET leave no record");
MODEL_DEFECT(pause_ignored, "brbe-pause-ignored", "arm-brbe",
             "Recording goes on when software sets BRBFCR_EL1.PAUSED");
MODEL_DEFECT(freeze_ignored, "brbe-freeze-ignored", "arm-brbe",
             "A counter's overflow does not pause recording");
MODEL_DEFECT(iall_ignored, "brbe-invalidate-ignored", "arm-brbe", "BRB IALL does nothing");
MODEL_DEFECT(inj_ignored, "brbe-inject-ignored", "arm-brbe", "BRB INJ does nothing");
MODEL_DEFECT(gap_unmarked, "brbe-gap-unmarked", "arm-brbe",
             "The first record after a pause has a cycle count");
MODEL_DEFECT(zero_cycles, "brbe-cycles-zero", "arm-brbe", "Every known cycle count is 0");

static bool is_paused(const struct brbe_state *brbe)
{
    return (brbe->brbfcr & BRBFCR_PAUSED) && !pause_ignored.active;
}

static uint64_t brbcr_of(const struct brbe_state *brbe, bool el2)
{
    return el2 ? brbe->brbcr_el2 : brbe->brbcr_el1;
}

static bool is_allowed(const struct arm_cpu *cpu, unsigned el, bool in_host)
{
    uint64_t enable = el == 0 ? BRBCR_E0BRE : BRBCR_EXBRE;

    return !is_paused(&cpu->brbe) &&
           (brbcr_of(&cpu->brbe, in_host) & (level_ignored.active ? BRBCR_ENABLES : enable));
}

static bool is_allowed_here(const struct arm_cpu *cpu)
{
    return is_allowed(cpu, cpu->el, cpu->in_host);
}

static bool both_levels_enable(const struct arm_cpu *cpu, uint64_t option)
{
    return cpu->brbe.brbcr_el1 & (cpu->has_el2 ? cpu->brbe.brbcr_el2 : option) & option;
}

static void push(struct brbe_state *brbe, struct branch_record record)
{
    brbe->youngest = (brbe->youngest + MAX_BRANCH_RECORDS - 1) % MAX_BRANCH_RECORDS;
    brbe->records[brbe->youngest] = record;
}

/* An 8-bit mantissa under a 6-bit exponent; all ones when the 20-bit counter has overflowed. */
static uint64_t encode_cycles(uint64_t cycles)
{
    if (cycles >= BIT64(20))
        return low_bits(14);
    if (cycles < BIT64(8))
        return cycles;

    unsigned shift = (unsigned)(63 - __builtin_clzll(cycles)) - 8;

    return (shift + 1) << 8 | (cycles >> shift & 0xff);
}

static uint64_t cycles_now(const struct arm_cpu *cpu)
{
    return cpu->cycles + noise_cycles_for(cpu, cpu->tally.count[OCC_INSTRUCTION]);
}

static void record(struct arm_cpu *cpu, enum record_type type, uint64_t flags, uint64_t source,
                   uint64_t target)
{
    struct brbe_state *brbe = &cpu->brbe;
    bool counts_cycles = both_levels_enable(cpu, BRBCR_CC);
    uint64_t now = cycles_now(cpu);
    uint64_t elapsed = now > brbe->recorded_at && !zero_cycles.active ? now - brbe->recorded_at : 0;
    uint64_t info = flags | (uint64_t)type << BRBINF_TYPE_SHIFT;

    if (empty.active)
        return;
    info |= counts_cycles && brbe->cycles_known ? encode_cycles(elapsed) << BRBINF_CC_SHIFT
                                                : BRBINF_CCU;
    push(brbe, (struct branch_record){info, source, target});
    brbe->cycles_known = counts_cycles;
    brbe->recorded_at = now;
    cpu->tally.count[OCC_BRANCH_RECORD]++;
}

void brbe_branch(struct arm_cpu *cpu, enum occurrence branch, uint64_t source, uint64_t target,
                 bool mispredicted)
{
    static const struct {
        enum record_type type;
        uint64_t filter;
    } kinds[] = {
        [OCC_DIRECT] = {TYPE_DIRECT, BRBFCR_DIRECT},
        [OCC_INDIRECT] = {TYPE_INDIRECT, BRBFCR_INDIRECT},
        [OCC_DIRECT_CALL] = {TYPE_DIRECT_LINK, BRBFCR_DIRCALL},
        [OCC_INDIRECT_CALL] = {TYPE_INDIRECT_LINK, BRBFCR_INDCALL},
        [OCC_RETURN] = {TYPE_RETURN, BRBFCR_RTN},
        [OCC_CONDITIONAL_TAKEN] = {TYPE_CONDITIONAL, BRBFCR_CONDDIR},
        [OCC_CONDITIONAL_SKIPPED] = {TYPE_CONDITIONAL, BRBFCR_CONDDIR},
    };
    enum record_type type = kinds[branch].type;
    bool inverted = (cpu->brbe.brbfcr & BRBFCR_ENI) && !eni_ignored.active;
    bool selected = (bool)(cpu->brbe.brbfcr & kinds[branch].filter) != inverted ||
                    (filter_ignored.active && type == TYPE_RETURN);
    uint64_t flags = BRBINF_VALID | cpu->el << BRBINF_EL_SHIFT;

    if (!selected || !is_allowed_here(cpu) ||
        (branch == OCC_CONDITIONAL_SKIPPED && !not_taken.active))
        return;
    if (mispredicted && both_levels_enable(cpu, BRBCR_MPRED))
        flags |= BRBINF_MPRED;
    if (wrong_source.active && (type == TYPE_DIRECT_LINK || type == TYPE_INDIRECT_LINK))
        source += INSTRUCTION_SIZE;
    if (wrong_type.active && type == TYPE_INDIRECT_LINK)
        type = TYPE_INDIRECT;
    record(cpu, type, flags, source, target);
}

/* A record that crosses levels keeps only the half whose level is recorded. */
static void record_crossing(struct arm_cpu *cpu, enum record_type type, uint64_t source,
                            uint64_t target, unsigned target_el)
{
    bool target_in_host =
        target_el == 2 || (target_el == 0 && (cpu_read(REG_HCR_EL2) & HCR_EL2_TGE));
    bool has_source = is_allowed_here(cpu);
    bool has_target = is_allowed(cpu, target_el, target_in_host);

    if ((!has_source && !has_target) || no_exceptions.active)
        return;
    if (leaks_address.active)
        has_source = has_target = true;
    record(cpu, type,
           (has_source ? BRBINF_SOURCE_VALID : 0) |
               (has_target ? BRBINF_TARGET_VALID | target_el << BRBINF_EL_SHIFT : 0),
           has_source ? source : 0, has_target ? target : 0);
}

static enum record_type exception_type(const struct exception *exception)
{
    if (exception->kind == OCC_IRQ || exception->kind == OCC_FIQ)
        return exception->kind == OCC_IRQ ? TYPE_IRQ : TYPE_FIQ;
    switch (exception_class(exception->syndrome)) {
    case EC_SVC:
    case EC_HVC:
        return TYPE_CALL;
    case EC_BRANCH_TARGET:
    case EC_INSTRUCTION_ABORT ... EC_INSTRUCTION_ABORT + 1:
        return TYPE_INSTRUCTION_FAULT;
    case EC_POINTER_AUTHENTICATION:
    case EC_DATA_ABORT ... EC_DATA_ABORT + 1:
        return TYPE_DATA_FAULT;
    case EC_PC_ALIGNMENT:
    case EC_SP_ALIGNMENT:
        return TYPE_ALIGNMENT;
    case EC_SERROR:
        return TYPE_SERROR;
    case EC_BREAKPOINT ... EC_SOFTWARE_STEP + 1:
    case EC_BRK:
        return TYPE_INSTRUCTION_DEBUG;
    case EC_WATCHPOINT ... EC_WATCHPOINT + 1:
        return TYPE_DATA_DEBUG;
    default:
        return TYPE_TRAP;
    }
}

void brbe_exception(struct arm_cpu *cpu, const struct exception *exception)
{
    if (brbcr_of(&cpu->brbe, exception->target_el == 2) & BRBCR_EXCEPTION)
        record_crossing(cpu, exception_type(exception), exception->return_address,
                        exception->vector, exception->target_el);
}

void brbe_exception_return(struct arm_cpu *cpu, uint64_t source, uint64_t target,
                           unsigned target_el)
{
    if (brbcr_of(&cpu->brbe, cpu->el == 2) & BRBCR_ERTN)
        record_crossing(cpu, TYPE_ERET, source, target, target_el);
}

static bool should_freeze(const struct arm_cpu *cpu)
{
    uint64_t reserved = el2_reserved_counters(cpu);
    uint64_t watched = (cpu->brbe.brbcr_el1 & BRBCR_FZP ? ~reserved : 0) |
                       (cpu->brbe.brbcr_el2 & BRBCR_FZP ? reserved : 0);

    return is_allowed_here(cpu) && (pmuv3_freezing_flags(cpu) & watched) && !freeze_ignored.active;
}

void brbe_refresh(struct arm_cpu *cpu)
{
    struct brbe_state *brbe = &cpu->brbe;

    if (should_freeze(cpu)) {
        brbe->brbfcr |= BRBFCR_PAUSED;
        brbe->brbts = cycles_now(cpu);
    }
    if ((!is_allowed_here(cpu) && !gap_unmarked.active) || !both_levels_enable(cpu, BRBCR_CC))
        brbe->cycles_known = false;
    cpu->attention &= ~(unsigned)ATTEND_RECORDING;
    if (is_allowed_here(cpu) || (leaks_address.active && !is_paused(brbe)))
        cpu->attention |= ATTEND_RECORDING;
}

void brbe_reset(struct arm_cpu *cpu)
{
    struct brbe_state *brbe = &cpu->brbe;

    brbe->brbcr_el1 = noise_unknown(cpu) & BRBCR_OPTIONS;
    brbe->brbcr_el2 = cpu->has_el2 ? noise_unknown(cpu) & BRBCR_OPTIONS : 0;
    brbe->brbfcr = noise_unknown(cpu) & BRBFCR_BITS;
    brbe->brbts = noise_unknown(cpu);
    for (uint64_t i = 0; i < MAX_BRANCH_RECORDS; i++) {
        uint64_t address =
            stale.active ? 0x0e001000 + i * 0x40 : noise_unknown(cpu) & BITS64(47, 2);

        if (address)
            push(brbe, (struct branch_record){BRBINF_VALID | BRBINF_CCU, address, address + 0x20});
    }
}

static bool is_record_register(unsigned name)
{
    return name >= BRBINF0_EL1 && name < BRBCR_EL1 && (name & 3) != 3;
}

static bool is_brbcr(unsigned name)
{
    return name == BRBCR_EL1 || name == BRBCR_EL2 || name == BRBCR_EL12;
}

static bool is_brbe_register(unsigned name)
{
    return is_record_register(name) || is_brbcr(name) || name == BRBFCR_EL1 || name == BRBTS_EL1 ||
           (name >= BRBINFINJ_EL1 && name <= BRBTGTINJ_EL1) || name == BRBIDR0_EL1 ||
           name == BRB_IALL || name == BRB_INJ;
}

static enum verdict check_access(struct arm_cpu *cpu, const struct access *access)
{
    unsigned name = access->name;
    bool wrong_direction = access->is_read ? name == BRB_IALL || name == BRB_INJ
                                           : is_record_register(name) || name == BRBIDR0_EL1;

    if (!arm_features.brbe_records || faults.active || wrong_direction ||
        cpu->el < (name == BRBCR_EL2 ? 2U : 1U) ||
        (name == BRBCR_EL12 && !cpu_redirects_el1_names(cpu)))
        return ACCESS_UNDEFINED;
    return firmware_check_brbe();
}

static uint64_t read_record(const struct brbe_state *brbe, unsigned name)
{
    uint64_t bank = bank_ignored.active ? 0 : bit_field(brbe->brbfcr, 29, 28);
    uint64_t index = bank * BANK_SIZE + SYSREG_CRM(name) + (name & 4 ? 16 : 0);

    if (wrong_order.active && index / 2 == 1)
        index ^= 1;
    if (index >= arm_features.brbe_records)
        return 0;

    const struct branch_record *entry =
        &brbe->records[(brbe->youngest + index) % MAX_BRANCH_RECORDS];
    const uint64_t fields[] = {entry->info, entry->source, entry->target, 0};

    return fields[name & 3];
}

/* For the registers that hold what is written to them. */
static uint64_t *storage_of(struct arm_cpu *cpu, unsigned name, uint64_t *writable)
{
    struct brbe_state *brbe = &cpu->brbe;

    *writable = UINT64_MAX;
    switch (name) {
    case BRBFCR_EL1:
        *writable = BRBFCR_BITS;
        return &brbe->brbfcr;
    case BRBTS_EL1:
        return &brbe->brbts;
    case BRBINFINJ_EL1:
        *writable = BRBINF_BITS;
        return &brbe->injected.info;
    case BRBSRCINJ_EL1:
        return &brbe->injected.source;
    case BRBTGTINJ_EL1:
        return &brbe->injected.target;
    default:
        *writable = BRBCR_ENABLES | BRBCR_OPTIONS;
        return name == BRBCR_EL2 || (name == BRBCR_EL1 && cpu_redirects_el1_names(cpu))
                   ? &brbe->brbcr_el2
                   : &brbe->brbcr_el1;
    }
}

static uint64_t read_register(struct arm_cpu *cpu, unsigned name)
{
    uint64_t writable;

    if (is_record_register(name))
        return read_record(&cpu->brbe, name);
    if (name == BRBIDR0_EL1)
        return BRBIDR0_CC_20_BIT | arm_features.brbe_records;
    return *storage_of(cpu, name, &writable);
}

static void inject(struct arm_cpu *cpu)
{
    struct branch_record *injected = &cpu->brbe.injected;

    if (!(injected->info & BRBINF_SOURCE_VALID))
        injected->source = 0;
    if (!(injected->info & BRBINF_TARGET_VALID))
        injected->target = 0;
    if ((injected->info & BRBINF_VALID) && !inj_ignored.active)
        push(&cpu->brbe, *injected);
    injected->info = noise_unknown(cpu) & BRBINF_BITS;
    injected->source = noise_unknown(cpu);
    injected->target = noise_unknown(cpu);
}

static void write_register(struct arm_cpu *cpu, const struct access *access)
{
    if (access->name == BRB_INJ) {
        inject(cpu);
    } else if (access->name != BRB_IALL) {
        uint64_t writable;
        uint64_t *storage = storage_of(cpu, access->name, &writable);

        *storage = access->value & writable;
    } else if (!iall_ignored.active) {
        memset(cpu->brbe.records, 0, sizeof(cpu->brbe.records));
    }
}

static bool enables_nothing(const struct arm_cpu *cpu, const struct access *access)
{
    (void)cpu;
    return !is_brbcr(access->name) || !(access->value & BRBCR_ENABLES);
}

const struct register_group brbe_registers = {
    .owns = is_brbe_register,
    .check = check_access,
    .read = read_register,
    .write = write_register,
    .is_inert = enables_nothing,
};
