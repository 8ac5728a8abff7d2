#include "model/x86/pmu/pebs.h"

#include <stdio.h>

#include "model/x86/pmu/counters.h"
#include "model/x86/pmu/pmi.h"
#include "model/x86/pmu/recorder.h"

#define EVENT_INST_RETIRED 0xc0
#define IA32_PEBS_ENABLE 0x3f1
#define MSR_PEBS_DATA_CFG 0x3f2
#define IA32_DS_AREA 0x600

#define DATA_CFG_MEMORY BIT64(0)
#define DATA_CFG_GPRS BIT64(1)
#define DATA_CFG_XMMS BIT64(2)
#define DATA_CFG_LBRS BIT64(3)
#define DATA_CFG_LBR_ENTRIES BITS64(31, 24)

#define DS_PEBS_FIELDS 0x20
#define DS_PEBS_INDEX 0x28
#define DS_GENERAL_RESET 0x40
#define DS_FIXED_RESET 0x80
#define LEGACY_PEBS_COUNTERS 4
#define ADAPTIVE_PEBS_COUNTERS 8
#define XMM_REGISTERS 16
#define MAX_RECORD_WORDS (4 + 4 + 18 + 2 * XMM_REGISTERS + 3 * MAX_LBR_DEPTH)
#define DATA_SOURCE_L1_HIT 1
#define L1_LATENCY 5
#define OVERRUN_BYTES 4096
#define HOST_TEXT UINT64_C(0xffffffff81000000)

#define ADAPTIVE_PROFILES "intel-sapphirerapids intel-hybrid"

MODEL_DEFECT(always_adaptive, "kvm-pebs-always-adaptive", ADAPTIVE_PROFILES,
             "Records are adaptive although the counter's adaptive bit is clear");
MODEL_DEFECT(host_lbr, "kvm-pebs-host-lbr", ADAPTIVE_PROFILES,
             "The LBR group of a record holds the host's addresses");

MODEL_DEFECT(faults, "intel-pebs-faults", "intel-*", "PEBS is advertised and its registers fault");
MODEL_DEFECT(no_records, "intel-pebs-no-records", "intel-*",
             "PEBS is advertised and writes no record");
MODEL_DEFECT(wrong_ip, "intel-pebs-wrong-ip", "intel-*",
             "EventingIP is the instruction after the one that caused the event");
MODEL_DEFECT(wrong_counter, "intel-pebs-wrong-counter", "intel-*", "Every record names counter 0");
MODEL_DEFECT(no_reload, "intel-pebs-no-reload", "intel-*", "A record does not reload its counter");
MODEL_DEFECT(no_threshold, "intel-pebs-no-threshold", "intel-*",
             "Reaching the buffer's threshold raises no interrupt");
MODEL_DEFECT(overrun, "intel-pebs-overrun", "intel-*",
             "Records are written past the buffer's absolute maximum, by up to 4 KiB");
MODEL_DEFECT(drops_xmms, "intel-pebs-drops-group", ADAPTIVE_PROFILES,
             "The XMM group is left out of a record that asks for it");

struct ds_pebs_fields {
    uint64_t base, index, absolute_maximum, interrupt_threshold;
};

struct record {
    uint64_t words[MAX_RECORD_WORDS];
    unsigned count;
};

struct sample {
    uint64_t counters, next_pc;
    uint32_t signals;
};

static uint64_t capable_counters(const struct cpu *cpu)
{
    if (x86.pebs_baseline_hidden)
        return low_bits(cpu->type->general_counters);
    if (x86.pebs == PEBS_ADAPTIVE)
        return counters_present(cpu) & ~BITS64(FIRST_FIXED_BIT - 1, ADAPTIVE_PEBS_COUNTERS);
    return counters_present(cpu) & low_bits(LEGACY_PEBS_COUNTERS);
}

static enum msr_result enable_msr(struct cpu *cpu, struct msr_access *access)
{
    uint64_t valid = capable_counters(cpu);

    /* The older formats have a load-latency enable for each counter, 32 bits up. */
    if (x86.pebs != PEBS_ADAPTIVE)
        valid |= valid << 32;

    enum msr_result result = msr_checked(access, &cpu->pebs.enable, valid);

