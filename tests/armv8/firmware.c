/* What Arm firmware owes the PMU: its interrupt, its counters, and keeping EL3 out of them. */
#include "arch/aarch64/gic.h"
#include "arch/aarch64/psci.h"
#include "arch/fault.h"
#include "pmu/armv8/armv8.h"
#include "tests/support/sampler.h"

#define PSCI_VERSION_FUNCTION UINT32_C(0x84000000)
#define BRBIDR0_EL1 S2_1_C9_C2_0
#define DEBUGVER_V8P2 8
#define SECURE_CALLS 16

static void blame_the_tables(struct pmu *pmu, const char *problem)
{
    uint32_t wired = armv8_find_wired_interrupt(pmu);

    case_fail("%s. Firmware is the likely cause: set the MADT's Performance Interrupt GSIV, or the "
              "interrupts of the device tree's pmu node, to %s",
              problem,
              wired ? phrase("INTID %u, which the overflow does raise", wired).text
                    : "the line that this core's PMU is wired to; the overflow raised none");
}

static void check_interrupt(struct pmu *pmu, void *unused)
{
    struct sampler sampler = {
        .pmu = pmu, .event = &pmu->events[EVENT_CYCLES], .counter = ARMV8_CYCLE_COUNTER};
    const struct sample *sample;

    (void)unused;
    if (!cpu_current()->state->gic.private_base || *machine.platform.pmu_interrupt_behind)
        need_route(ROUTE_IRQ);
    if (cpu_current()->description->pmu_interrupt_was_probed) {
        blame_the_tables(
            pmu,
            phrase("expected a PMU interrupt in %s, read INTID 0", machine.platform.source).text);
        return;
    }
    if (!sampler_open(&sampler, 1))
        case_skip("the cycle counter does not count");
    sample = sampler_take(&sampler, pmu->min_period);
    interrupt_disconnect(&overflow_interrupt);
    if (sample->outcome == SAMPLE_UNREACHED)
        case_skip("the cycle counter does not overflow");
    /* If a flag that software sets does reach the line, the PMU is at fault and not the tables. */
    if (sample->outcome != SAMPLE_LOST ||
        armv8_find_wired_interrupt(pmu) == cpu_current()->description->pmu_interrupt)
        case_pass_rule(NULL);
    else
        blame_the_tables(pmu,
                         phrase("expected %s, to fire when PMCCNTR_EL0 overflowed, but it did not",
                                overflow_interrupt.describe(ROUTE_IRQ).text)
                             .text);
}

CASE_WITH(&armv8_driver, CASE_ONCE, firmware, interrupt,
          "firmware's tables name a PMU interrupt that really fires, on every CPU")
{
    case_rule(firmware_names_interrupt);
    case_on_every_cpu(check_interrupt, NULL);
}

static void check_partition(struct pmu *pmu, void *unused)
{
    uint64_t mdcr = pmu->saved[SAVED_MDCR_EL2].value;
    uint32_t counters = PMCR_N(pmu->saved[SAVED_PMCR].value);

    (void)unused;
    expect(
        (mdcr & MDCR_EL2_HPMN) == counters,
        "expected MDCR_EL2.HPMN to be PMCR_EL0.N, %u, at entry, read MDCR_EL2=0x%lx. Firmware is "
        "the likely cause: it should keep the field's reset value, as TF-A does from 2.8",
        counters, mdcr);
}

CASE_WITH(&armv8_driver, CASE_ONCE | CASE_NEEDS_NO_COUNTS, firmware, hpmn,
          "MDCR_EL2.HPMN gives EL1 every counter at entry")
{
    case_rule(firmware_gives_el1_counters);
    if (cpu_level() != LEVEL_HYP)
        case_skip("MDCR_EL2 needs entry at EL2");
    case_on_every_cpu(check_partition, NULL);
}

static void call_firmware(uint64_t calls)
{
    while (calls--)
        psci_call(PSCI_VERSION_FUNCTION, 0, 0, 0);
}

