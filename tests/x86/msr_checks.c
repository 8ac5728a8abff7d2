#include "tests/x86/msr_checks.h"

#include "arch/fault.h"
#include "pmu/events/branch_kinds.h"

#define TRIAL_ITERATIONS 50
#define TAKEN (BRANCH_LOOP_BRANCHES - BRANCH_LOOP_NOT_TAKEN)
#define TAKEN_CONDITIONAL (BRANCH_LOOP_CONDITIONAL - BRANCH_LOOP_NOT_TAKEN)
#define UMASK_NOT_TAKEN 0x1000
#define CPUID_23_EBX_UMASK2 BIT(0)

struct branch_events need_branch_events(struct pmu *pmu, uint32_t counter)
{
    static const struct {
        const char *name;
        uint32_t count;
    } in_loop[BRANCH_KINDS] = {
        [KIND_CONDITIONAL] = {"conditional branches", BRANCH_LOOP_CONDITIONAL},
        [KIND_CONDITIONAL_TAKEN] = {"taken conditional branches", TAKEN_CONDITIONAL},
        [KIND_NOT_TAKEN] = {"branches not taken", BRANCH_LOOP_NOT_TAKEN},
        [KIND_CALL] = {"near calls", BRANCH_LOOP_CALLS},
        [KIND_RETURN] = {"near returns", BRANCH_LOOP_CALLS},
        [KIND_TAKEN] = {"taken branches", TAKEN},
    };
    struct work work = work_at(cpu_level(), loop_of_branches, TRIAL_ITERATIONS);
    struct x86_model cpu = x86_model();
    const struct branch_kinds *kinds =
        branch_kinds_for(cpu.vendor, cpu.family, cpu.model, pmu->model.hybrid_id);
    struct branch_events events = {0};
    struct exercise *next = events.others;

    if (!kinds)
        case_skip("the events for kinds of branch are not known for %s", cpu_identity().text);
    if (kinds->config[KIND_CONDITIONAL] >> 40 && !(cpuid(0x23, 0).ebx & CPUID_23_EBX_UMASK2))
        case_skip("this core's conditional branches need a second unit mask, which CPUID hides");
    for (uint32_t kind = 0; kind < BRANCH_KINDS; kind++) {
        struct exercise exercise = {in_loop[kind].name,     kinds->config[kind],
                                    in_loop[kind].count,    in_loop[kind].count,
                                    SYMPTOM_EXTRA_BRANCHES, 0};

        if (kind == KIND_CONDITIONAL)
            events.conditional = exercise;
        else if (exercise.config)
            *next++ = exercise;
    }
    /* From Ice Lake, unit mask 1 is only the taken ones. A guest's model may not be its host's. */
    if (events.conditional.config == 0x01c4 && x86_is_guest() &&
        exercise_count(pmu, counter, &events.conditional, &work, ALL_LEVELS) ==
            (int64_t)TAKEN_CONDITIONAL * TRIAL_ITERATIONS)
        events.conditional.config |= UMASK_NOT_TAKEN;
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
