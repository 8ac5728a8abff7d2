/*
 * When a PMUv3 counter counts, and when the PMU interrupts: CountPMUEvents(),
 * AArch64_IncrementEventCounter() and CheckForPMUOverflow() in Arm's pseudocode.
 */
#include "tests/explore/aarch64/pmuv3.h"

struct pmuv3_layout pmuv3_layout;
struct pmuv3_controls pmuv3_controls;

/* Interrupts that may have been taken, or latched by the GIC, and have not been counted. */
static uint64_t uncounted;

uint64_t pmuv3_reserved(void)
{
    return low_bits(pmuv3_layout.event_counters) &
           ~low_bits((uint32_t)(pmuv3_controls.mdcr & MDCR_EL2_HPMN));
}

static uint64_t globally_enabled(void)
{
    return (pmuv3_controls.pmcr & PMCR_E ? ~pmuv3_reserved() : 0) |
           (pmuv3_controls.mdcr & MDCR_EL2_HPME ? pmuv3_reserved() : 0);
}

static uint32_t levels_of(uint32_t counter)
{
    uint64_t type = pmuv3_controls.types[counter];
    uint64_t mdcr = pmuv3_controls.mdcr;
    bool prohibited = mdcr & MDCR_EL2_HPMD && !(pmuv3_reserved() & BIT(counter));

    if (counter == ARMV8_CYCLE_COUNTER)
        prohibited = (prohibited && pmuv3_controls.pmcr & PMCR_DP) || mdcr & MDCR_EL2_HCCD;
    return (!(type & PMEVTYPER_U) == !(type & PMEVTYPER_NSU) ? level_bit(LEVEL_USER) : 0) |
           (!(type & PMEVTYPER_P) == !(type & PMEVTYPER_NSK) ? level_bit(LEVEL_KERNEL) : 0) |
           (type & PMEVTYPER_NSH && !prohibited ? level_bit(LEVEL_HYP) : 0);
}

static enum source source_of(const struct pmu *pmu, uint32_t counter, uint64_t event)
{
    if (counter == ARMV8_CYCLE_COUNTER && (pmuv3_controls.pmcr & (PMCR_D | PMCR_LC)) == PMCR_D)
        return SOURCE_UNKNOWN;
    if (counter >= ARMV8_CYCLE_COUNTER)
        return reference_source(
            pmu, counter,
            pmu->events[counter == ARMV8_CYCLE_COUNTER ? EVENT_CYCLES : EVENT_INSTRUCTIONS].config);
    if (event < COMMON_EVENTS && pmuv3_layout.absent_events & BIT(event))
        return SOURCE_NOTHING;
    if (event - ARMV8_EXTENDED_EVENTS < COMMON_EVENTS &&
        pmuv3_layout.absent_extended_events & BIT(event - ARMV8_EXTENDED_EVENTS))
        return SOURCE_NOTHING;
    if (event == EVENT_SW_INCR && pmuv3_layout.events & BIT(event))
        return SOURCE_SOFTWARE;
    if (event == EVENT_CHAIN && pmuv3_layout.events & BIT(event))
        return counter % 2 ? SOURCE_CHAIN : SOURCE_NOTHING;
    return reference_source(pmu, counter, event);
}

/* The threshold is out of reach, so its condition is the same in every cycle. */
static enum source with_threshold(enum source plain, uint64_t type)
{
    uint32_t condition = (uint32_t)field(type, 63, 61) & ~(uint32_t)TC_COUNT;

    if (!(type & TYPE_THRESHOLD))
        return plain;
    if (plain == SOURCE_UNKNOWN || plain == SOURCE_NOTHING)
        return SOURCE_UNKNOWN;
    if (type & PMEVTYPER_TE)
        return SOURCE_STARTS;
    if (condition == TC_EQUAL || condition == TC_AT_LEAST)
        return SOURCE_NOTHING;
    return type & PMEVTYPER_TC(TC_COUNT) ? SOURCE_CYCLES : plain;
}

static bool overflows_late(uint32_t counter)
{
    if (counter == ARMV8_CYCLE_COUNTER)
        return pmuv3_controls.pmcr & PMCR_LC;
    if (pmuv3_reserved() & BIT(counter))
        return pmuv3_controls.mdcr & MDCR_EL2_HLP;
    return counter == ARMV8_INSTRUCTION_COUNTER || pmuv3_controls.pmcr & PMCR_LP;
}

