#include "model/arm/pmu/counters.h"

#include "model/arm/pmu/interrupt.h"
#include "model/arm/pmu/noise.h"
#include "model/arm/pmu/threshold.h"
#include "model/arm/spe/spe.h"
#include "model/core/config.h"

/* Keeps every field of the packed tally from overflowing. */
#define MAX_BUDGET 60000
#define DIVIDER 64
/* No instruction causes more of one event than this. */
#define MOST_PER_INSTRUCTION 4
#define EARLY_BY 40

MODEL_DEFECT(dead_counter, "arm-dead-counter", ARM_PROFILES, "Counter 5 never counts");
MODEL_DEFECT(all_dead, "arm-all-counters-dead", ARM_PROFILES, "No counter ever counts");
MODEL_DEFECT(last_starved, "arm-counters-not-all-at-once", PMUV3_PROFILES,
             "The last event counter stops while all the others run");
MODEL_DEFECT(overcount, "arm-instructions-overcount", ARM_PROFILES,
             "One instruction in 1000 counts twice");
MODEL_DEFECT(rare_overcount, "arm-rare-overcount", ARM_PROFILES,
             "One instruction in 20000 counts twice");
MODEL_DEFECT(undercount, "arm-branches-undercount", ARM_PROFILES,
             "Calls and returns are missing from every branch event");
MODEL_DEFECT(early_overflow, "arm-overflow-early", PMUV3_PROFILES,
             "The overflow flag and interrupt come 40 events before the counter wraps");
MODEL_DEFECT(no_carry, "arm-no-carry-bit-32", "arm-brbe apple-m1",
             "No carry goes from bit 31 of a counter into bit 32");

static uint64_t until_overflow_less_one(const struct counter *counter)
{
    return ~(counter->value + (early_overflow.active ? EARLY_BY : 0)) & counter->wrap_mask;
}

void counters_advance(struct arm_cpu *cpu, unsigned index, uint64_t amount)
{
    struct counter *counter = &cpu->counters[index];
    uint64_t before = counter->value;

    if (counter->divided) {
        amount += counter->undivided;
        counter->undivided = amount % DIVIDER;
        amount /= DIVIDER;
    }

    bool overflows = amount > until_overflow_less_one(counter);

    counter->value = (before + amount) & counter->width_mask;
    counter->unsynchronised += amount;
    if (no_carry.active)
        counter->value = (before & BITS64(63, 32)) | (uint32_t)counter->value;
    if (overflows)
        arm_features.pmu->overflow(cpu, index);
}

static void complete_tally(struct arm_cpu *cpu)
{
    uint32_t *count = cpu->tally.count;
    uint64_t retired_before = cpu->retired;

    for (unsigned i = OCC_LOAD; i <= OCC_ISB; i++)
        count[i] = (uint16_t)(cpu->tally.packed >> (PACKED_FIELD_BITS * (i - OCC_LOAD)));
    cpu->retired += count[OCC_INSTRUCTION];
    count[OCC_CYCLE] = count[OCC_INSTRUCTION];
    /* With the codes hidden, only behaviour can tell cycles from instructions. */
    if (model_config.shuffle)
        count[OCC_CYCLE] += count[OCC_INDIRECT_CALL];
    if (model_config.noise || slowness.retire_width > 1)
        noise_disturb_tally(cpu);
    cpu->cycles += count[OCC_CYCLE];
    if (overcount.active)
        count[OCC_INSTRUCTION] += (uint32_t)(cpu->retired / 1000 - retired_before / 1000);
    if (rare_overcount.active)
        count[OCC_INSTRUCTION] += (uint32_t)(cpu->retired / 20000 - retired_before / 20000);
    if (undercount.active)
        count[OCC_DIRECT_CALL] = count[OCC_INDIRECT_CALL] = count[OCC_RETURN] = 0;
}

void counters_settle(struct arm_cpu *cpu)
{
    complete_tally(cpu);
    for_each_bit(index, cpu->running) {
        uint64_t amount = 0;

        for_each_bit(occurrence, cpu->counters[index].occurrences)
            amount += cpu->tally.count[occurrence];
        if (cpu->thresholded & BIT64(index))
            amount = threshold_apply(cpu, (unsigned)index, amount, cpu->tally.count[OCC_CYCLE]);
        counters_advance(cpu, (unsigned)index, amount);
    }
    if (arm_features.spe)
        spe_settle(cpu);
    cpu->tally = (struct tally){0};
    counters_refresh(cpu);
}

uint64_t counters_in_transit(const struct arm_cpu *cpu, struct in_transit *transit, uint64_t set)
{
    transit->flags &= cpu->retired < transit->due ? set : 0;
    return transit->flags;
}

/* The counter cannot overflow before the last of this many instructions. */
static uint64_t safe_instructions(const struct counter *counter)
{
    uint32_t bursty = OCCS_ACCESS | OCCS_REFILL | OCC(ERRATUM);
    uint64_t room = until_overflow_less_one(counter);

    if (!(counter->occurrences & ~OCCS_EXCEPTION) || room >= MAX_BUDGET * MOST_PER_INSTRUCTION)
        return MAX_BUDGET;
    if (counter->divided)
        room = room * DIVIDER + DIVIDER - 1 - counter->undivided;
    if (model_config.noise)
        bursty |= OCC(CYCLE);
    if (overcount.active || rare_overcount.active)
        bursty |= OCC(INSTRUCTION);
    return (counter->occurrences & bursty ? room / MOST_PER_INSTRUCTION : room) + 1;
}

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static uint64_t until_arrival(const struct arm_cpu *cpu, const struct in_transit *transit)
{
    return transit->flags ? transit->due - cpu->retired : MAX_BUDGET;
}

static uint64_t until(const struct arm_cpu *cpu, uint64_t due)
{
    return due > cpu->retired ? due - cpu->retired : MAX_BUDGET;
}

static uint64_t broken_counters(const struct arm_cpu *cpu)
{
    uint64_t event_counters = low_bits(cpu->type->counters);

    if (last_starved.active && (cpu->running & event_counters) == event_counters)
        return event_counters & ~(event_counters >> 1);
    if (all_dead.active)
        return UINT64_MAX;
    return dead_counter.active ? BIT64(5) : 0;
}

void counters_refresh(struct arm_cpu *cpu)
{
    uint64_t ran = cpu->running;

    arm_features.pmu->refresh(cpu);
    cpu->running = cpu->retired < cpu->noise.write_due ? ran : cpu->running & ~broken_counters(cpu);
    interrupt_deliver_if_due(cpu);

    uint64_t budget = least(MAX_BUDGET, until_arrival(cpu, &cpu->interrupt.late));

    budget = least(budget, until(cpu, cpu->noise.write_due));
    budget = least(budget, until(cpu, cpu->interrupt.fall_due));
    budget = least(budget, until(cpu, cpu->interrupt.sent.due));
    budget = least(budget, until_arrival(cpu, &cpu->pmuv3.freeze));
    if (arm_features.spe)
        budget = least(budget, spe_refresh(cpu));
    /* A threshold is judged cycle by cycle. */
    if (cpu->running & cpu->thresholded)
        budget = 1;
    if (model_config.noise)
        budget = least(budget, cpu->noise.next_exit - cpu->retired);
    cpu->wanted = 0;
    for_each_bit(index, cpu->running) {
        cpu->wanted |= cpu->counters[index].occurrences;
        budget = least(budget, safe_instructions(&cpu->counters[index]));
    }
    cpu->budget = (uint32_t)budget;
}
