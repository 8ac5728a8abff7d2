#include "arch/fault.h"
#include "arch/x86_64/virt/vmx.h"
#include "pmu/intel/intel.h"

static bool has_global_registers(const struct pmu *pmu)
{
    return pmu->version >= 2;
}

static bool has_fixed_counters(const struct pmu *pmu)
{
    return pmu->present >> INTEL_FIRST_FIXED;
}

static void intel_save(struct pmu *pmu)
{
    if (has_global_registers(pmu)) {
        x86_save_register(pmu, IA32_PERF_GLOBAL_CTRL);
        x86_save_register(pmu, IA32_DEBUGCTL);
    }
    if (has_fixed_counters(pmu))
        x86_save_register(pmu, IA32_FIXED_CTR_CTRL);
    x86_save_counters(pmu);
}

static void intel_reset(struct pmu *pmu)
{
    uint64_t flags = pmu->present | GLOBAL_STATUS_OVF_BUF |
                     (pmu->version >= 6 ? GLOBAL_STATUS_ARCH_PEBS : 0) |
                     (pmu->version >= 4 ? GLOBAL_STATUS_LBR_FRZ | GLOBAL_STATUS_CTR_FRZ : 0);

    vmx_load_global_control(0, 0);
    if (has_global_registers(pmu))
        msr_write(IA32_PERF_GLOBAL_CTRL, 0);
    if (has_fixed_counters(pmu))
        msr_write(IA32_FIXED_CTR_CTRL, 0);
    for_each_bit(index, pmu->present) {
        struct pmu_counter *counter = &pmu->counters[index];

        counter->control = 0;
        counter->side = SIDE_BOTH;
        if (counter->kind == COUNTER_GENERAL)
            msr_write(counter->control_register, 0);
        msr_write(counter->value_register, 0);
    }
    if (!has_global_registers(pmu))
        return;
    msr_write(IA32_PERF_GLOBAL_STATUS_RESET, msr_read(IA32_PERF_GLOBAL_STATUS) & flags);
    /* Keeps SMM handlers out of the counts. */
    msr_write(IA32_DEBUGCTL,
              pmu->capabilities & PERF_CAPABILITIES_SMM_FREEZE ? DEBUGCTL_FREEZE_WHILE_SMM : 0);
}

static void program_fixed(struct pmu *pmu, uint32_t counter, const struct pmu_setup *setup)
{
    uint64_t all = 0;

    pmu->counters[counter].control = (setup->levels & level_bit(LEVEL_KERNEL) ? FIXED_OS : 0) |
                                     (setup->levels & level_bit(LEVEL_USER) ? FIXED_USR : 0) |
                                     (setup->event->config & EVTSEL_ANY ? FIXED_ANY : 0) |
                                     (setup->interrupt ? FIXED_PMI : 0);
    for_each_bit(number, pmu->present >> INTEL_FIRST_FIXED)
        all |= pmu->counters[INTEL_FIRST_FIXED + number].control << (4 * number);
    msr_write(IA32_FIXED_CTR_CTRL, all);
}

/* Nehalem and Westmere need dummy events run on the first four counters ahead of a new one. */
static void flush_stale_events(const struct pmu *pmu)
{
    static const uint32_t dummies[] = {0x4300b5, 0x4300d2, 0x4300b1, 0x4300b1};
    uint64_t counters = pmu->present & low_bits(ARRAY_SIZE(dummies));
    uint64_t running = msr_read(IA32_PERF_GLOBAL_CTRL);
    uint64_t selectors[ARRAY_SIZE(dummies)];
    uint64_t counts[ARRAY_SIZE(dummies)];

    msr_write(IA32_PERF_GLOBAL_CTRL, 0);
    for_each_bit(index, counters) {
        const struct pmu_counter *counter = &pmu->counters[index];

        selectors[index] = msr_read(counter->control_register);
        counts[index] = msr_read(counter->value_register);
        msr_write(counter->control_register, dummies[index]);
        msr_write(counter->value_register, 0);
    }
    msr_write(IA32_PERF_GLOBAL_CTRL, counters);
    msr_write(IA32_PERF_GLOBAL_CTRL, 0);
    for_each_bit(index, counters) {
        msr_write(pmu->counters[index].control_register, selectors[index]);
        msr_write(pmu->counters[index].value_register, counts[index]);
    }
    msr_write(IA32_PERF_GLOBAL_CTRL, running);
}

