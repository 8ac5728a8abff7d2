/* A stopped counter is a register: it holds what was written, however it is read. */
#include "tests/support/observe.h"

SUITE(registers, 20);

/* Some defects spoil only one read in several. */
#define READS 4

static uint64_t writable_bits(const struct pmu *pmu, uint32_t counter)
{
    return low_bits(takes_any_value(pmu, counter) ? pmu->counters[counter].width : 31);
}

/* Differs from counter to counter in both halves. */
static uint64_t pattern_for(const struct pmu *pmu, uint32_t counter)
{
    return (UINT64_C(0x9abcdef012345678) + counter * UINT64_C(0x100000001)) &
           writable_bits(pmu, counter);
}

static bool holds(struct pmu *pmu, uint32_t counter, uint64_t value)
{
    pmu_write(pmu, counter, value);
    for (uint32_t read = 0; read < READS; read++) {
        if (!expect_value(pmu, counter, value, "after writing it"))
            return false;
    }
    return true;
}

CASE(registers, width, "every bit of every counter can be set and cleared")
{
    static const uint64_t patterns[] = {0x5555555555555555, 0xaaaaaaaaaaaaaaaa, 0x00000000ffffffff,
                                        0xffffffff00000000, 0};

    case_rule(counter_holds_value);
    need_direct_writes(pmu);
    for_each_bit(counter, pmu->present) {
        bool right = holds(pmu, counter, pmu->counters[counter].mask);

        for (size_t at = 0; right && at < ARRAY_SIZE(patterns); at++)
            right = holds(pmu, counter, patterns[at] & writable_bits(pmu, counter));
    }
}

CASE(registers, independent, "writing one counter changes no other")
{
    case_rule(counters_independent);
    need_direct_writes(pmu);
    for_each_bit(counter, pmu->present)
        pmu_write(pmu, counter, pattern_for(pmu, counter));
    for_each_bit(written, pmu->present) {
        struct phrase when = phrase("after a write to %s", pmu->counters[written].name);

        pmu_write(pmu, written, pattern_for(pmu, written));
        for_each_bit(counter, pmu->present & ~BIT(written)) {
            if (!expect_value(pmu, counter, pattern_for(pmu, counter), when.text))
                return;
        }
    }
}

CASE(registers, readers, "the instruction that reads a counter agrees with it at every level")
{
    case_rule(readers_agree);
    need_direct_writes(pmu);
    for_each_bit(counter, pmu->present) {
        uint64_t value = pattern_for(pmu, counter);

        pmu_write(pmu, counter, value);
        for_each_bit(level, cpu_levels()) {
            struct launch launch = {pmu->counters[counter].reader, 1, workload_plain.loop, 0};
            struct work work = work_at((enum level)level, workload_launch, (uintptr_t)&launch);

            level_run(&work);
            expect(launch.reading == value,
                   "counter %u: expected 0x%lx by a direct read in %s, read 0x%lx from %s", counter,
                   value, level_name((enum level)level), launch.reading,
                   pmu_describe(pmu, counter).text);
        }
    }
}
