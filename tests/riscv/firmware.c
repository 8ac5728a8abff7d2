/* What RISC-V firmware owes the PMU, apart from the SBI calls: its interrupt. */
#include "arch/riscv64/state.h"
#include "pmu/riscv/riscv.h"
#include "tests/support/observe.h"
#include "tests/support/sampler.h"

#define PERIOD 1000

static void check_interrupt(struct pmu *pmu, void *unused)
{
    struct sampler sampler = {.pmu = pmu};
    const struct sample *sample;

    (void)unused;
    if (!expect(overflow_interrupt_is_delegated(),
                "expected sie.LCOFIE to be writable, since %s lists Sscofpmf, but it stays 0. "
                "Firmware is the likely cause: it should set bit 13 of mideleg. If it does, the "
                "hart is at fault",
                machine.platform.source))
        return;
    sampler.counter = need_interrupting_counter(pmu);
    sampler.event = pmu_reference_event(pmu, sampler.counter);
    if (!sampler.event || !sampler_open(&sampler, 1))
        case_skip("counter %u does not count", sampler.counter);
    sample = sampler_take(&sampler, PERIOD);
    interrupt_disconnect(&overflow_interrupt);
    if (sample->outcome == SAMPLE_UNREACHED)
        case_skip("counter %u does not get to its overflow", sampler.counter);
    expect(sample->outcome != SAMPLE_LOST,
           "expected LCOFI to fire when %s overflowed, read %s. Firmware is the likely cause: "
           "sbi_pmu_counter_start should clear OF in the counter's mhpmevent",
           pmu->counters[sampler.counter].name, sample->status.text);
}

CASE_WITH(&riscv_driver, CASE_ONCE, firmware, interrupt,
          "the overflow interrupt is delegated and really fires, on every hart")
{
    case_rule(firmware_names_interrupt);
    if (!machine.platform.sscofpmf)
        case_skip("%s", overflow_interrupt.unavailable(ROUTE_IRQ));
    case_on_every_cpu(check_interrupt, NULL);
}
