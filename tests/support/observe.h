/* Watching a PMU as it stands: which counters move, and whether it interrupts. */
#pragma once

#include "tests/support/sampler.h"

/* A period that no case runs long enough to reach. */
#define FAR_PERIOD BIT(30)

/* A short stretch of the plain workload, with the counters left as they are. */
void work_briefly(void);

/* Those of the counters that move over such a stretch at a level. */
uint64_t counters_moving(struct pmu *pmu, uint64_t counters, enum level level);

/* Fails for each counter that does otherwise. `when` completes "expected it to run ...". */
bool expect_motion(struct pmu *pmu, uint64_t moving, uint64_t still, const char *when);

/* Fails unless the counter reads `expected`. `when` completes "expected 0x10 ...". */
bool expect_value(const struct pmu *pmu, uint32_t counter, uint64_t expected, const char *when);

/* Fails unless a register, just read as `value`, held `expected`. */
bool expect_register(const char *name, uint64_t value, uint64_t expected, const char *when);

/* Whether pmu_write() can set every bit of the counter. Otherwise it can set bits 30:0. */
bool takes_any_value(const struct pmu *pmu, uint32_t counter);

/* Skips the case where reading a written value back would test only the driver. */
void need_direct_writes(const struct pmu *pmu);

/* Programs the steady event at every level, with its interrupt. */
void program_interrupting(struct pmu *pmu, uint32_t counter);

/* The same, and starts it that many events short of its overflow. */
void start_overflow(struct pmu *pmu, uint32_t counter, uint64_t period);

/* The counter for a case that needs just one to interrupt. The cycle counter, if there is one. */
uint32_t need_interrupting_counter(const struct pmu *pmu);

struct listener {
    struct pmu *pmu;
    enum route route;
    /* Runs after the flags are noted, in place of acknowledging them. */
    void (*on_interrupt)(struct listener *listener, struct interruption *interruption);

    volatile uint32_t interrupts;
    uint32_t unexplained; /* interrupts with no counter overflowed */
    uint64_t flagged;     /* every counter that some interrupt found overflowed */
};

/* Connects the interrupt, or skips the case. */
struct listener *listener_open(struct pmu *pmu, enum route route);

/* Works with interrupts unmasked until there have been that many, or the next counts as lost. */
bool listener_await(struct listener *listener, uint32_t interrupts);

/* Works with interrupts unmasked for long enough to take one that should not come. */
void listener_linger(void);

/* Waits for that many interrupts in all, and fails on fewer or more. Then counts from 0 again. */
bool expect_interrupts(struct listener *listener, uint32_t counter, uint32_t expected,
                       const char *when);
