#include "tests/x86/msr_checks.h"

#include "arch/fault.h"
#include "lib/string.h"
#include "pmu/amd/amd.h"

#define TRIAL_ITERATIONS 50
#define TAKEN (BRANCH_LOOP_BRANCHES - BRANCH_LOOP_NOT_TAKEN)
#define EXACTLY(name, config, count)                                                               \
    {                                                                                              \
        name, config, count, count, SYMPTOM_EXTRA_BRANCHES                                         \
    }

static const struct branch_events intel_core_events = {
    EXACTLY("conditional branches", 0x01c4, BRANCH_LOOP_CONDITIONAL),
    {EXACTLY("near calls", 0x02c4, BRANCH_LOOP_CALLS),
     EXACTLY("near returns", 0x08c4, BRANCH_LOOP_CALLS),
     EXACTLY("branches not taken", 0x10c4, BRANCH_LOOP_NOT_TAKEN),
     EXACTLY("taken branches", 0x20c4, TAKEN)}};

static const struct branch_events intel_atom_events = {
    EXACTLY("conditional branches", 0x7ec4, BRANCH_LOOP_CONDITIONAL),
    {EXACTLY("near calls", 0xf9c4, BRANCH_LOOP_CALLS),
     EXACTLY("near returns", 0xf7c4, BRANCH_LOOP_CALLS),
     EXACTLY("taken conditional branches", 0xfec4,
             BRANCH_LOOP_CONDITIONAL - BRANCH_LOOP_NOT_TAKEN)}};

static const struct branch_events zen_events = {
    EXACTLY("conditional branches", 0xd1, BRANCH_LOOP_CONDITIONAL),
    {EXACTLY("near returns", 0xc8, BRANCH_LOOP_CALLS), EXACTLY("taken branches", 0xc4, TAKEN)}};

/* Sandy Bridge to Granite Rapids and Meteor Lake, and Silvermont to Clearwater Forest. */
static const uint8_t core_models[] = {0x2a, 0x2d, 0x3a, 0x3e, 0x3c, 0x3f, 0x45, 0x46, 0x3d, 0x47,
                                      0x4f, 0x56, 0x4e, 0x5e, 0x55, 0x8e, 0x9e, 0xa5, 0xa6, 0x7d,
                                      0x7e, 0x6a, 0x6c, 0x8c, 0x8d, 0xa7, 0x8f, 0xcf, 0xad, 0xae,
                                      0x97, 0x9a, 0xb7, 0xba, 0xbf, 0xaa, 0xac, 0xb5};
static const uint8_t atom_models[] = {0x37, 0x4a, 0x4c, 0x4d, 0x5a, 0x5c, 0x5f, 0x7a,
                                      0x86, 0x96, 0x9c, 0xbe, 0xaf, 0xb6, 0xdd};

static bool is_intel_model(const uint8_t *models, size_t count)
{
    struct x86_model cpu = x86_model();

    for (size_t at = 0; at < count; at++) {
        if (models[at] == cpu.model)
            return cpu.family == 6 && !strcmp(cpu.vendor, "GenuineIntel");
    }
    return false;
}

struct branch_events need_branch_events(struct pmu *pmu, uint32_t counter)
{
    struct work work = work_at(cpu_level(), loop_of_branches, TRIAL_ITERATIONS);
    struct branch_events events = intel_core_events;

    if (x86_is_amd() && x86_model().family >= AMD_FAMILY_ZEN)
        return zen_events;
    if (!strcmp(pmu->name, "cpu_atom") || is_intel_model(atom_models, ARRAY_SIZE(atom_models)))
        return intel_atom_events;
    if (!is_intel_model(core_models, ARRAY_SIZE(core_models)))
        case_skip("the events for kinds of branch are not known for %s", cpu_identity().text);
    /* From Ice Lake, unit mask 1 is only the taken ones. A guest's model may not be its host's. */
    if (exercise_count(pmu, counter, &events.conditional, &work, ALL_LEVELS) ==
        (int64_t)(BRANCH_LOOP_CONDITIONAL - BRANCH_LOOP_NOT_TAKEN) * TRIAL_ITERATIONS)
        events.conditional.config = 0x11c4;
    return events;
}

static void fail_on_unasked_fault(void)
{
    struct fault fault;

    if (access_faulted(&fault))
        fail_rule(registers_accessible, "expected no fault, but %s", fault_describe(&fault).text);
}

void expect_read_to_fault(uint32_t msr, const char *name)
{
    uint64_t value;

    fail_on_unasked_fault();
    value = msr_read(msr);
    expect(access_faulted(NULL), "expected #GP from reading %s (MSR 0x%x), read 0x%lx", name, msr,
           value);
}

void expect_write_to_fault(uint32_t msr, uint64_t value, const char *name)
{
    uint64_t before;
    uint64_t after;

    fail_on_unasked_fault();
    before = msr_read(msr);
    access_faulted(NULL);
    msr_write(msr, value);
    if (access_faulted(NULL)) {
        case_pass_rule(NULL);
        return;
    }
    after = msr_read(msr);
    case_fail("expected #GP from writing 0x%lx to %s (MSR 0x%x), but the write was %s", value, name,
              msr, after == before ? "ignored" : phrase("taken: it reads 0x%lx", after).text);
    msr_write(msr, before);
    access_faulted(NULL);
}

void expect_rdpmc_to_fault(uint32_t index, const char *why)
{
    uint64_t value;

    fail_on_unasked_fault();
    value = rdpmc(index);
    expect(access_faulted(NULL), "expected #GP from RDPMC 0x%x, %s; read 0x%lx", index, why, value);
}

void expect_flags_to_be_set_by(struct pmu *pmu, uint32_t msr, const char *name)
{
    uint64_t expected = 0;

    for_each_bit(counter, pmu->present) {
        expected |= BIT(counter);
        msr_write(msr, BIT(counter));
        if (!expect(pmu_overflowed(pmu) == expected,
                    "expected the flags 0x%lx after writing 0x%lx to %s, read %s", expected,
                    BIT(counter), name, pmu->driver->describe_status(pmu).text))
            return;
    }
}
