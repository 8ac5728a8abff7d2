#include "model/x86/pmu/counters.h"

#include "model/x86/cpu/noise.h"
#include "model/x86/pmu/metrics.h"
#include "model/x86/pmu/pmi.h"
#include "model/x86/pmu/siblings.h"
#include "model/x86/pmu/svm.h"
#include "model/x86/pmu/watch.h"

#define NARROW_WIDTH 40

MODEL_DEFECT(old_period_kept, "x86-old-period-kept", "intel-* amd-*",
             "Giving a running counter a longer period still raises the old period's PMI");
MODEL_DEFECT(period_late, "kvm-period-late-by-count", EVERY_X86,
             "After a write to a running counter, its PMI is late by all that it had counted");
MODEL_DEFECT(all_dead, "x86-all-dead", EVERY_X86, "No counter counts");
MODEL_DEFECT(last_dead, "x86-dead-counter", EVERY_X86, "The last general counter never counts");
MODEL_DEFECT(fixed_dead, "intel-dead-fixed", "intel-*", "Fixed counter 0 never counts");
MODEL_DEFECT(usr_ignored, "x86-usr-ignored", EVERY_X86,
             "General counters count ring 3 without USR");
MODEL_DEFECT(os_ignored, "x86-os-ignored", EVERY_X86, "General counters count ring 0 without OS");
MODEL_DEFECT(filter_swapped, "x86-filter-swapped", EVERY_X86,
             "USR and OS are swapped on general counters");
MODEL_DEFECT(guest_in_ring_0, "amd-guest-ring-ignored", "amd-*",
             "USR and OS take all of a guest for ring 0");
MODEL_DEFECT(fixed_filter_ignored, "intel-fixed-filter-ignored", "intel-*",
             "A fixed counter enabled for either ring counts both");
MODEL_DEFECT(enable_ignored, "x86-enable-ignored", EVERY_X86,
             "General counters count with EN clear");
MODEL_DEFECT(global_ignored, "x86-global-ctrl-ignored", "intel-* amd-zen4",
             "Counters count with their global enable bit clear");
MODEL_DEFECT(too_many, "kvm-all-counters", EVERY_X86,
             "With every general counter enabled, the last two do not count");
MODEL_DEFECT(intxcp_zero, "kvm-intxcp-zero", "intel-skylake",
             "A counter with IN_TXCP counts nothing once it is given a period");
MODEL_DEFECT(write_running, "kvm-write-running", EVERY_X86,
             "A write to a running counter keeps the earlier count");
MODEL_DEFECT(jumps_bit_31, "parallels-bit31", EVERY_X86, "One read in four has bit 31 inverted");
MODEL_DEFECT(narrow, "x86-narrow-counter", EVERY_X86, "Counters keep only 40 bits");
MODEL_DEFECT(select_clears, "x86-select-clears-counter", EVERY_X86,
             "Choosing another event zeroes the counter");
MODEL_DEFECT(select_stale, "x86-stale-event", EVERY_X86,
             "A counter reprogrammed while enabled goes on counting its old event");
MODEL_DEFECT(write_leaks, "x86-write-leaks", EVERY_X86,
             "Writing general counter 0 also writes general counter 1");
MODEL_DEFECT(anythread_leaks, "xen-anythread-fixed", "intel-haswell intel-skylake",
             "Fixed counters accept AnyThread and count a sibling's work; general ones refuse it");

static bool is_general(const struct counter *counter)
{
    return counter->bit < FIRST_FIXED_BIT;
}

uint64_t counter_mask(void)
{
    return low_bits(narrow.active ? NARROW_WIDTH : x86.width);
}

bool counters_refuse_anythread(void)
{
    return anythread_leaks.active;
}

void counters_reset(struct cpu *cpu)
{
    for (unsigned i = 0; i < MAX_GENERAL_COUNTERS; i++)
        cpu->general[i].bit = i;
    for (unsigned i = 0; i < MAX_FIXED_COUNTERS; i++)
        cpu->fixed[i].bit = FIRST_FIXED_BIT + i;
    cpu->global_ctrl = low_bits(cpu->type->general_counters);
}

uint64_t counters_present(const struct cpu *cpu)
{
    return low_bits(cpu->type->general_counters) | (uint64_t)fixed_counters_of(cpu->type)
                                                       << FIRST_FIXED_BIT;
}

struct counter *counter_for_bit(struct cpu *cpu, unsigned bit)
{
    return bit < FIRST_FIXED_BIT ? &cpu->general[bit] : &cpu->fixed[bit - FIRST_FIXED_BIT];
}

