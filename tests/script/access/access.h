/* What a script needs from each instruction set. */
#pragma once

#include "arch/interrupt.h"
#include "lib/script/statement.h"
#include "pmu/pmu.h"

/* The families whose registers this image can reach. */
extern const uint32_t script_families;

/* With the barriers that keep each in order. A fault is recorded; see arch/fault.h. */
uint64_t script_read(uint64_t id);
void script_write(uint64_t id, uint64_t value);

/* WORK_EXITS. An iteration has at least a branch, and so many instructions. */
extern const uint32_t script_exit_instructions;
void script_exits(uint64_t iterations);

/* Only RISC-V's scripts can name these: the SBI's PMU extension, and WORK_TIMER_CALLS. */
extern const struct script_firmware {
    uint64_t (*call)(uint64_t id, const uint64_t *arguments, uint64_t *value); /* the error */
    void (*timer_calls)(uint64_t iterations);
} script_firmware;

/* The bits of a count below the one that it overflows into. */
uint64_t script_count_mask(const struct pmu *pmu, uint32_t slot);

/* As level_run(), but masked interrupts stay masked at every level. */
void script_run_masked(const struct work *work);

/* Where struct fault's cause has the vector, the exception class or the exception code. */
extern const uint32_t script_cause_shift;

/* Puts back what pmu_reset() leaves alone. */
void script_reset(void);

/*
 * In the handler: keeps the interrupt from coming straight back, and changes as little as it can.
 * True if the source was disconnected for that.
 */
bool script_hold_interrupt(enum pmu_family family, struct interruption *interruption);

/* Lets this CPU run instructions that were written as data. */
void script_sync_code(const void *code, size_t size);
