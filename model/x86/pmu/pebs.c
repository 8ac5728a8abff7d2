#include "model/x86/pmu/pebs.h"

#include "model/x86/pmu/counters.h"
#include "model/x86/pmu/pebs_arch.h"
#include "model/x86/pmu/pebs_groups.h"
#include "model/x86/pmu/pmi.h"

#define EVENT_INST_RETIRED 0xc0
#define IA32_PEBS_ENABLE 0x3f1
#define MSR_PEBS_DATA_CFG 0x3f2
#define IA32_DS_AREA 0x600

#define DATA_CFG_MEMORY BIT64(0)
#define DATA_CFG_GPRS BIT64(1)
#define DATA_CFG_XMMS BIT64(2)
#define DATA_CFG_LBRS BIT64(3)
#define DATA_CFG_COUNTERS BIT64(4)
#define DATA_CFG_LBR_ENTRIES BITS64(31, 24)

#define DS_PEBS_FIELDS 0x20
#define DS_PEBS_INDEX 0x28
#define DS_GENERAL_RESET 0x40
#define DS_FIXED_RESET 0x80
#define LEGACY_PEBS_COUNTERS 4
#define ADAPTIVE_PEBS_COUNTERS 8
#define OVERRUN_BYTES 4096

MODEL_DEFECT(always_adaptive, "kvm-pebs-always-adaptive", ADAPTIVE_PROFILES,
             "Records are adaptive although the counter's adaptive bit is clear");

MODEL_DEFECT(faults, "intel-pebs-faults", "intel-*", "PEBS is advertised and its registers fault");
MODEL_DEFECT(no_records, "intel-pebs-no-records", "intel-*",
             "PEBS is advertised and writes no record");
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

static uint64_t capable_counters(const struct cpu *cpu)
{
    if (x86.pebs_baseline_hidden)
        return low_bits(cpu->type->general_counters);
    if (x86.pebs > PEBS_ADAPTIVE)
        return counters_present(cpu);
    if (x86.pebs == PEBS_ADAPTIVE)
        return counters_present(cpu) & ~BITS64(FIRST_FIXED_BIT - 1, ADAPTIVE_PEBS_COUNTERS);
    return counters_present(cpu) & low_bits(LEGACY_PEBS_COUNTERS);
}

static enum msr_result enable_msr(struct cpu *cpu, struct msr_access *access)
{
    uint64_t valid = capable_counters(cpu);

    /* The older formats have a load-latency enable for each counter, 32 bits up. */
    if (!pebs_is_adaptive())
        valid |= valid << 32;

    enum msr_result result = msr_checked(access, &cpu->pebs.enable, valid);

    cpu->pebs.armed &= cpu->pebs.enable;
    return result;
}