static bool is_enabled(const struct cpu *cpu, const struct counter *counter)
{
    return ((counter->select & EVTSEL_EN) || (enable_ignored.active && is_general(counter))) &&
           ((cpu->global_ctrl & BIT64(counter->bit)) || global_ignored.active);
}

uint64_t counter_read(struct cpu *cpu, const struct counter *counter)
{
    if (jumps_bit_31.active && random_one_in(&cpu->defect_random, 4))
        return counter->value ^ BIT64(31);
    return (counter->value - noise_read_lag(cpu, counter)) & counter_mask();
}

void counter_write(struct cpu *cpu, struct counter *counter, uint64_t value)
{
    if (old_period_kept.active && is_enabled(cpu, counter) && (counter->select & EVTSEL_INT) &&
        value >> (x86.width - 1) && (value & counter_mask()) < counter->value)
        pmi_request(cpu, counter);
    if (period_late.active) {
        counter->late_by =
            is_enabled(cpu, counter) ? (counter->value - counter->written) & counter_mask() : 0;
        counter->written = value;
    }
    if (write_running.active && is_enabled(cpu, counter))
        value += counter->value;
    counter->value = value & counter_mask();
    if (counter->value >> (x86.width - 1))
        counter->recent_periods = counter->recent_periods << 16 | (uint16_t)value;
    counter->logged = counter->value;
    counter->written_as_minus_one = counter->value == counter_mask();
    cpu->pebs.armed &= ~BIT64(counter->bit);
    siblings_note_write(cpu, counter);
    if (write_leaks.active && counter->bit == 0)
        cpu->general[1].value = counter->value;
}

void counter_program(struct cpu *cpu, struct counter *counter, uint64_t select, struct event event)
{
    if (select_clears.active && (uint16_t)select != (uint16_t)counter->select)
        counter->value = 0;
    if (!(select_stale.active && is_enabled(cpu, counter) && (select & EVTSEL_EN)))
        counter->event = event;
    if (anythread_leaks.active && (select & EVTSEL_ANY))
        counter->event.weight *= 2;
    counter->select = select;
    counter->condition_held = false;
    counter->in_cycle = 0;
    counter->logged = counter->value;
}

static bool counts_at_cpl(const struct cpu *cpu, const struct counter *counter)
{
    bool user = cpu->cpl != 0 && !(guest_in_ring_0.active && cpu->svm.in_guest);

    if (!is_general(counter))
        return fixed_filter_ignored.active || (counter->select & (user ? EVTSEL_USR : EVTSEL_OS));
    if (user ? usr_ignored.active : os_ignored.active)
        return true;
    return counter->select & (user != filter_swapped.active ? EVTSEL_USR : EVTSEL_OS);
}

static bool is_starved(const struct cpu *cpu, const struct counter *counter)
{
    unsigned total = cpu->type->general_counters;

    for (unsigned i = 0; i < total; i++) {
        if (!is_enabled(cpu, &cpu->general[i]))
            return false;
    }
    return is_general(counter) && counter->bit + 2 >= total;
}

static bool is_broken(const struct cpu *cpu, const struct counter *counter)
{
    return all_dead.active ||
           (last_dead.active && counter->bit + 1 == cpu->type->general_counters) ||
           (fixed_dead.active && counter->bit == FIRST_FIXED_BIT) ||
           (too_many.active && is_starved(cpu, counter)) ||
           (intxcp_zero.active && (counter->select & EVTSEL_IN_TXCP) &&
            (counter->value >> (x86.width - 1)));
}

void counters_reconsider(struct cpu *cpu)
{
    uint64_t candidates = cpu->global_status & STATUS_CTR_FRZ ? 0 : counters_present(cpu);
    uint32_t counted = 0;

    cpu->counting_count = 0;
    for (; candidates; candidates &= candidates - 1) {
        struct counter *counter = counter_for_bit(cpu, (unsigned)__builtin_ctzll(candidates));

        if (!is_enabled(cpu, counter) || !counts_at_cpl(cpu, counter) ||
            !svm_lets_count(cpu, counter->select) || is_broken(cpu, counter))
            continue;
        cpu->counting[cpu->counting_count++] = counter;
        counted |= counter->event.any_of | counter->event.all_of;
    }
    cpu->counted = counted & ~(uint32_t)SIG_EVERY_INSTRUCTION;
    metrics_reconsider(cpu);
    signals_choose_watched(cpu);
}