/* Why firmware has no control that keeps all of its work out of the counter, or NULL. */
static const char *why_el3_may_count(const struct pmu *pmu, uint32_t counter)
{
    if (counter == ARMV8_CYCLE_COUNTER)
        return pmu->version < PMUV3P5 ? "MDCR_EL3.SCCD came with PMUv3p5" : NULL;
    return field(sysreg_read(ID_AA64DFR0_EL1), 3, 0) < DEBUGVER_V8P2
               ? "before Debugv8p2 the external debug interface overrides MDCR_EL3.SPME"
               : NULL;
}

/* With P, U and M set and the rest clear, EL3 is the only level that the filter lets through. */
CASE_WITH(&armv8_driver, CASE_MAY_ONLY_REPORT, firmware, el3_leak,
          "no counter counts EL3's work behind an SMC")
{
    struct work work = work_at(cpu_level(), call_firmware, SECURE_CALLS);

    case_rule(firmware_work_uncounted);
    if (!el3_exists() || machine.platform.psci != PSCI_SMC)
        case_skip("there is no EL3 to call by SMC");
    for_each_bit(counter, pmu->present & (BIT(0) | BIT(ARMV8_CYCLE_COUNTER))) {
        struct pmu_setup setup = {.event = pmu_reference_event(pmu, counter)};
        int64_t leaked;

        if (!setup.event)
            continue;
        pmu_program(pmu, counter, &setup);
        armv8_type_write(counter, pmu->counters[counter].control | PMEVTYPER_M);
        leaked = count_on(pmu, counter, &work, 0) / SECURE_CALLS;
        case_measure(leaked, "events", "firmware.el3_leak.%s",
                     counter_kind_name(pmu->counters[counter].kind));
        if (why_el3_may_count(pmu, counter)) {
            if (leaked > 0)
                case_note("firmware cannot keep %s from counting some of its work: %s",
                          pmu->counters[counter].name, why_el3_may_count(pmu, counter));
            continue;
        }
        expect(
            leaked <= 0,
            "counter %u: expected no %s at EL3, read %ld per SMC from %s. Firmware is the likely "
            "cause: it should clear MDCR_EL3.SPME, and set SCCD and MCCD",
            counter, setup.event->name, leaked, pmu_describe(pmu, counter).text);
    }
}

CASE_WITH(&armv8_driver, CASE_NEEDS_NO_COUNTS | CASE_NEEDS_FIRMWARE, firmware, pmuv3p9,
          "firmware lets the registers of PMUv3p9 through")
{
    struct fault fault;

    case_rule(firmware_opens_registers);
    if (pmu->version < PMUV3P9 || !el3_exists())
        case_skip("this needs PMUv3p9 and an EL3");
    sysreg_read(PMUACR_EL1);
    expect(!access_faulted(&fault),
           "expected to read PMUACR_EL1, but %s. Firmware is the likely cause: it should set "
           "MDCR_EL3.EnPM2, as TF-A does from 2.13",
           fault_describe(&fault).text);
}

CASE_WITH(&armv8_driver, CASE_NEEDS_NO_COUNTS | CASE_NEEDS_FIRMWARE, firmware, brbe,
          "firmware lets the registers of BRBE through")
{
    struct fault fault;

    case_rule(firmware_opens_registers);
    if (!field(sysreg_read(ID_AA64DFR0_EL1), 55, 52) || !el3_exists())
        case_skip("this needs BRBE and an EL3");
    sysreg_read(BRBIDR0_EL1);
    expect(!access_faulted(&fault),
           "expected to read BRBIDR0_EL1, but %s. Firmware is the likely cause: it should set "
           "MDCR_EL3.SBRBE",
           fault_describe(&fault).text);
}

CASE_WITH(&armv8_driver, CASE_NEEDS_NO_COUNTS | CASE_ONLY_REPORTS, firmware, flags,
          "which flags and enables were set at entry, where Arm resets them to UNKNOWN")
{
    uint64_t overflowed = pmu->saved[SAVED_PMOVS].value & pmu->present;
    uint64_t interrupting = pmu->saved[SAVED_PMINTEN].value & pmu->present;

    case_measure(count_bits(overflowed), "counters", "firmware.stale_flags");
    if (overflowed || interrupting)
        case_note("PMOVSSET_EL0 was 0x%lx and PMINTENSET_EL1 0x%lx at entry; software has to clear "
                  "both before it sets PMCR_EL0.E",
                  overflowed, interrupting);
}