enum msr_result pebs_msr(struct cpu *cpu, struct msr_access *access)
{
    if (!x86.pebs)
        return MSR_UNKNOWN;
    if (x86.pebs == PEBS_ARCHITECTURAL && access->index != IA32_DS_AREA)
        return faults.active ? MSR_UNKNOWN : arch_pebs_msr(cpu, access);
    if (faults.active && (access->index == IA32_PEBS_ENABLE || access->index == IA32_DS_AREA))
        return MSR_FAULT;
    if (access->index == IA32_PEBS_ENABLE)
        return x86.pebs_format_hidden ? MSR_FAULT : enable_msr(cpu, access);
    if (access->index == MSR_PEBS_DATA_CFG && x86.pebs_baseline_hidden)
        return MSR_FAULT;
    if (access->index == IA32_DS_AREA)
        return msr_address(access, &cpu->pebs.ds_area);
    if (access->index == MSR_PEBS_DATA_CFG && pebs_is_adaptive())
        return msr_checked(access, &cpu->pebs.data_cfg,
                           BITS64(3, 0) | DATA_CFG_LBR_ENTRIES |
                               (x86.pebs == PEBS_SNAPSHOTS
                                    ? DATA_CFG_COUNTERS |
                                          low_bits(cpu->type->general_counters) << 32 |
                                          (uint64_t)fixed_counters_of(cpu->type) << 48
                                    : 0));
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

static void build_legacy(struct pebs_record *record, const struct cpu *cpu,
                         const struct pebs_sample *sample)
{
    pebs_put_registers(record, cpu, sample);
    /* Before Skylake this field is a copy of the whole status register. */
    pebs_put(record, pebs_applicable_counters(sample) |
                         (x86.pebs == PEBS_SKYLAKE ? 0 : cpu->global_status));
    pebs_put_memory_access(record, cpu, sample);
    if (x86.pebs >= PEBS_HASWELL) {
        pebs_put(record, pebs_eventing_ip(cpu, sample));
        pebs_put(record, 0); /* TSX abort information */
    }
    if (x86.pebs >= PEBS_SKYLAKE)
        pebs_put(record, vcpu_tsc(&cpu->vcpu));
}

static void build_adaptive(struct pebs_record *record, struct cpu *cpu,
                           const struct pebs_sample *sample)
{
    uint64_t groups = 0;

    for (uint64_t left = sample->counters; left; left &= left - 1) {
        if (always_adaptive.active ||
            (counter_for_bit(cpu, (unsigned)__builtin_ctzll(left))->select & EVTSEL_ADAPTIVE))
            groups = cpu->pebs.data_cfg;
    }
    if (drops_xmms.active)
        groups &= ~DATA_CFG_XMMS;
    pebs_put(record, (uint32_t)groups);
    pebs_put(record, pebs_eventing_ip(cpu, sample));
    pebs_put(record, pebs_applicable_counters(sample));
    pebs_put(record, vcpu_tsc(&cpu->vcpu));
    if (groups & DATA_CFG_MEMORY) {
        pebs_put_memory_access(record, cpu, sample);
        pebs_put(record, 0); /* TSX abort information */
    }
    if (groups & DATA_CFG_GPRS)
        pebs_put_registers(record, cpu, sample);
    if (groups & DATA_CFG_XMMS)
        pebs_put_xmms(record);
    if (groups & DATA_CFG_LBRS)
        pebs_put_branches(record, cpu, bit_field(groups, 31, 24) + 1);
    if (groups & DATA_CFG_COUNTERS)
        pebs_put_snapshot(record, cpu, (uint32_t)bit_field(groups, 47, 32),
                          (uint32_t)bit_field(groups, 55, 48));
    record->words[0] |= record->count * sizeof(uint64_t) << 48;
}

static void signal_threshold(struct cpu *cpu, uint64_t flag, const struct counter *cause)
{
    if (no_threshold.active)
        return;
    cpu->global_status |= flag;
    pmi_request(cpu, cause);
}

/* Returns false when there is no room, or the DS area is not mapped. */
static bool store(struct cpu *cpu, const struct pebs_record *record, const struct counter *cause)
{
    size_t size = record->count * sizeof(uint64_t);
    struct ds_pebs_fields buffer;

    if (no_records.active)
        return false;
    if (x86.pebs == PEBS_ARCHITECTURAL) {
        bool stored = arch_pebs_store(cpu, record, overrun.active ? OVERRUN_BYTES : 0);

        if (stored && arch_pebs_is_at_threshold(cpu))
            signal_threshold(cpu, STATUS_ARCH_PEBS, cause);
        return stored;
    }
    if (!machine_read_virtual(cpu->pebs.ds_area + DS_PEBS_FIELDS, &buffer, sizeof(buffer)) ||
        buffer.index + size > buffer.absolute_maximum + (overrun.active ? OVERRUN_BYTES : 0) ||
        !machine_write_virtual(buffer.index, record->words, size))
        return false;
    buffer.index += size;
    machine_write_virtual(cpu->pebs.ds_area + DS_PEBS_INDEX, &buffer.index, sizeof(buffer.index));
    if (buffer.index >= buffer.interrupt_threshold)
        signal_threshold(cpu, STATUS_OVF_BUFFER, cause);
    return true;
}

static void reload(struct cpu *cpu, struct counter *counter)
{
    uint64_t offset = counter->bit < FIRST_FIXED_BIT || x86.pebs >= PEBS_32_COUNTERS
                          ? DS_GENERAL_RESET + counter->bit * sizeof(uint64_t)
                          : DS_FIXED_RESET + (counter->bit - FIRST_FIXED_BIT) * sizeof(uint64_t);
    uint64_t value = counter_reload_value(counter);

    if (x86.pebs != PEBS_ARCHITECTURAL)
        machine_read_virtual(cpu->pebs.ds_area + offset, &value, sizeof(value));
    if (!no_reload.active)
        counter_write(cpu, counter, value);
    cpu->global_status &= ~BIT64(counter->bit);
}

void pebs_record(struct cpu *cpu, uint32_t signals, uint64_t next_pc)
{
    const struct pebs_sample sample = {cpu->pebs.triggered, next_pc, signals};
    struct pebs_record record = {.count = 0};

    cpu->pebs.triggered = 0;
    cpu->pebs.armed &= ~sample.counters;
    if (x86.pebs == PEBS_ARCHITECTURAL)
        arch_pebs_build(&record, cpu, &sample);
    else if (pebs_is_adaptive())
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
