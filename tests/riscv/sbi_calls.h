/* For cases that call the SBI themselves, past the driver. Its reset cleans up after them. */
#pragma once

#include "pmu/riscv/riscv.h"
#include "tests/support/observe.h"

/* Makes the call, and fails unless it returns that error. Yields whether it did. */
#define expect_sbi(error, function, ...)                                                           \
    sbi_expect(error, SBI_PMU_##function, &(struct sbi_arguments){{__VA_ARGS__}}, NULL)

/* The call has to succeed for the case to go on. Yields its value. */
#define sbi_must(function, ...)                                                                    \
    sbi_require(SBI_PMU_##function, &(struct sbi_arguments){{__VA_ARGS__}})

bool sbi_expect(enum sbi_error error, enum sbi_pmu_function function,
                const struct sbi_arguments *arguments, uint64_t *value);
uint64_t sbi_require(enum sbi_pmu_function function, const struct sbi_arguments *arguments);

/* Fails unless matching finds no counter. Either error will do for an event that is undefined. */
void expect_no_match(uint64_t set, uint64_t event_idx, const char *why);

/* Skips the case where the implementation claims an older specification. */
void need_sbi_version(const struct pmu *pmu, uint32_t major, const char *what);

/* The hardware counters that have a steady event; programmable ones alone, if there are any. */
uint64_t need_hardware_counters(const struct pmu *pmu);
uint64_t need_firmware_counters(const struct pmu *pmu);

/* The first of each. */
uint32_t need_hardware_counter(const struct pmu *pmu);
uint32_t need_firmware_counter(const struct pmu *pmu);

/* A hardware counter's steady event, or SBI_PMU_FW_SET_TIMER for a firmware counter. */
uint64_t steady_event_idx(const struct pmu *pmu, uint32_t counter);

/* Gives one counter that event, or ends the case. */
void configure(const struct pmu *pmu, uint32_t counter, uint64_t flags);

/* The same, and starts it at a value. */
void start_at(const struct pmu *pmu, uint32_t counter, uint64_t value);

/* From its CSR, or from sbi_pmu_counter_fw_read. */
uint64_t counter_value(const struct pmu *pmu, uint32_t counter);

/* A value that fits the counter, far from zero and from overflow. */
uint64_t middle_value(const struct pmu *pmu, uint32_t counter);

/* Fails unless a counter reads `start`, plus no more than it can have counted since. */
bool expect_counted_from(const struct pmu *pmu, uint32_t counter, uint64_t start, const char *when);

/* Calls sbi_set_timer, for a time that never comes. */
void cause_firmware_events(uint64_t count);
