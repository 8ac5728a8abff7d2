/* Control Transfer Records (Ssctr), version 1.0. Logical entry 0 is the newest. */
#include "arch/fault.h"
#include "arch/riscv64/registers.h"
#include "pmu/recorder.h"

#define CSR_SCTRCTL 0x14e
#define CSR_SCTRSTATUS 0x14f
#define CSR_SCTRDEPTH 0x15f
#define SCTRCLR ".insn i SYSTEM, 0, zero, zero, 0x104"

/* sireg, sireg2 and sireg3 show the entry that siselect names. */
#define CSR_SISELECT 0x150
#define CSR_CTRSOURCE 0x151
#define CSR_CTRTARGET 0x152
#define CSR_CTRDATA 0x153
#define SISELECT_ENTRY(age) (0x200 + (age))

#define SCTRCTL_U BIT(0)
#define SCTRCTL_S BIT(1)
#define SCTRCTL_RASEMU BIT(7)
#define SCTRCTL_LCOFIFRZ BIT(12)
#define SCTRCTL_INHIBIT(type) BIT(32 + (type))
#define SCTRCTL_MODES (SCTRCTL_U | SCTRCTL_S)

#define SCTRSTATUS_FROZEN BIT(31)

#define SCTRDEPTH_DEPTH(value) field(value, 2, 0)
#define DEPTH_CODES 5
#define LEAST_DEPTH 16U

#define CTRSOURCE_V BIT(0)
#define CTRTARGET_MISP BIT(0)
#define CTRDATA_TYPE(data) field(data, 3, 0)
#define CTRDATA_CCV BIT(15)
#define CTRDATA_CCM(data) field(data, 27, 16)
#define CTRDATA_CCE(data) field(data, 31, 28)

/* An entry need hold only valid addresses, and Sv39 has the fewest. */
#define SV39_HIGH_HALF UINT64_C(0xffffffc000000000)

enum {
    SAVED_SCTRCTL,
    SAVED_SCTRSTATUS,
    SAVED_SCTRDEPTH,
    SAVED_SISELECT
};

/* By ctrdata.TYPE. 4 is a branch that was not taken, which we never ask for. */
static const uint32_t branch_types[16] = {
    [1] = BRANCH_BIT(BRANCH_EXCEPTION),
    [2] = BRANCH_BIT(BRANCH_EXCEPTION), /* an interrupt */
    [3] = BRANCH_BIT(BRANCH_EXCEPTION_RETURN),
    [5] = BRANCH_BIT(BRANCH_CONDITIONAL),
    [8] = BRANCH_BIT(BRANCH_INDIRECT_CALL),
    [9] = BRANCH_BIT(BRANCH_CALL),
    [10] = BRANCH_BIT(BRANCH_INDIRECT_JUMP),
    [11] = BRANCH_BIT(BRANCH_JUMP),
    [12] = BRANCH_BIT(BRANCH_INDIRECT_CALL), /* a co-routine swap */
    [13] = BRANCH_BIT(BRANCH_RETURN),
    [14] = BRANCH_BIT(BRANCH_INDIRECT_JUMP), /* these two link, but not in ra or t0 */
    [15] = BRANCH_BIT(BRANCH_JUMP),
};

static uint64_t inhibit_all_but(uint32_t types)
{
    uint64_t bits = 0;

    for (uint32_t type = 0; type < ARRAY_SIZE(branch_types); type++)
        bits |= branch_types[type] & ~types ? SCTRCTL_INHIBIT(type) : 0;
    return bits;
}

/* An optional field that is not implemented is read-only 0. */
static uint32_t find_features(void)
{
    uint64_t inhibits = inhibit_all_but(0);
    uint64_t control = csr_read(CSR_SCTRCTL);
    uint64_t selected = csr_read(CSR_SISELECT);
    uint64_t writable;
    uint64_t data;
    bool has_cycles;

    csr_write(CSR_SCTRCTL, inhibits | SCTRCTL_RASEMU | SCTRCTL_LCOFIFRZ);
    writable = csr_read(CSR_SCTRCTL);
    csr_write(CSR_SISELECT, SISELECT_ENTRY(0));
    data = csr_read(CSR_CTRDATA);
    csr_write(CSR_CTRDATA, data | CTRDATA_CCV);
    has_cycles = csr_read(CSR_CTRDATA) & CTRDATA_CCV;
    csr_write(CSR_CTRDATA, data);
    csr_write(CSR_SISELECT, selected);
    csr_write(CSR_SCTRCTL, control);
    return RECORDER_LEVEL_FILTER | RECORDER_WRITABLE |
           ((writable & inhibits) == inhibits ? RECORDER_TYPE_FILTER | RECORDER_SPLITS_FAR : 0) |
           (writable & SCTRCTL_RASEMU ? RECORDER_CALL_STACK : 0) |
           (writable & SCTRCTL_LCOFIFRZ ? RECORDER_FREEZES : 0) |
           (has_cycles ? RECORDER_CYCLES | RECORDER_MARKS_GAPS : 0);
}

