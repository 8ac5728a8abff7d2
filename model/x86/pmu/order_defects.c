#include "model/x86/pmu/order_defects.h"

#include <string.h>

#define GLOBAL "intel-* amd-zen4"
#define REMEMBERED_CPUS 64

MODEL_DEFECT(write_clears_flag, "x86-order-write-clears-flag", GLOBAL,
             "After an overflow and a stop by EN, a write to the counter clears its flag");
MODEL_DEFECT(restart_clears_flag, "x86-order-restart-clears-flag", GLOBAL,
             "After an overflow and a stop by EN, setting EN again clears the flag");
MODEL_DEFECT(retype_clears_flag, "x86-order-retype-clears-flag", GLOBAL,
             "Choosing another event for a running counter that has overflowed clears its flag");
MODEL_DEFECT(filter_reloads, "x86-order-filter-reloads", EVERY_X86,
             "Swapping USR for OS on a running counter takes it back to the last value written");
MODEL_DEFECT(int_reloads, "x86-order-int-reloads", EVERY_X86,
             "Clearing INT alone on a running counter takes it back to the last value written");
MODEL_DEFECT(clear_reloads, "x86-order-clear-reloads", GLOBAL,
             "Clearing a running counter's flag, with another flag set, reloads its last value");
MODEL_DEFECT(second_write_lost, "x86-order-second-write-lost", EVERY_X86,
             "A running counter that has just been written ignores a further, smaller value");
MODEL_DEFECT(enable_returns, "x86-order-enable-returns", GLOBAL,
             "After EN and then the global bit are cleared, setting the global bit sets EN too");
MODEL_DEFECT(enable_joins, "x86-order-enable-joins", GLOBAL,
             "Setting EN while another counter runs also sets the counter's global bit");
MODEL_DEFECT(stop_clears_next, "x86-order-stop-clears-next-flag", GLOBAL,
             "Stopping a running counter by EN clears the flag of the next one");
MODEL_DEFECT(fixed_reloads, "intel-order-fixed-reloads", "intel-*",
             "Stopping one running fixed counter takes another back to the last value written");
MODEL_DEFECT(set_flag_follows, "x86-order-set-flag-follows", "intel-skylake amd-zen4",
             "A flag that software set goes when its counter is next started by the global bit");

/* Masks hold a counter's bit. */
static struct history {
    uint64_t last_written[MAX_COUNTERS];
    uint64_t just_written;  /* by the write before this one */
    uint64_t stopped_by_en; /* while its global bit was set */
    uint64_t stopped_twice; /* and then by its global bit */
    uint64_t set_by_software;
} histories[REMEMBERED_CPUS];

/* What one write did to one counter. */
struct change {
    struct cpu *cpu;
    struct history *history;
    const struct order_snapshot *before;
    struct counter *counter;
    uint64_t bit, old_value, last_written;
    uint64_t select_changed;
    bool was_running, had_flag, written;
};

bool order_defects_active(void)
{
    return write_clears_flag.active || restart_clears_flag.active || retype_clears_flag.active ||
           filter_reloads.active || int_reloads.active || clear_reloads.active ||
           second_write_lost.active || enable_returns.active || enable_joins.active ||
           stop_clears_next.active || fixed_reloads.active || set_flag_follows.active;
}

void order_defects_before(const struct cpu *cpu, struct order_snapshot *before)
{
    memcpy(before->counters, cpu->general, sizeof(cpu->general));
    memcpy(before->counters + MAX_GENERAL_COUNTERS, cpu->fixed, sizeof(cpu->fixed));
    before->global_ctrl = cpu->global_ctrl;
    before->global_status = cpu->global_status;
}

static uint64_t running_in(const struct order_snapshot *state)
{
    uint64_t enabled = 0;

    for (uint32_t slot = 0; slot < MAX_COUNTERS; slot++)
        enabled |= state->counters[slot].select & EVTSEL_EN ? BIT64(state->counters[slot].bit) : 0;
    return enabled & state->global_ctrl;
}

