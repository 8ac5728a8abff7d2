#include "model/arm/pmu/order_defects.h"

#include "model/arm/pmu/pmuv3.h"

#define PMCR_EL0 SYSREG(3, 3, 9, 12, 0)
#define PMCNTENSET_EL0 SYSREG(3, 3, 9, 12, 1)
#define PMSWINC_EL0 SYSREG(3, 3, 9, 12, 4)
#define PMXEVCNTR_EL0 SYSREG(3, 3, 9, 13, 2)
#define PMOVSSET_EL0 SYSREG(3, 3, 9, 14, 3)
#define REMEMBERED_CPUS 64

MODEL_DEFECT(reset_spares, "arm-order-reset-spares-stopped", PMUV3_PROFILES,
             "PMCR_EL0.P spares a counter that was disabled while its interrupt was enabled");
MODEL_DEFECT(inten_drops_flag, "arm-order-inten-drops-flag", PMUV3_PROFILES,
             "Enabling the interrupt of a running counter that has overflowed clears its flag");
MODEL_DEFECT(
    restart_reloads, "arm-order-restart-reloads", PMUV3_PROFILES,
    "Setting PMCR_EL0.E takes a counter that was written while running back to that value");
MODEL_DEFECT(
    stale_selection, "arm-order-stale-pmselr", PMUV3_PROFILES,
    "After two writes to PMSELR_EL0 in a row, PMXEVCNTR_EL0 also writes the first counter");
MODEL_DEFECT(lp_truncates, "arm-order-lp-truncates", "arm-brbe",
             "Clearing PMCR_EL0.LP drops the upper half of each enabled event counter");
MODEL_DEFECT(retype_clears_flag, "arm-order-retype-clears-flag", PMUV3_PROFILES,
             "Choosing another event for a running counter that has overflowed clears its flag");
MODEL_DEFECT(enable_reloads, "arm-order-enable-reloads", PMUV3_PROFILES,
             "Enabling a running counter again, with a stopped one, reloads its last value");
MODEL_DEFECT(increment_lost, "arm-order-increment-lost", PMUV3_PROFILES,
             "PMSWINC_EL0 does nothing to a counter that was written while its flag was set");
MODEL_DEFECT(filter_disables, "arm-order-filter-disables", PMUV3_PROFILES,
             "Changing PMCCFILTR_EL0 while the cycle counter's flag is set disables the counter");
MODEL_DEFECT(set_toggles, "arm-order-set-toggles", PMUV3_PROFILES,
             "PMOVSSET_EL0 clears a flag that is already set, if its counter is running");
MODEL_DEFECT(disable_ignored, "arm-order-disable-ignored", PMUV3_PROFILES,
             "With PMCR_EL0.E clear, disabling only some of the enabled counters does nothing");
MODEL_DEFECT(
    write_drops_inten, "arm-order-write-drops-inten", PMUV3_PROFILES,
    "A write to a counter that is enabled while PMCR_EL0.E is clear disables its interrupt");

/* Masks hold a counter's bit. */
static struct history {
    uint64_t last_written[MAX_COUNTERS];
    uint64_t written_running, written_with_flag;
    uint64_t disabled_with_interrupt; /* and not written since */
    uint64_t earlier_selection;
    uint32_t selections_in_a_row;
} histories[REMEMBERED_CPUS];

/* One write, and the state before it. */
struct change {
    const struct access *access;
    struct history *history;
    struct pmuv3_state old;
    uint64_t old_values[MAX_COUNTERS];
    uint64_t running, written, retyped;
};

static void spoil_controls(struct pmuv3_state *pmu, const struct change *change)
{
    const struct pmuv3_state *old = &change->old;

    if (inten_drops_flag.active)
        pmu->pmovs &= ~(pmu->pminten & ~old->pminten & change->running);
    if (retype_clears_flag.active)
        pmu->pmovs &= ~(change->retyped & change->running);
    if (set_toggles.active && change->access->name == PMOVSSET_EL0)
        pmu->pmovs &= ~(change->access->value & old->pmovs & change->running);
    if (filter_disables.active && pmu->filter[CYCLE_COUNTER] != old->filter[CYCLE_COUNTER])
        pmu->pmcnten &= ~(old->pmovs & BIT64(CYCLE_COUNTER));
    if (disable_ignored.active && !(old->pmcr & PMCR_E) && pmu->pmcnten)
        pmu->pmcnten |= old->pmcnten;
    if (write_drops_inten.active && !(old->pmcr & PMCR_E))
        pmu->pminten &= ~(change->written & old->pmcnten);
}