static bool ctr_probe(struct recorder *recorder)
{
    struct fault fault;
    uint64_t depth;

    if (!machine.platform.ssctr) {
        format(recorder->description, sizeof(recorder->description),
               "firmware's tables do not list Ssctr for every hart");
        return false;
    }
    format(recorder->description, sizeof(recorder->description), "RISC-V CTR");
    recorder->features = find_features();
    depth = csr_read(CSR_SCTRDEPTH);
    /* The ISA string describes the hart, and firmware is free to keep a part of it closed. */
    if (access_faulted(&fault)) {
        format_append(recorder->description, sizeof(recorder->description),
                      " is advertised, but %s; firmware has to set CTR and CSRIND in mstateen0",
                      fault_describe(&fault).text);
        recorder->withheld = true;
        return false;
    }
    if (SCTRDEPTH_DEPTH(depth) >= DEPTH_CODES) {
        format_append(recorder->description, sizeof(recorder->description),
                      " is advertised, but sctrdepth (0x%lx) gives a reserved depth", depth);
        recorder->broken = true;
        return false;
    }
    recorder->depth = LEAST_DEPTH << SCTRDEPTH_DEPTH(depth);
    recorder->boundary = BOUNDARY_BY_HIGHER_LEVEL;
    recorder->high_half = csr_read(satp) ? SV39_HIGH_HALF : 0;
    return true;
}

static void ctr_write_toggle(const struct recorder *recorder, uint64_t value)
{
    (void)recorder;
    csr_write(CSR_SCTRCTL, value);
}

static void ctr_invalidate(const struct recorder *recorder)
{
    (void)recorder;
    __asm__ volatile(SCTRCLR ::: "memory");
}

static void ctr_resize(struct recorder *recorder, uint32_t depth)
{
    csr_write(CSR_SCTRDEPTH, lowest_bit(depth / LEAST_DEPTH));
    recorder->depth = depth;
    ctr_invalidate(recorder);
}

/* The depth at reset can be the least. Changing it may lose records, so they are carried over. */
static void grow_to_greatest_depth(struct recorder *recorder)
{
    uint32_t greatest = recorder->depth;

    recorder_read(recorder, &recorder->saved_stack);
    for (uint32_t code = 0; code < DEPTH_CODES; code++) {
        csr_write(CSR_SCTRDEPTH, code);
        if (SCTRDEPTH_DEPTH(csr_read(CSR_SCTRDEPTH)) != code)
            continue;
        recorder->depths |= (uint32_t)BIT((LEAST_DEPTH << code) / 8 - 1);
        greatest = MAX(greatest, LEAST_DEPTH << code);
    }
    ctr_resize(recorder, greatest);
    recorder_load(recorder, &recorder->saved_stack);
}

static void ctr_save(struct recorder *recorder)
{
    recorder->saved_controls[SAVED_SCTRCTL] = csr_read(CSR_SCTRCTL);
    csr_write(CSR_SCTRCTL, 0);
    recorder->saved_controls[SAVED_SCTRSTATUS] = csr_read(CSR_SCTRSTATUS);
    recorder->saved_controls[SAVED_SCTRDEPTH] = csr_read(CSR_SCTRDEPTH);
    recorder->saved_controls[SAVED_SISELECT] = csr_read(CSR_SISELECT);
    grow_to_greatest_depth(recorder);
}

