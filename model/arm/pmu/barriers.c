#include "model/arm/pmu/barriers.h"

void barrier_passed(struct arm_cpu *cpu)
{
    if (!barriers_matter())
        return;
    cpu->noise.barrier_at = cpu->retired;
    cpu->noise.write_due = 0;
    cpu->noise.flags.flags = 0;
    for (unsigned i = 0; i < MAX_COUNTERS; i++)
        cpu->counters[i].unsynchronised = 0;
}

/* The events since the barrier are taken to be evenly spread. */
uint64_t barrier_read_counter(struct arm_cpu *cpu, unsigned index)
{
    const struct counter *counter = &cpu->counters[index];
    uint64_t lag = delay_draw(DELAY_READ, &cpu->noise.delays);
    uint64_t since = cpu->retired - cpu->noise.barrier_at;
    /* The barrier itself is among those instructions, and is never missed. */
    uint64_t missed = since ? counter->unsynchronised * (lag < since ? lag : since - 1) / since : 0;

    return (counter->value - missed) & counter->width_mask;
}

void barrier_note_overflow(struct arm_cpu *cpu, unsigned counter)
{
    cpu->noise.flags.flags = barrier_hidden_flags(cpu) | BIT64(counter);
    cpu->noise.flags.due = cpu->retired + delay_draw(DELAY_FLAG, &cpu->noise.delays);
}

uint64_t barrier_hidden_flags(const struct arm_cpu *cpu)
{
    return cpu->retired < cpu->noise.flags.due ? cpu->noise.flags.flags : 0;
}

void barrier_note_write(struct arm_cpu *cpu)
{
    cpu->noise.write_due = cpu->retired + delay_draw(DELAY_WRITE, &cpu->noise.delays);
}