    cpu->pebs.armed &= cpu->pebs.enable;
    return result;
}

enum msr_result pebs_msr(struct cpu *cpu, struct msr_access *access)
{
    if (!x86.pebs)
        return MSR_UNKNOWN;
    if (faults.active && (access->index == IA32_PEBS_ENABLE || access->index == IA32_DS_AREA))
        return MSR_FAULT;
    if (access->index == IA32_PEBS_ENABLE)
        return x86.pebs_format_hidden ? MSR_FAULT : enable_msr(cpu, access);
    if (access->index == MSR_PEBS_DATA_CFG && x86.pebs_baseline_hidden)
        return MSR_FAULT;
    if (access->index == IA32_DS_AREA)
        return msr_address(access, &cpu->pebs.ds_area);
    if (access->index == MSR_PEBS_DATA_CFG && x86.pebs == PEBS_ADAPTIVE)
        return msr_checked(access, &cpu->pebs.data_cfg, BITS64(3, 0) | DATA_CFG_LBR_ENTRIES);
    return MSR_UNKNOWN;
}

bool pebs_arm(struct cpu *cpu, const struct counter *counter)
{
    uint64_t bit = cpu->pebs.enable & capable_counters(cpu) & BIT64(counter->bit);

    /* As Linux's intel_glc_pebs_event_constraints has it. */
    if (cpu->type->microarchitecture == GOLDEN_COVE && counter->bit == 0 &&
        bit_field(counter->select, 7, 0) == EVENT_INST_RETIRED)
        return false;
    cpu->pebs.armed |= bit;
    return bit;
}

static void put(struct record *record, uint64_t word)
{
    record->words[record->count++] = word;
}

static void put_registers(struct record *record, const struct cpu *cpu, const struct sample *sample)
{
    static const enum vcpu_register legacy_order[R8] = {RAX, RBX, RCX, RDX, RSI, RDI, RBP, RSP};

    put(record, vcpu_rflags(&cpu->vcpu));
    put(record, sample->next_pc);
    for (enum vcpu_register name = RAX; name <= R15; name++) {
        bool reordered = x86.pebs != PEBS_ADAPTIVE && name < R8;

        put(record, vcpu_read(&cpu->vcpu, reordered ? legacy_order[name] : name));
    }
}

static void put_memory_access(struct record *record, const struct cpu *cpu,
                              const struct sample *sample)
{
    bool accessed = sample->signals & (SIG_LOAD | SIG_STORE);

    put(record, accessed ? cpu->data_address : 0);
    put(record, accessed ? DATA_SOURCE_L1_HIT : 0);
    put(record, sample->signals & SIG_LOAD ? L1_LATENCY : 0);
}

static void put_xmms(struct record *record)
{
    for (unsigned i = 0; i < XMM_REGISTERS; i++) {
        char name[sizeof("xmm15")];
        uint64_t halves[2] = {0};

        snprintf(name, sizeof(name), "xmm%u", i);
        machine_read_wide_register(machine_find_register(name), halves, sizeof(halves));
        put(record, halves[0]);
        put(record, halves[1]);
    }
}

static void put_branches(struct record *record, const struct cpu *cpu, uint64_t count)
{
    for (unsigned age = 0; age < smaller(count, MAX_LBR_DEPTH); age++) {
        struct lbr_entry entry = recorder_entry(cpu, age);

        if (host_lbr.active)
            entry = (struct lbr_entry){HOST_TEXT + age, HOST_TEXT + MAX_LBR_DEPTH + age, 0};
        put(record, entry.from);
        put(record, entry.to);
        put(record, entry.info);
    }
}

static uint64_t eventing_ip(const struct cpu *cpu, const struct sample *sample)
{
    return wrong_ip.active ? sample->next_pc : cpu->running_pc;
}

static uint64_t applicable_counters(const struct sample *sample)
{
    return wrong_counter.active ? 1 : sample->counters;
}

