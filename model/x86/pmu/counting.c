#include "model/x86/pmu/counting.h"

#include "model/x86/cpu/noise.h"
#include "model/x86/pmu/ibs.h"
#include "model/x86/pmu/pebs.h"
#include "model/x86/pmu/pmi.h"
#include "model/x86/pmu/siblings.h"

#define MISCOUNT_INTERVAL 1000
#define RARE_MISCOUNT_INTERVAL 20000
#define EARLY_EVENTS 16

MODEL_DEFECT(overcounts, "x86-overcount", EVERY_X86, "General counter 1 gains 1 in 1000 events");
MODEL_DEFECT(rarely_overcounts, "x86-rare-overcount", EVERY_X86,
             "General counter 1 gains 1 in 20000 events");
MODEL_DEFECT(minus_one_dead, "kvm-minus-one-dead", EVERY_X86,
             "A branch counter that is started at -1 counts nothing");
MODEL_DEFECT(all_high, "x86-counts-half-again", EVERY_X86, "Every count is 50% too high");
MODEL_DEFECT(undercounts, "x86-undercount", EVERY_X86, "General counter 0 loses 1 in 1000 events");
MODEL_DEFECT(broken_carry, "x86-broken-carry", EVERY_X86,
             "The carry from bit 31 to bit 32 is lost unless the counter overflows");
MODEL_DEFECT(saturates, "x86-stops-at-overflow", "intel-* amd-zen4",
             "A counter stays at 0 from its overflow until the status bit is cleared");
MODEL_DEFECT(cmask_ignored, "x86-cmask-ignored", EVERY_X86, "The counter mask has no effect");
MODEL_DEFECT_WITH(equal_ignored, "intel-eq-ignored", "intel-pantherlake", "retire-width=4",
                  "EQ has no effect");
MODEL_DEFECT(reloads_only_itself, "intel-reload-only-itself", "intel-pantherlake",
             "Auto counter reload reaches only the counter that overflowed");
MODEL_DEFECT(invert_ignored, "x86-invert-ignored", EVERY_X86, "INV has no effect");
MODEL_DEFECT(edge_ignored, "x86-edge-ignored", EVERY_X86, "Edge detection has no effect");
MODEL_DEFECT(status_not_set, "x86-status-not-set", "intel-* amd-zen4",
             "An overflow does not set its global status bit");
MODEL_DEFECT(status_wrong_bit, "x86-status-wrong-bit", "intel-* amd-zen4",
             "Every overflow also sets status bit 0");
MODEL_DEFECT(early_pmi, "x86-early-pmi", EVERY_X86,
             "The interrupt comes 16 events before the overflow, with no skid");
MODEL_DEFECT(int_ignored, "x86-int-ignored", EVERY_X86, "An overflow interrupts with INT clear");

static bool has_threshold(const struct counter *counter)
{
    return counter->select & (EVTSEL_CMASK | EVTSEL_EDGE);
}

/* These defects act on single events, so nothing may be counted in bulk. */
static bool counts_one_by_one(void)
{
    return overcounts.active || undercounts.active || broken_carry.active || saturates.active ||
           early_pmi.active || rarely_overcounts.active || minus_one_dead.active || all_high.active;
}

uint64_t counters_headroom(const struct cpu *cpu)
{
    uint64_t headroom = cpu->ibs.running ? ibs_headroom(cpu) : NEVER;

    for (unsigned i = 0; i < cpu->counting_count; i++) {
        const struct counter *counter = cpu->counting[i];

        if (has_threshold(counter) || counts_one_by_one())
            return 0;

        uint64_t events = counter_mask() - counter->value;

        /* No weight exceeds 16, and a shift is quicker than a division. */
        headroom = smaller(headroom, counter->event.weight == 1 ? events : events / 16);
    }
    return headroom;
}

void counters_add_plain(struct cpu *cpu, uint64_t instructions)
{
    if (cpu->ibs.running)
        ibs_count(cpu, instructions, noise_cycles_in_last(cpu, instructions));
    for (unsigned i = 0; i < cpu->counting_count; i++) {
        struct counter *counter = cpu->counting[i];

        if (counter->event.any_of & SIG_EVERY_INSTRUCTION) {
            uint64_t events = counter->event.any_of & SIG_INSTRUCTION
                                  ? instructions
                                  : noise_cycles_in_last(cpu, instructions);

            counter->value += events * counter->event.weight;
            siblings_note_count(cpu, counter, events);
        }
    }
}

static bool event_occurs(const struct event *event, uint32_t signals)
{
    return (signals & event->any_of) && (signals & event->all_of) == event->all_of;
}

void counters_add_within_headroom(struct cpu *cpu, uint32_t signals)
{
    for (unsigned i = 0; i < cpu->counting_count; i++) {
        struct counter *counter = cpu->counting[i];

        if (event_occurs(&counter->event, signals & ~(uint32_t)SIG_EVERY_INSTRUCTION))
            counter->value += counter->event.weight;
    }
}

