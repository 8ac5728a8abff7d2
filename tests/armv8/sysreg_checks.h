/* What the PMUv3 cases share. */
#pragma once

#include "pmu/armv8/armv8.h"
#include "tests/support/observe.h"

#define ARMV8_CASE(suite, name, summary) CASE_FOR(armv8_driver, suite, name, summary)

#define CYCLE_BIT BIT(ARMV8_CYCLE_COUNTER)

enum {
    SW_INCR = 0x00,
    LD_RETIRED = 0x06,
    ST_RETIRED = 0x07,
    INST_RETIRED = 0x08,
    EXC_TAKEN = 0x09,
    EXC_RETURN = 0x0a,
    PC_WRITE_RETIRED = 0x0c,
    BR_IMMED_RETIRED = 0x0d,
    BR_RETURN_RETIRED = 0x0e,
    CPU_CYCLES = 0x11,
    INST_SPEC = 0x1b,
    CHAIN = 0x1e,
    BR_RETIRED = 0x21,
    STALL_FRONTEND = 0x23,
    STALL_BACKEND = 0x24,
};

/* Each skips the case without it. */
void need_version(const struct pmu *pmu, uint32_t version, const char *what);
void need_common_event(uint32_t code, const char *name);
uint64_t need_event_counters(const struct pmu *pmu, uint32_t at_least);
void need_el2(void);

/* Without AArch32, PMCR_EL0.LC is RES1 and D is RES0. */
bool has_short_cycle_counter(void);

/* Only FEAT_FGT says what an access to a counter out of reach does. */
void need_fgt(void);

/*
 * Reserves the upper half of the event counters for EL2, with MDCR_EL2.HPME set, and returns them.
 * Skips the case below EL2.
 */
uint64_t reserve_counters(const struct pmu *pmu);

/* Sets each counter's type to a common event, at every level. */
void select_event(uint64_t counters, uint32_t code);

/* Every counter that has a steady event, programmed with it and enabled. */
uint64_t start_all(struct pmu *pmu);

/* As expect_register(), by the register's name. */
#define expect_sysreg(name, mask, expected, when)                                                  \
    expect_register(#name, sysreg_read(name) & (mask), expected, when)

/* Every event counter, set to SW_INCR and enabled. */
uint64_t start_software_counters(const struct pmu *pmu, uint32_t at_least);

/* Writes PMSWINC_EL0 that many times. */
void increment(uint64_t counters, uint32_t times);

/*
 * Takes the cycle counter, or one set to SW_INCR, past bits 31, 32, 63 and 64. It has to carry all
 * the way, and to overflow from bit 63 if `is_long`, or else from bit 31.
 */
void check_overflow_bit(struct pmu *pmu, uint32_t counter, bool is_long, const char *when);
