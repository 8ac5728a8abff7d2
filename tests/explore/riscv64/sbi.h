/* The SBI's PMU extension, as the reference and the moves both see it. */
#pragma once

#include "pmu/riscv/riscv.h"
#include "tests/explore/reference/draw.h"

#define FUNCTION_ID(name) REGISTER_ID(SPACE_SBI_PMU, SBI_PMU_COUNTER_##name)
#define ID_SCOUNTEREN REGISTER_ID(SPACE_CSR, 0x106)
#define ID_SCOUNTOVF REGISTER_ID(SPACE_CSR, CSR_SCOUNTOVF)

/* Of a call. */
enum {
    ARGUMENT_BASE,
    ARGUMENT_MASK,
    ARGUMENT_FLAGS,
    ARGUMENT_EVENT,
    ARGUMENT_VALUE = ARGUMENT_EVENT,
};

#define RESERVED_FLAG BIT(16)
#define INHIBIT_FLAGS                                                                              \
    (SBI_PMU_CFG_FLAG_SET_UINH | SBI_PMU_CFG_FLAG_SET_SINH | SBI_PMU_CFG_FLAG_SET_MINH)

extern struct sbi_state {
    uint64_t configured, started;
    uint64_t events[PMU_MAX_COUNTERS], inhibits[PMU_MAX_COUNTERS];
    uint64_t user_reads; /* scounteren */

    uint64_t armed; /* started with OF clear, and not known to have overflowed since */
    bool owed;      /* an interrupt is pending for certain */
    uint64_t most;
} sbi_state;

static inline bool is_firmware_counter(const struct reference *reference, uint32_t counter)
{
    return riscv_state(reference->subject->pmu)->firmware_counters & BIT(counter);
}

/* The register that reads it. */
uint64_t sbi_count_id(const struct reference *reference, uint32_t counter);

void sbi_reset(struct reference *reference);
uint64_t sbi_classify(const struct reference *reference, const struct statement *statement);
void sbi_apply(struct reference *reference, struct statement *statement,
               struct prediction *prediction);
void sbi_overflow(struct reference *reference, uint32_t counter, enum overflow overflow);
struct interrupt_bounds sbi_interrupts(const struct reference *reference);
void sbi_unmasked(struct reference *reference, const struct interrupt_bounds *counted);