/* The counter mask, invert and edge logic, for cycles that each hold this many events. */
static uint64_t apply_threshold(struct counter *counter, uint64_t events, uint64_t cycles)
{
    uint64_t cmask = cmask_ignored.active ? 0 : bit_field(counter->select, 31, 24);
    bool edge = (counter->select & EVTSEL_EDGE) && !edge_ignored.active;
    bool held = counter->condition_held;
    bool holds = events >= (cmask ? cmask : 1);

    if (cmask && x86.vendor == VENDOR_INTEL && (counter->select & EVTSEL_EQ) &&
        !equal_ignored.active)
        holds = events == cmask;
    if (cmask && (counter->select & EVTSEL_INV) && !invert_ignored.active)
        holds = !holds;
    counter->condition_held = holds;
    if (edge)
        return holds && !held;
    return (cmask ? holds : events) * cycles;
}

/* Events wait for the end of their cycle, where the threshold sees them together. */
static uint64_t add_to_cycle(struct counter *counter, uint64_t events, uint64_t cycles)
{
    uint64_t amount;

    counter->in_cycle += events;
    if (!cycles)
        return 0;
    amount = apply_threshold(counter, counter->in_cycle, 1);
    counter->in_cycle = 0;
    return cycles > 1 ? amount + apply_threshold(counter, events, cycles - 1) : amount;
}

static void reload_others(struct cpu *cpu, const struct counter *cause)
{
    for (uint64_t left = counters_present(cpu); left; left &= left - 1) {
        struct counter *counter = counter_for_bit(cpu, (unsigned)__builtin_ctzll(left));

        if ((counter->reloaded_by & BIT64(cause->bit)) &&
            (counter == cause || !reloads_only_itself.active))
            counter->value = counter_reload_value(counter) & counter_mask();
    }
}

static void overflow(struct cpu *cpu, struct counter *counter)
{
    if (x86.auto_reload)
        reload_others(cpu, counter);
    noise_delay_flag(cpu, counter->bit);
    if (!status_not_set.active)
        cpu->global_status |= BIT64(counter->bit);
    if (status_wrong_bit.active)
        cpu->global_status |= BIT64(0);
    if (pebs_arm(cpu, counter) || early_pmi.active)
        return;
    if ((counter->select & EVTSEL_INT) || int_ignored.active)
        pmi_request(cpu, counter);
}

static uint64_t apply_defects(struct cpu *cpu, struct counter *counter, uint64_t amount)
{
    uint64_t left = counter_mask() - counter->value;

    if (overcounts.active && counter->bit == 1 && counter->value % MISCOUNT_INTERVAL == 500)
        return amount + 1;
    if (rarely_overcounts.active && counter->bit == 1 &&
        ++counter->increments % RARE_MISCOUNT_INTERVAL == 0)
        return amount + 1;
    if (all_high.active)
        return amount + (++counter->increments & 1);
    if (minus_one_dead.active && counter->written_as_minus_one &&
        counter->event.any_of == SIG_BRANCH)
        return 0;
    if (undercounts.active && counter->bit == 0 &&
        random_one_in(&cpu->defect_random, MISCOUNT_INTERVAL))
        return amount - 1;
    if (broken_carry.active && left >= amount &&
        (counter->value & UINT32_MAX) + amount > UINT32_MAX)
        counter->value -= BIT64(32);
    if (saturates.active && counter->value == 0 && (cpu->global_status & BIT64(counter->bit)))
        return 0;
    if (early_pmi.active && (counter->select & EVTSEL_INT) && left >= EARLY_EVENTS &&
        left - EARLY_EVENTS < amount)
        pmi_request_now(cpu, counter);
    return amount;
}

static void increment(struct cpu *cpu, struct counter *counter, uint64_t amount)
{
    if (counts_one_by_one()) {
        amount = apply_defects(cpu, counter, amount);
        counter->value &= counter_mask();
    }

    bool wraps = amount > counter_mask() - counter->value;

    cpu->pebs.triggered |= cpu->pebs.armed & BIT64(counter->bit);
    counter->value = (counter->value + amount) & counter_mask();
    if (wraps)
        overflow(cpu, counter);
}

void counters_add(struct cpu *cpu, uint32_t signals, uint64_t times)
{
    if (cpu->ibs.running)
        ibs_count(cpu, signals & SIG_INSTRUCTION ? times : 0, signals & SIG_CYCLE ? times : 0);
    for (unsigned i = 0; i < cpu->counting_count; i++) {
        struct counter *counter = cpu->counting[i];
        const struct event *event = &counter->event;
        bool occurs = event_occurs(event, signals);
        uint64_t events = occurs ? event->weight : 0;
        uint64_t amount = events * times;

        if (has_threshold(counter))
            amount = add_to_cycle(counter, events, signals & SIG_CYCLE ? times : 0);
        if (amount)
            increment(cpu, counter, amount);
    }
}
