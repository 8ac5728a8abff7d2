/*
 * Counting known work. The work runs at two lengths and the counts are subtracted, so no overhead
 * is assumed. Noise only ever adds, so each length is repeated and the least count is kept.
 */
#pragma once

#include "arch/workloads/workload.h"
#include "tests/framework/case.h"
#include "tests/support/retry.h"

/* The shorter length, in iterations. */
#define BASE_ITERATIONS 16

/* For `expected`, when nothing exact is. */
#define INEXACT UINT64_MAX

struct counts {
    int64_t of[PMU_MAX_COUNTERS];
};

/* Skips the case when the PMU lacks it. */
const struct pmu_event *need_event(const struct pmu *pmu, enum event_meaning meaning);
uint64_t need_counters(const struct pmu *pmu, enum counter_kind kind);

/* Those of the counters that have a privilege filter, or that signal overflow; skips if none. */
uint64_t need_filters(const struct pmu *pmu, uint64_t counters);
uint64_t need_overflows(const struct pmu *pmu, uint64_t counters);

/* The lowest of the counters. Skips the case when there is none. */
uint32_t first_of(uint64_t counters);

/* "general", "fixed" or "cycle". */
const char *counter_kind_name(enum counter_kind kind);

/* Whether the architecture says how often a workload causes the event; then, which tally it is. */
static inline bool event_is_exact(const struct pmu_event *event)
{
    return event->meaning == EVENT_INSTRUCTIONS || event->meaning == EVENT_BRANCHES;
}

static inline enum tally event_tally(const struct pmu_event *event)
{
    return event->meaning == EVENT_BRANCHES ? TALLY_BRANCHES : TALLY_INSTRUCTIONS;
}

/* INEXACT unless the event is exact. */
uint64_t events_in(const struct pmu_event *event, const struct workload *workload,
                   uint64_t iterations);

/* Counts at every level, with no interrupt. */
void program_plainly(struct pmu *pmu, uint32_t counter, const struct pmu_event *event);

/* One window, overhead included: how far each programmed counter moved. */
void count_window(struct pmu *pmu, uint64_t counters, const struct work *work,
                  struct counts *counts);

/*
 * What each programmed counter adds for `work->argument` more iterations. It repeats for longer
 * while a count differs from `expected`, which may be NULL; the result is never taken from there.
 */
void count_work(struct pmu *pmu, uint64_t counters, const struct work *work,
                const struct counts *expected, struct counts *counts);

/* The same for one counter. */
int64_t count_on(struct pmu *pmu, uint32_t counter, const struct work *work, uint64_t expected);

/* As expect(), but the failure is a known one if `erratum` is not NULL. */
#define expect_unless_erratum(erratum, condition, ...)                                             \
    ((condition) ? (case_pass_rule(NULL), true)                                                    \
                 : (fail_unless_erratum(erratum, __VA_ARGS__), false))
void fail_unless_erratum(const char *erratum, const char *pattern, ...) PRINTF_LIKE(2);

static inline uint32_t overcount_symptom(const struct pmu_event *event)
{
    return event->meaning == EVENT_BRANCHES ? SYMPTOM_EXTRA_BRANCHES : SYMPTOM_EXTRA_INSTRUCTIONS;
}

/* The erratum that explains a count which was wrong in every attempt, or NULL. */
const char *miscount_erratum(const struct pmu *pmu, uint32_t counter, const struct pmu_event *event,
                             uint64_t expected, int64_t counted);

/* The counters that have a steady event, each programmed plainly with it. */
uint64_t program_all(struct pmu *pmu);

/* Fails unless `counted` is the count of that much of a workload, or positive if inexact. */
bool expect_counted(const struct pmu *pmu, uint32_t counter, const struct pmu_event *event,
                    const struct workload *workload, uint64_t iterations, int64_t counted);

/* Fails unless a programmed counter counts the work exactly, or at all if the event is inexact. */
bool expect_count(struct pmu *pmu, uint32_t counter, const struct pmu_event *event,
                  const struct workload *workload, const struct work *work);

struct user_count {
    uint32_t counter, written;
    uint64_t expected, counted; /* expected is 0 where the PMU lacks two such counters */
};

/* What one counter counts of work in user mode, just after another running one was written. */
struct user_count count_user_work_after_write(struct pmu *pmu);