static void spoil_flags(const struct change *change)
{
    struct cpu *cpu = change->cpu;
    bool stopped_by_en = change->history->stopped_by_en & change->bit;
    bool en_changed = change->select_changed == EVTSEL_EN;
    bool started = cpu->global_ctrl & ~change->before->global_ctrl & change->bit;

    if ((write_clears_flag.active && stopped_by_en && change->written) ||
        (restart_clears_flag.active && stopped_by_en && en_changed) ||
        (retype_clears_flag.active && change->was_running && change->counter->select & EVTSEL_EN &&
         (uint16_t)change->select_changed) ||
        (set_flag_follows.active && started && change->history->set_by_software & change->bit))
        cpu->global_status &= ~change->bit;
    if (stop_clears_next.active && change->was_running && en_changed)
        cpu->global_status &= ~(change->bit << 1);
}

static void spoil_count(const struct change *change, uint64_t fixed_stopped)
{
    struct counter *counter = change->counter;
    uint64_t flags = change->cpu->global_status;

    if (!change->was_running)
        return;
    if ((filter_reloads.active && change->select_changed == (EVTSEL_USR | EVTSEL_OS) &&
         !(counter->select & EVTSEL_USR) != !(counter->select & EVTSEL_OS)) ||
        (int_reloads.active && change->select_changed == EVTSEL_INT &&
         !(counter->select & EVTSEL_INT)) ||
        (clear_reloads.active && change->had_flag && !(flags & change->bit) && flags & UINT32_MAX &&
         !(counter->select & EVTSEL_INT)) ||
        (fixed_reloads.active && counter->bit >= FIRST_FIXED_BIT && fixed_stopped &&
         !change->select_changed))
        counter->value = change->last_written;
    if (second_write_lost.active && change->history->just_written & change->bit &&
        counter->value < change->old_value)
        counter->value = change->old_value;
}

static void spoil_enables(const struct change *change)
{
    struct cpu *cpu = change->cpu;

    if (enable_returns.active && change->history->stopped_twice & change->bit &&
        cpu->global_ctrl & change->bit)
        change->counter->select |= EVTSEL_EN;
    if (enable_joins.active && change->select_changed & change->counter->select & EVTSEL_EN &&
        running_in(change->before) & ~change->bit)
        cpu->global_ctrl |= change->bit;
}

static void remember(const struct change *change)
{
    struct history *history = change->history;
    const struct cpu *cpu = change->cpu;

    if (change->select_changed) {
        history->stopped_by_en &= ~change->bit;
        history->stopped_twice &= ~change->bit;
    }
    if (change->was_running && change->select_changed == EVTSEL_EN)
        history->stopped_by_en |= change->bit;
    history->stopped_twice |= history->stopped_by_en & change->bit & ~cpu->global_ctrl;
    history->just_written &= ~change->bit;
    history->just_written |= change->written ? change->bit : 0;
    history->set_by_software |= change->had_flag ? 0 : change->bit;
    history->set_by_software &= cpu->global_status;
}

void order_defects_after(struct cpu *cpu, const struct order_snapshot *before)
{
    struct history *history = &histories[cpu->index % REMEMBERED_CPUS];
    uint64_t running = running_in(before);
    struct order_snapshot after;
    uint64_t fixed_stopped;

    order_defects_before(cpu, &after);
    fixed_stopped = (running & ~running_in(&after) & cpu->global_ctrl) >> FIRST_FIXED_BIT;
    for (uint32_t slot = 0; slot < MAX_COUNTERS; slot++) {
        const struct counter *old = &before->counters[slot];
        struct counter *counter = slot < MAX_GENERAL_COUNTERS
                                      ? &cpu->general[slot]
                                      : &cpu->fixed[slot - MAX_GENERAL_COUNTERS];
        struct change change = {.cpu = cpu,
                                .history = history,
                                .before = before,
                                .counter = counter,
                                .bit = BIT64(counter->bit),
                                .old_value = old->value,
                                .last_written = history->last_written[slot],
                                .select_changed = old->select ^ counter->select,
                                .was_running = running & BIT64(counter->bit),
                                .had_flag = before->global_status & BIT64(counter->bit),
                                .written = old->value != counter->value};

        if (change.written)
            history->last_written[slot] = counter->value;
        spoil_flags(&change);
        spoil_count(&change, fixed_stopped);
        spoil_enables(&change);
        remember(&change);
    }
}