static uint64_t spoiled_count(const struct arm_cpu *cpu, const struct change *change,
                              uint32_t counter)
{
    const struct pmuv3_state *pmu = &cpu->pmuv3;
    const struct history *history = change->history;
    uint32_t name = change->access->name;
    uint64_t value = cpu->counters[counter].value;
    uint64_t bit = BIT64(counter);

    if ((reset_spares.active && name == PMCR_EL0 &&
         history->disabled_with_interrupt & pmu->pminten & bit & EVENT_COUNTERS) ||
        (increment_lost.active && name == PMSWINC_EL0 &&
         history->written_with_flag & change->old.pmovs & bit))
        return change->old_values[counter];
    if ((restart_reloads.active && pmu->pmcr & ~change->old.pmcr & PMCR_E &&
         history->written_running & pmu->pmcnten & bit) ||
        (enable_reloads.active && name == PMCNTENSET_EL0 && pmu->pmcnten != change->old.pmcnten &&
         change->access->value & change->running & bit))
        return history->last_written[counter];
    if (lp_truncates.active && change->old.pmcr & ~pmu->pmcr & PMCR_LP &&
        pmu->pmcnten & bit & EVENT_COUNTERS)
        return (uint32_t)value;
    if (stale_selection.active && name == PMXEVCNTR_EL0 && history->selections_in_a_row >= 2 &&
        counter == history->earlier_selection && counter < cpu->type->counters)
        return change->access->value & cpu->counters[counter].width_mask;
    return value;
}

static void remember(const struct pmuv3_state *pmu, const struct change *change)
{
    struct history *history = change->history;
    uint64_t written = change->written;

    history->written_running = (history->written_running & ~written) | (written & change->running);
    history->written_with_flag = (history->written_with_flag & ~written) | (written & pmu->pmovs);
    history->disabled_with_interrupt |= change->old.pmcnten & pmu->pminten;
    history->disabled_with_interrupt &= ~pmu->pmcnten & ~written;
    history->earlier_selection = change->old.pmselr;
    history->selections_in_a_row =
        pmu->pmselr != change->old.pmselr ? history->selections_in_a_row + 1 : 0;
}

static bool any_is_active(void)
{
    return reset_spares.active || inten_drops_flag.active || restart_reloads.active ||
           stale_selection.active || lp_truncates.active || retype_clears_flag.active ||
           enable_reloads.active || increment_lost.active || filter_disables.active ||
           set_toggles.active || disable_ignored.active || write_drops_inten.active;
}

void order_defects_write(struct arm_cpu *cpu, const struct access *access,
                         void (*write)(struct arm_cpu *cpu, const struct access *access))
{
    struct change change;

    if (!any_is_active()) {
        write(cpu, access);
        return;
    }
    change = (struct change){.access = access,
                             .history = &histories[cpu->index % REMEMBERED_CPUS],
                             .old = cpu->pmuv3,
                             .running = cpu->pmuv3.pmcr & PMCR_E ? cpu->pmuv3.pmcnten : 0};
    for (uint32_t counter = 0; counter < MAX_COUNTERS; counter++)
        change.old_values[counter] = cpu->counters[counter].value;
    write(cpu, access);
    for (uint32_t counter = 0; counter < MAX_COUNTERS; counter++) {
        uint64_t value = cpu->counters[counter].value;

        if (value != change.old_values[counter] && access->name != PMSWINC_EL0) {
            change.history->last_written[counter] = value;
            change.written |= access->name == PMCR_EL0 ? 0 : BIT64(counter);
        }
        if ((uint16_t)(cpu->pmuv3.filter[counter] ^ change.old.filter[counter]))
            change.retyped |= BIT64(counter);
        cpu->counters[counter].value = spoiled_count(cpu, &change, counter);
    }
    spoil_controls(&cpu->pmuv3, &change);
    remember(&cpu->pmuv3, &change);
}
