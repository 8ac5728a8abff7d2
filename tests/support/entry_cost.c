#include "tests/support/entry_cost.h"

#include "arch/wait.h"

#define ROUNDS 8
#define FIRST_NMI_WAIT 64

struct round {
    uint64_t reader;
    uint64_t readings[4];
    volatile bool taken;
    uint64_t looks, nmi_wait;
};

static void keep_first(struct interruption *interruption, void *context)
{
    struct round *round = context;

    if (interruption->route == ROUTE_IRQ && !round->taken) {
        round->readings[3] = interruption->counter;
        round->taken = true;
    }
}

static bool look_for_irq(struct round *round)
{
    round->looks++;
    interrupt_read_and_unmask(round->reader, round->readings);
    return round->taken;
}

static bool time_irq(struct round *round)
{
    round->taken = false;
    return overflow_interrupt.raise() && wait_for(look_for_irq(round));
}

/* An NMI gets one look only, so a miss lengthens the wait for the next. */
static bool time_nmi(struct round *round)
{
    for (; round->nmi_wait < LONGEST_DELAY; round->nmi_wait *= 4) {
        round->looks++;
        if (overflow_interrupt.read_and_take_nmi(round->reader, round->nmi_wait, round->readings))
            return true;
    }
    return false;
}

struct entry_cost measure_entry_cost(struct pmu *pmu, uint32_t counter, enum route route)
{
    struct round round = {.reader = pmu->counters[counter].reader, .nmi_wait = FIRST_NMI_WAIT};
    uint64_t least_without = UINT64_MAX;
    uint64_t least_with = UINT64_MAX;
    uint32_t done = 0;
    struct gate gate;

    pmu_gate(pmu, BIT(counter), &gate);
    if (route == ROUTE_IRQ)
        interrupt_connect(&overflow_interrupt, route, keep_first, &round, round.reader,
                          UINT64_C(2) * ROUNDS);
    for (; done < ROUNDS; done++) {
        const uint64_t *readings = round.readings;
        bool taken;

        pmu_write(pmu, counter, 0);
        gate_open(&gate);
        taken = route == ROUTE_IRQ ? time_irq(&round) : time_nmi(&round);
        gate_close(&gate);
        if (!taken)
            break;
        least_without = MIN(least_without, pmu_distance(pmu, counter, readings[0], readings[1]));
        least_with = MIN(least_with, pmu_distance(pmu, counter, readings[2], readings[3]));
    }
    interrupt_disconnect(&overflow_interrupt);
    return (struct entry_cost){.known = done > 0,
                               .raised_late = round.looks > done,
                               .events = (int64_t)(least_with - least_without)};
}
