#include "model/x86/pmu/pebs_groups.h"

#include <stdio.h>

#include "model/x86/lbr/recorder.h"

#define DATA_SOURCE_L1_HIT 1
#define L1_LATENCY 5
#define HOST_TEXT UINT64_C(0xffffffff81000000)

MODEL_DEFECT(host_lbr, "kvm-pebs-host-lbr", ADAPTIVE_PROFILES,
             "The LBR group of a record holds the host's addresses");
MODEL_DEFECT(wrong_ip, "intel-pebs-wrong-ip", "intel-*",
             "EventingIP is the instruction after the one that caused the event");
MODEL_DEFECT(wrong_counter, "intel-pebs-wrong-counter", "intel-*", "Every record names counter 0");
MODEL_DEFECT(stale_snapshot, "intel-pebs-stale-snapshot", "intel-pantherlake",
             "A record's counter snapshot has the values that the counters were last given");

void pebs_put(struct pebs_record *record, uint64_t word)
{
    record->words[record->count++] = word;
}

void pebs_put_registers(struct pebs_record *record, const struct cpu *cpu,
                        const struct pebs_sample *sample)
{
    static const enum vcpu_register legacy_order[R8] = {RAX, RBX, RCX, RDX, RSI, RDI, RBP, RSP};

    pebs_put(record, vcpu_rflags(&cpu->vcpu));
    pebs_put(record, sample->next_pc);
    for (enum vcpu_register name = RAX; name <= R15; name++) {
        bool reordered = x86.pebs < PEBS_ADAPTIVE && name < R8;

        pebs_put(record, vcpu_read(&cpu->vcpu, reordered ? legacy_order[name] : name));
    }
}

void pebs_put_memory_access(struct pebs_record *record, const struct cpu *cpu,
                            const struct pebs_sample *sample)
{
    bool accessed = sample->signals & (SIG_LOAD | SIG_STORE);

    pebs_put(record, accessed ? cpu->data_address : 0);
    pebs_put(record, accessed ? DATA_SOURCE_L1_HIT : 0);
    pebs_put(record, sample->signals & SIG_LOAD ? L1_LATENCY : 0);
}

void pebs_put_xmms(struct pebs_record *record)
{
    for (unsigned i = 0; i < XMM_REGISTERS; i++) {
        char name[sizeof("xmm15")];
        uint64_t halves[2] = {0};

        snprintf(name, sizeof(name), "xmm%u", i);
        machine_read_wide_register(machine_find_register(name), halves, sizeof(halves));
        pebs_put(record, halves[0]);
        pebs_put(record, halves[1]);
    }
}

void pebs_put_branches(struct pebs_record *record, const struct cpu *cpu, uint64_t count)
{
    for (unsigned age = 0; age < smaller(count, MAX_LBR_DEPTH); age++) {
        struct lbr_entry entry = recorder_entry(cpu, age);

        if (host_lbr.active)
            entry = (struct lbr_entry){HOST_TEXT + age, HOST_TEXT + MAX_LBR_DEPTH + age, 0};
        pebs_put(record, entry.from);
        pebs_put(record, entry.to);
        pebs_put(record, entry.info);
    }
}

uint64_t pebs_eventing_ip(const struct cpu *cpu, const struct pebs_sample *sample)
{
    return wrong_ip.active ? sample->next_pc : cpu->running_pc;
}

uint64_t pebs_applicable_counters(const struct pebs_sample *sample)
{
    return wrong_counter.active ? 1 : sample->counters;
}

void pebs_put_snapshot(struct pebs_record *record, const struct cpu *cpu, uint32_t general,
                       uint32_t fixed)
{
    pebs_put(record, general | (uint64_t)fixed << 32);
    pebs_put(record, 0); /* no metrics */
    for (uint64_t left = general | (uint64_t)fixed << FIRST_FIXED_BIT; left; left &= left - 1) {
        unsigned bit = (unsigned)__builtin_ctzll(left);
        const struct counter *counter =
            bit < FIRST_FIXED_BIT ? &cpu->general[bit] : &cpu->fixed[bit - FIRST_FIXED_BIT];

        pebs_put(record, stale_snapshot.active ? counter->logged : counter->value);
    }
}
