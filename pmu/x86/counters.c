#include "pmu/x86/counters.h"

#include "arch/fault.h"
#include "lib/string.h"

#define AMD_PATCH_LEVEL 0x8b
#define CORE_TYPE_CORE 0x40

void x86_program_selector(struct pmu *pmu, uint32_t counter, const struct pmu_setup *setup,
                          uint64_t more_bits)
{
    struct pmu_counter *target = &pmu->counters[counter];
    bool enable =
        pmu->features & PMU_GLOBAL_CONTROL || msr_read(target->control_register) & EVTSEL_EN;

    target->control = setup->event->config | more_bits | EVTSEL_EN |
                      (setup->levels & level_bit(LEVEL_USER) ? EVTSEL_USR : 0) |
                      (setup->levels & level_bit(LEVEL_KERNEL) ? EVTSEL_OS : 0) |
                      (setup->interrupt ? EVTSEL_INT : 0);
    msr_write(target->control_register, target->control & ~(enable ? 0 : EVTSEL_EN));
}

void x86_gate(const struct pmu *pmu, uint64_t counters, struct gate *gate, uint32_t global_control)
{
    gate->count = 0;
    if (pmu->features & PMU_GLOBAL_CONTROL) {
        gate->writes[gate->count++] = (struct toggle){global_control, counters, 0};
        return;
    }
    for_each_bit(index, counters) {
        const struct pmu_counter *counter = &pmu->counters[index];

        gate->writes[gate->count++] = (struct toggle){counter->control_register, counter->control,
                                                      counter->control & ~EVTSEL_EN};
    }
}

uint64_t x86_read_fenced(uint32_t msr)
{
    __asm__ volatile("lfence" ::: "memory");
    return msr_read(msr);
}

uint64_t x86_read(const struct pmu *pmu, uint32_t counter)
{
    return x86_read_fenced(pmu->counters[counter].value_register);
}

uint64_t x86_wrapped(const struct pmu *pmu)
{
    uint64_t wrapped = 0;

    for_each_bit(counter, pmu->armed) {
        if (!(x86_read(pmu, counter) & BIT(pmu->counters[counter].width - 1)))
            wrapped |= BIT(counter);
    }
    return wrapped;
}

void x86_save_register(struct pmu *pmu, uint32_t msr)
{
    uint64_t value;

    access_faulted(NULL);
    value = msr_read(msr);
    if (!access_faulted(NULL))
        pmu->saved[pmu->saved_count++] = (struct pmu_saved_register){msr, value};
}

void x86_save_counters(struct pmu *pmu)
{
    for_each_bit(index, pmu->present) {
        if (pmu->counters[index].kind == COUNTER_GENERAL)
            x86_save_register(pmu, pmu->counters[index].control_register);
        x86_save_register(pmu, pmu->counters[index].value_register);
    }
}

void x86_restore(struct pmu *pmu)
{
    pmu_reset(pmu);
    for (uint32_t left = pmu->saved_count; left--;)
        msr_write(pmu->saved[left].number, pmu->saved[left].value);
}

bool x86_is_amd(void)
{
    struct x86_model model = x86_model();

    return !strcmp(model.vendor, "AuthenticAMD") || !strcmp(model.vendor, "HygonGenuine");
}

bool x86_is_guest(void)
{
    return cpuid(1, 0).ecx & CPUID_1_ECX_HYPERVISOR;
}

void x86_identify(struct pmu *pmu)
{
    struct x86_model model = x86_model();
    struct cpu_facts facts = {.maker = x86_is_amd() ? MAKER_AMD : MAKER_INTEL,
                              .family = model.family,
                              .model = model.model,
                              .stepping = field(cpuid(1, 0).eax, 3, 0),
                              .is_guest = x86_is_guest(),
                              .is_big_core = field(pmu->model.hybrid_id, 31, 24) == CORE_TYPE_CORE};

    if (facts.maker == MAKER_AMD && !facts.is_guest)
        facts.microcode = (uint32_t)msr_read(AMD_PATCH_LEVEL);
    errata_identify(pmu, &facts);
}