static void intel_program(struct pmu *pmu, uint32_t counter, const struct pmu_setup *setup)
{
    if (counter < INTEL_FIRST_FIXED && has_global_registers(pmu) &&
        pmu_erratum(pmu, SYMPTOM_STALE_EVENT))
        flush_stale_events(pmu);
    pmu->counters[counter].side = setup->side;
    if (setup->event->extra_register)
        msr_write(setup->event->extra_register, setup->event->extra_value);
    if (counter >= INTEL_FIRST_FIXED)
        program_fixed(pmu, counter, setup);
    else
        x86_program_selector(pmu, counter, setup, 0);
}

static void intel_gate(const struct pmu *pmu, uint64_t counters, struct gate *gate)
{
    uint64_t in_host = counters;
    uint64_t in_guest = counters;

    for_each_bit(counter, counters) {
        in_host &= pmu->counters[counter].side == SIDE_GUEST ? ~BIT(counter) : UINT64_MAX;
        in_guest &= pmu->counters[counter].side == SIDE_HOST ? ~BIT(counter) : UINT64_MAX;
    }
    /* So a guest has to run inside the gate that was made last. */
    vmx_load_global_control(in_host, in_guest);
    x86_gate(pmu, in_host, gate, IA32_PERF_GLOBAL_CTRL);
}

static void intel_write(struct pmu *pmu, uint32_t counter, uint64_t value)
{
    /* A full-width register faults on bits that the counter lacks. */
    msr_write(pmu->counters[counter].value_register, value & pmu->counters[counter].mask);
}

static uint64_t intel_overflowed(const struct pmu *pmu)
{
    return has_global_registers(pmu) ? x86_read_fenced(IA32_PERF_GLOBAL_STATUS) & pmu->present
                                     : x86_wrapped(pmu);
}

static void intel_acknowledge(struct pmu *pmu, uint64_t counters)
{
    if (has_global_registers(pmu))
        msr_write(IA32_PERF_GLOBAL_STATUS_RESET,
                  counters | (pmu->freezing && pmu->version >= 4 ? GLOBAL_STATUS_CTR_FRZ : 0));
}

/* Versions 2 and 3 clear IA32_PERF_GLOBAL_CTRL on a PMI; later ones set CTR_Frz instead. */
static const char *intel_freeze_on_overflow(struct pmu *pmu)
{
    if (!has_global_registers(pmu))
        return "freezing on a PMI needs PMU version 2";
    msr_write(IA32_DEBUGCTL, msr_read(IA32_DEBUGCTL) | DEBUGCTL_FREEZE_PERFMON_ON_PMI);
    if (access_faulted(NULL))
        return "setting IA32_DEBUGCTL.FREEZE_PERFMON_ON_PMI faulted";
    if (!(msr_read(IA32_DEBUGCTL) & DEBUGCTL_FREEZE_PERFMON_ON_PMI))
        return "IA32_DEBUGCTL.FREEZE_PERFMON_ON_PMI ignored the write";
    pmu->freezing = true;
    return NULL;
}

static bool intel_read_smi_count(const struct pmu *pmu, uint64_t *count)
{
    (void)pmu;
    *count = (uint32_t)msr_read(MSR_SMI_COUNT);
    return !access_faulted(NULL);
}

static struct phrase intel_describe_control(const struct pmu *pmu, uint32_t counter)
{
    uint64_t value = msr_read(pmu->counters[counter].control_register);

    return counter >= INTEL_FIRST_FIXED ? phrase("IA32_FIXED_CTR_CTRL=0x%lx", value)
                                        : phrase("IA32_PERFEVTSEL%u=0x%lx", counter, value);
}

static struct phrase intel_describe_status(const struct pmu *pmu)
{
    if (!has_global_registers(pmu))
        return phrase("version 1 has no status register");
    return phrase("IA32_PERF_GLOBAL_STATUS=0x%lx", msr_read(IA32_PERF_GLOBAL_STATUS));
}

const struct pmu_driver intel_driver = {
    .name = "intel",
    .family = FAMILY_INTEL,
    .probe = intel_enumerate,
    .save = intel_save,
    .restore = x86_restore,
    .reset = intel_reset,
    .program = intel_program,
    .gate = intel_gate,
    .read = x86_read,
    .write = intel_write,
    .overflowed = intel_overflowed,
    .acknowledge = intel_acknowledge,
    .freeze_on_overflow = intel_freeze_on_overflow,
    .read_smi_count = intel_read_smi_count,
    .describe_control = intel_describe_control,
    .describe_status = intel_describe_status,
};

PMU_DRIVER(intel_driver);