/* The depth and the write pointer decide where a logical entry is, so they go first. */
static void ctr_restore(struct recorder *recorder)
{
    csr_write(CSR_SCTRDEPTH, recorder->saved_controls[SAVED_SCTRDEPTH]);
    csr_write(CSR_SCTRSTATUS, recorder->saved_controls[SAVED_SCTRSTATUS]);
    recorder_load(recorder, &recorder->saved_stack);
    csr_write(CSR_SISELECT, recorder->saved_controls[SAVED_SISELECT]);
    csr_write(CSR_SCTRCTL, recorder->saved_controls[SAVED_SCTRCTL]);
}

/* The mode bits start and stop it, which leaves FROZEN to an overflow. */
static void ctr_configure(struct recorder *recorder, const struct branch_filter *filter)
{
    uint64_t control = (filter->freeze ? SCTRCTL_LCOFIFRZ : 0) |
                       (filter->levels & level_bit(LEVEL_USER) ? SCTRCTL_U : 0) |
                       (filter->levels & level_bit(LEVEL_KERNEL) ? SCTRCTL_S : 0);

    if (filter->call_stack)
        control |= SCTRCTL_RASEMU;
    else if (recorder->features & RECORDER_TYPE_FILTER)
        control |= inhibit_all_but(filter->types);
    recorder->toggle = (struct toggle){.open = control, .close = control & ~SCTRCTL_MODES};
    recorder_stop(recorder);
    csr_clear(CSR_SCTRSTATUS, SCTRSTATUS_FROZEN);
}

/* An end in a mode that is not recorded reads 0. */
static uint64_t address_in(uint64_t entry)
{
    uint64_t pc = entry & ~BIT(0);

    return pc ? pc : BRANCH_BLANK;
}

static uint64_t pc_of(uint64_t address)
{
    return address == BRANCH_BLANK ? 0 : address;
}

static uint64_t cycles_of(uint64_t data)
{
    uint64_t exponent = CTRDATA_CCE(data);

    return exponent ? (CTRDATA_CCM(data) | BIT(12)) << (exponent - 1) : CTRDATA_CCM(data);
}

static void ctr_read(const struct recorder *recorder, struct branch_stack *stack)
{
    for (uint32_t age = 0; age < recorder->depth; age++) {
        struct branch_record *record;
        uint64_t source;
        uint64_t target;
        uint64_t data;

        csr_write(CSR_SISELECT, SISELECT_ENTRY(age));
        source = csr_read(CSR_CTRSOURCE);
        if (!(source & CTRSOURCE_V))
            break;
        target = csr_read(CSR_CTRTARGET);
        data = csr_read(CSR_CTRDATA);
        record = branch_stack_add(stack, address_in(source), address_in(target));
        record->raw[0] = source;
        record->raw[1] = target;
        record->raw[2] = data;
        if (CTRDATA_TYPE(data))
            record->types = branch_types[CTRDATA_TYPE(data)];
        record->has_cycles = data & CTRDATA_CCV;
        record->cycles = cycles_of(data);
    }
}

static void ctr_load(const struct recorder *recorder, const struct branch_stack *stack)
{
    (void)recorder;
    for (uint32_t age = 0; age < stack->count; age++) {
        const struct branch_record *record = &stack->records[stack->count - 1 - age];

        csr_write(CSR_SISELECT, SISELECT_ENTRY(age));
        csr_write(CSR_CTRSOURCE, pc_of(record->source) | CTRSOURCE_V);
        csr_write(CSR_CTRTARGET, pc_of(record->target) | (record->raw[1] & CTRTARGET_MISP));
        csr_write(CSR_CTRDATA, record->raw[2]);
    }
}

static struct phrase ctr_describe(const struct recorder *recorder)
{
    return phrase("sctrctl=0x%lx to record and now 0x%lx, sctrstatus=0x%lx, sctrdepth=%lu",
                  recorder->toggle.open, csr_read(CSR_SCTRCTL), csr_read(CSR_SCTRSTATUS),
                  csr_read(CSR_SCTRDEPTH));
}

static const struct recorder_driver ctr_driver = {
    .probe = ctr_probe,
    .save = ctr_save,
    .restore = ctr_restore,
    .configure = ctr_configure,
    .write_toggle = ctr_write_toggle,
    .read = ctr_read,
    .invalidate = ctr_invalidate,
    .load = ctr_load,
    .resize = ctr_resize,
    .describe_control = ctr_describe,
};

RECORDER_DRIVER(ctr_driver);