static void build_legacy(struct record *record, const struct cpu *cpu, const struct sample *sample)
{
    put_registers(record, cpu, sample);
    /* Before Skylake this field is a copy of the whole status register. */
    put(record, applicable_counters(sample) | (x86.pebs == PEBS_SKYLAKE ? 0 : cpu->global_status));
    put_memory_access(record, cpu, sample);
    if (x86.pebs >= PEBS_HASWELL) {
        put(record, eventing_ip(cpu, sample));
        put(record, 0); /* TSX abort information */
    }
    if (x86.pebs >= PEBS_SKYLAKE)
        put(record, vcpu_tsc(&cpu->vcpu));
}

static void build_adaptive(struct record *record, struct cpu *cpu, const struct sample *sample)
{
    uint64_t groups = 0;

    for (uint64_t left = sample->counters; left; left &= left - 1) {
        if (always_adaptive.active ||
            (counter_for_bit(cpu, (unsigned)__builtin_ctzll(left))->select & EVTSEL_ADAPTIVE))
            groups = cpu->pebs.data_cfg;
    }
    if (drops_xmms.active)
        groups &= ~DATA_CFG_XMMS;
    put(record, groups);
    put(record, eventing_ip(cpu, sample));
    put(record, applicable_counters(sample));
    put(record, vcpu_tsc(&cpu->vcpu));
    if (groups & DATA_CFG_MEMORY) {
        put_memory_access(record, cpu, sample);
        put(record, 0); /* TSX abort information */
    }
    if (groups & DATA_CFG_GPRS)
        put_registers(record, cpu, sample);
    if (groups & DATA_CFG_XMMS)
        put_xmms(record);
    if (groups & DATA_CFG_LBRS)
        put_branches(record, cpu, bit_field(groups, 31, 24) + 1);
    record->words[0] |= record->count * sizeof(uint64_t) << 48;
}

/* Returns false when there is no room, or the DS area is not mapped. */
static bool store(struct cpu *cpu, const struct record *record, const struct counter *cause)
{
    size_t size = record->count * sizeof(uint64_t);
    struct ds_pebs_fields buffer;

    if (no_records.active ||
        !machine_read_virtual(cpu->pebs.ds_area + DS_PEBS_FIELDS, &buffer, sizeof(buffer)) ||
        buffer.index + size > buffer.absolute_maximum + (overrun.active ? OVERRUN_BYTES : 0) ||
        !machine_write_virtual(buffer.index, record->words, size))
        return false;
    buffer.index += size;
    machine_write_virtual(cpu->pebs.ds_area + DS_PEBS_INDEX, &buffer.index, sizeof(buffer.index));
    if (buffer.index >= buffer.interrupt_threshold && !no_threshold.active) {
        cpu->global_status |= STATUS_OVF_BUFFER;
        pmi_request(cpu, cause);
    }
    return true;
}

static void reload(struct cpu *cpu, struct counter *counter)
{
    uint64_t offset = counter->bit < FIRST_FIXED_BIT
                          ? DS_GENERAL_RESET + counter->bit * sizeof(uint64_t)
                          : DS_FIXED_RESET + (counter->bit - FIRST_FIXED_BIT) * sizeof(uint64_t);
    uint64_t value = 0;

    machine_read_virtual(cpu->pebs.ds_area + offset, &value, sizeof(value));
    if (!no_reload.active)
        counter_write(cpu, counter, value);
    cpu->global_status &= ~BIT64(counter->bit);
}

void pebs_record(struct cpu *cpu, uint32_t signals, uint64_t next_pc)
{
    const struct sample sample = {cpu->pebs.triggered, next_pc, signals};
    struct record record = {.count = 0};

    cpu->pebs.triggered = 0;
    cpu->pebs.armed &= ~sample.counters;
    if (x86.pebs == PEBS_ADAPTIVE)
        build_adaptive(&record, cpu, &sample);
    else
        build_legacy(&record, cpu, &sample);

    bool stored =
        store(cpu, &record, counter_for_bit(cpu, (unsigned)__builtin_ctzll(sample.counters)));

    for (uint64_t left = sample.counters; left; left &= left - 1) {
        struct counter *counter = counter_for_bit(cpu, (unsigned)__builtin_ctzll(left));

        if (stored)
            reload(cpu, counter);
        if (counter->select & EVTSEL_INT)
            pmi_request(cpu, counter);
    }
}
