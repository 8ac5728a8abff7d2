/* Carries out statements on the current CPU, for users' scripts and for the explorer alike. */
#pragma once

#include "arch/workloads/workload.h"
#include "lib/script/parse.h"
#include "tests/framework/trace.h"
#include "tests/script/access/access.h"

/* After the interrupts that it expects, `expect interrupts` goes on for this part of `within`. */
#define LINGER_DIVISOR 32
#define NO_FAULT UINT8_MAX

struct session {
    struct pmu *pmu; /* NULL once the case has ended */
    enum pmu_family family;
    uint64_t settle; /* instructions between a change and the next look at the PMU */
    bool unsettled;

    bool has_interrupt, connected;
    volatile uint64_t interrupts;    /* since a statement last counted them */
    const struct statement *waiting; /* a `wait` that has had no interrupt yet */
    uint64_t reading_at_interrupt;

    uint64_t count_masks[SLOTS], readings[SLOTS];
    void (*loaded[SCRIPT_MAX_LOADS])(uint64_t iterations);
};

struct outcome {
    uint64_t value; /* read or returned; the interrupts taken */
    uint64_t gain, error;
    uint8_t fault_level; /* or NO_FAULT */
    uint8_t fault_cause;
};

/* The session has to last until the case ends. It starts as session_reset() leaves it. */
void session_begin(struct session *session, struct pmu *pmu);

/* The PMU as every case finds it, with its interrupt connected and none pending. */
void session_reset(struct session *session);

/* For the verbs up to VERB_RESET. False when the outcome is not what the statement expects. */
bool session_execute(struct session *session, const struct statement *statement,
                     struct outcome *outcome);

/* "expected 0x5, read 0x0 from IA32_PMC0" */
struct script_line session_describe(const struct session *session,
                                    const struct statement *statement,
                                    const struct outcome *outcome);

/* The iterations of the plain workload that stand for so many instructions: at least one. */
static inline uint64_t plain_iterations(uint64_t instructions)
{
    return instructions / workload_plain.per_iteration[TALLY_INSTRUCTIONS] + 1;
}