static void set_freezes(struct reference *reference)
{
    uint64_t reserved = pmuv3_reserved();
    uint64_t first = reference->subject->counters & ~reserved & ~CYCLE_COUNTER_BIT;

    reference->freezes[0] = reference->freezes[1] = (struct freeze){0};
    /* Arm's pseudocode lets the cycle counter's flag freeze them. Its register pages do not. */
    if (pmuv3_controls.pmcr & PMCR_FZO)
        reference->freezes[0] =
            (struct freeze){first | (pmuv3_controls.pmcr & PMCR_DP ? CYCLE_COUNTER_BIT : 0), first,
                            CYCLE_COUNTER_BIT, first, CYCLE_COUNTER_BIT};
    if (pmuv3_controls.mdcr & MDCR_EL2_HPMFZO)
        reference->freezes[1] = (struct freeze){reserved, reserved, 0, reserved, 0};
}

void pmuv3_reconfigure(struct reference *reference, uint64_t counters)
{
    const struct subject *subject = reference->subject;
    uint64_t enabled = pmuv3_controls.enables & globally_enabled();

    for_each_bit(counter, counters & subject->counters) {
        uint64_t event = pmuv3_controls.types[counter] & TYPE_EVENT;

        reference_configure(
            reference, counter,
            (struct controls){
                .source = (uint8_t)with_threshold(source_of(subject->pmu, counter, event),
                                                  pmuv3_controls.types[counter]),
                .levels = (uint8_t)levels_of(counter),
                .enabled = enabled & BIT(counter),
                .interrupts = pmuv3_controls.interrupt_enables & BIT(counter),
                .overflow_width = overflows_late(counter) ? 64 : 32,
                .event = pmuv3_controls.types[counter] & (TYPE_EVENT | TYPE_THRESHOLD),
            });
        if (reference->counters[counter].controls.source == SOURCE_CHAIN)
            reference_undate(reference, BIT(counter - 1));
    }
    set_freezes(reference);
}

void pmuv3_reset(struct reference *reference)
{
    pmuv3_controls = (struct pmuv3_controls){.pmcr = pmuv3_layout.pmcr,
                                             .user = pmuv3_layout.user,
                                             .user_counters = reference->subject->counters,
                                             .mdcr = pmuv3_layout.mdcr};
    uncounted = 0;
    pmuv3_reconfigure(reference, UINT64_MAX);
}

void pmuv3_overflow(struct reference *reference, uint32_t counter, enum overflow overflow)
{
    const struct controls *above = &reference->counters[counter + 1].controls;
    uint32_t levels = reference->counters[counter].controls.levels & cpu_levels();
    bool certain;

    if (counter % 2 || counter + 1 >= pmuv3_layout.event_counters || overflows_late(counter) ||
        above->source != SOURCE_CHAIN || !above->enabled)
        return;
    /* The overflow itself may freeze the upper half, and a pair may not span two ranges. */
    certain = overflow == OVERFLOW_CERTAIN && !(levels & ~above->levels) &&
              !(reference->freezes[0].members | reference->freezes[1].members) &&
              (pmuv3_controls.mdcr & MDCR_EL2_HPMN) != counter + 1;
    reference_add(reference, counter + 1, certain, 1);
    /* It may have been carried before the upper half was last read. */
    reference->counters[counter + 1].was_read = false;
}

static bool raises_line(uint64_t flags)
{
    return flags & pmuv3_controls.interrupt_enables & globally_enabled();
}

void pmuv3_note_line(const struct reference *reference)
{
    if (pmuv3_layout.edge_triggered && raises_line(reference->maybe_flags))
        uncounted++;
}

/* The handler disconnects the source, so each statement takes at most one. */
struct interrupt_bounds pmuv3_interrupts(const struct reference *reference)
{
    return (struct interrupt_bounds){
        raises_line(reference->flags) && !pmuv3_layout.edge_triggered,
        uncounted + raises_line(reference->maybe_flags),
        reference->maybe_flags & pmuv3_controls.interrupt_enables & ~reference->enabled ? ON(LINE)
                                                                                        : 0};
}

void pmuv3_unmasked(struct reference *reference, const struct interrupt_bounds *counted)
{
    uncounted = counted ? 0 : uncounted + raises_line(reference->maybe_flags);
}
