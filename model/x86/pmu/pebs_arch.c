#include "model/x86/pmu/pebs_arch.h"

#include "model/x86/pmu/counters.h"

#define IA32_PEBS_BASE 0x3f4
#define IA32_PEBS_INDEX 0x3f5

#define BASE_ORDER BITS64(3, 0)
#define BASE_ADDRESS BITS64(51, 12)
#define INDEX_OFFSET BITS64(26, 4)
#define INDEX_FULL BIT64(31)
#define INDEX_THRESHOLD_EN BIT64(32)
#define INDEX_THRESHOLD BITS64(58, 36)
#define CFG_C_ENABLE BIT64(63)
#define HEADER_64_BIT BIT64(30)
#define HEADER_BASIC BIT64(63)
#define XSTATE_SSE 2

enum msr_result arch_pebs_msr(struct cpu *cpu, struct msr_access *access)
{
    if (access->index == IA32_PEBS_BASE)
        return msr_checked(access, &cpu->pebs.base, BASE_ADDRESS | BASE_ORDER);
    if (access->index != IA32_PEBS_INDEX)
        return MSR_UNKNOWN;
    /* Linux leaves whatever was on its stack in the other bits. */
    return msr_masked(access, &cpu->pebs.index,
                      INDEX_OFFSET | INDEX_FULL | INDEX_THRESHOLD_EN | INDEX_THRESHOLD);
}

enum msr_result arch_pebs_counter_msr(struct cpu *cpu, struct msr_access *access,
                                      struct counter *counter)
{
    if (x86.pebs != PEBS_ARCHITECTURAL)
        return x86.auto_reload ? msr_checked(access, &counter->extension, UINT32_MAX) : MSR_UNKNOWN;

    enum msr_result result =
        msr_checked(access, &counter->extension, UINT32_MAX | ARCH_PEBS_GROUPS | CFG_C_ENABLE);

    cpu->pebs.enable &= ~BIT64(counter->bit);
    cpu->pebs.enable |= counter->extension & CFG_C_ENABLE ? BIT64(counter->bit) : 0;
    cpu->pebs.armed &= cpu->pebs.enable;
    return result;
}

static void pad(struct pebs_record *record, unsigned words)
{
    while (words--)
        pebs_put(record, 0);
}

static void put_memory(struct pebs_record *record, const struct cpu *cpu,
                       const struct pebs_sample *sample)
{
    struct pebs_record access = {.count = 0};

    pebs_put_memory_access(&access, cpu, sample);
    pebs_put(record, access.words[0]);
    pad(record, 4);
    pebs_put(record, access.words[1]);
    pebs_put(record, access.words[2]);
    pad(record, 1);
}

static void put_branches(struct pebs_record *record, const struct cpu *cpu, uint64_t choice)
{
    const struct lbr_state *lbr = &cpu->lbr;

    pad(record, 1);
    pebs_put(record, lbr->control);
    pebs_put(record, lbr->depth);
    pebs_put(record, lbr->last_event.from);
    pebs_put(record, lbr->last_event.to);
    pebs_put(record, lbr->last_event.info);
    pebs_put_branches(record, cpu, choice == 3 ? lbr->depth : choice * 8);
}

static uint64_t counters_with(struct cpu *cpu, uint64_t bit)
{
    uint64_t counters = 0;

    for (uint64_t left = counters_present(cpu); left; left &= left - 1) {
        if (counter_for_bit(cpu, (unsigned)__builtin_ctzll(left))->extension & bit)
            counters |= left & -left;
    }
    return counters;
}

void arch_pebs_build(struct pebs_record *record, struct cpu *cpu, const struct pebs_sample *sample)
{
    uint64_t groups = 0;

    for (uint64_t left = sample->counters; left; left &= left - 1)
        groups |= counter_for_bit(cpu, (unsigned)__builtin_ctzll(left))->extension;
    groups &= ARCH_PEBS_GROUPS & ~ARCH_PEBS_IN_SNAPSHOTS;
    pad(record, 2);
    pebs_put(record, pebs_eventing_ip(cpu, sample));
    pebs_put(record, pebs_applicable_counters(sample));
    pebs_put(record, vcpu_tsc(&cpu->vcpu));
    pad(record, 3);
    if (groups & ARCH_PEBS_MEMORY)
        put_memory(record, cpu, sample);
    if (groups & ARCH_PEBS_GPRS) {
        pebs_put_registers(record, cpu, sample);
        pad(record, 2);
    }
    if (groups & ARCH_PEBS_XMMS) {
        pebs_put(record, XSTATE_SSE);
        pad(record, 1);
        pebs_put_xmms(record);
    }
    if (groups & ARCH_PEBS_LBRS)
        put_branches(record, cpu, bit_field(groups, 41, 40));
    if (groups & (ARCH_PEBS_GENERAL_SNAPSHOT | ARCH_PEBS_FIXED_SNAPSHOT)) {
        uint64_t allowed = counters_with(cpu, ARCH_PEBS_IN_SNAPSHOTS);

        pebs_put_snapshot(record, cpu, groups & ARCH_PEBS_GENERAL_SNAPSHOT ? (uint32_t)allowed : 0,
                          groups & ARCH_PEBS_FIXED_SNAPSHOT ? (uint32_t)(allowed >> FIRST_FIXED_BIT)
                                                            : 0);
    }
    pad(record, record->count % 2);
    record->words[0] = HEADER_BASIC | groups | HEADER_64_BIT | record->count * sizeof(uint64_t);
}

bool arch_pebs_store(struct cpu *cpu, const struct pebs_record *record, uint64_t leeway)
{
    struct pebs_state *pebs = &cpu->pebs;
    uint64_t offset = pebs->index & INDEX_OFFSET, size = record->count * sizeof(uint64_t);

    if (offset + size > ((PAGE_OFFSET_MASK + UINT64_C(1)) << (pebs->base & BASE_ORDER)) + leeway)
        pebs->index |= INDEX_FULL;
    if (pebs->index & INDEX_FULL)
        return false;
    machine_write_physical((pebs->base & BASE_ADDRESS) + offset, record->words, size);
    pebs->index += size;
    return true;
}

bool arch_pebs_is_at_threshold(const struct cpu *cpu)
{
    uint64_t index = cpu->pebs.index;

    return (index & INDEX_THRESHOLD_EN) && bit_field(index, 26, 4) >= bit_field(index, 58, 36);
}
