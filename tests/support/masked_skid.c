#include "tests/support/masked_skid.h"

#define SAMPLES_SHARE 5
/* So few could all fall on the steps that are open. */
#define SAMPLES_AT_LEAST 20

RULE(nmi_passes_mask,
     "An overflow that is delivered as an NMI, or above the masked priority, is taken while "
     "ordinary "
     "interrupts are masked.",
     "The hypervisor injects it only when the guest next unmasks interrupts.",
     INTEL_SDM("6.7 and 6.8.1"), LINUX(AMD, "arch/x86/events/core.c, perf_events_lapic_init()"),
     SECOND_HAND(ARM, "QEMU 11.1 target/arm/cpu-irq.c, arm_excp_unmasked()"),
     LINUX(ARM, "drivers/irqchip/irq-gic-v3.c, gic_irq_nmi_setup()"));

static struct {
    const struct masked_skid *masked;
    uint64_t while_masked;
} current;

static void run_work(const struct work *work)
{
    if (current.masked->before_work)
        current.masked->before_work();
    (level_run)(work);
}

static bool note_position(struct sampler *sampler, struct interruption *interruption)
{
    int32_t step = workload_step_at(sampler->workload, interruption->pc);

    /* The mask may take a step or two to act. */
    current.while_masked += step > MASKED_STEPS / 10 && step < MASKED_STEPS;
    return false;
}

static bool take_series(struct pmu *pmu, enum event_meaning meaning, struct skid_series *series)
{
    const struct masked_skid *masked = current.masked;
    struct work where = {.run_at_level = run_work, .level = cpu_level()};
    struct sampler sampler = {.pmu = pmu,
                              .event = &pmu->events[meaning],
                              .route = masked->route,
                              .workload = masked->workload,
                              .where = &where,
                              .on_interrupt = note_position};

    *series = series_for(sampler.event, phrase("%s.masked", masked->route_name).text);
    series->samples = MAX(series->samples / SAMPLES_SHARE, SAMPLES_AT_LEAST);
    /* Other cases of the suite report an event that never interrupts. */
    series->may_be_dead = true;
    if (!series_take_anywhere(series, &sampler))
        return false;
    series_report(series, sampler.event);
    return true;
}

void measure_masked_skid(struct pmu *pmu, const struct masked_skid *masked)
{
    struct skid_series series;

    current.masked = masked;
    current.while_masked = 0;
    if (!take_series(pmu, EVENT_INSTRUCTIONS, &series) &&
        (case_has_failed() || !take_series(pmu, EVENT_CYCLES, &series)))
        case_skip("neither instructions nor cycles gave any samples by %s", masked->route_name);
    if (masked->passes_mask)
        expect_rule(nmi_passes_mask, current.while_masked,
                    "expected most of %lu interrupts while others are masked, but each waited for "
                    "the end of the mask; %s",
                    series.histogram->samples, overflow_interrupt.describe(masked->route).text);
}
