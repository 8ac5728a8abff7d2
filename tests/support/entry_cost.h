/*
 * What taking an interrupt adds to a count before the vector can read it.
 *
 * An interrupt is raised by software while it is masked, so no overflow and no skid is involved.
 * Then a few instructions read the counter and unmask:
 *
 *     read 0 ... read 1        read 2 ... unmask | vector ... read 3
 *     '--- a ---'              '------ a ------' '---- entry ----'
 *
 * Both stretches marked a are as long, so entry = (read 3 - read 2) - (read 1 - read 0). A raised
 * interrupt can take any time to become pending. Until it has, the unmasking takes nothing, and is
 * repeated. Noise only adds, so the least of each difference is kept.
 */
#pragma once

#include "arch/interrupt.h"
#include "tests/support/counting.h"

struct entry_cost {
    bool known;
    bool raised_late; /* some interrupt was not pending at the first look */
    int64_t events;
};

/* For a programmed counter, which is left stopped, and the interrupt disconnected. */
struct entry_cost measure_entry_cost(struct pmu *pmu, uint32_t counter, enum route route);
