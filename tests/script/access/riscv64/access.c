#include "tests/script/access/access.h"

#include "arch/fault.h"
#include "lib/string.h"
#include "pmu/riscv/riscv.h"

#define CSR_SCOUNTEREN 0x106
#define CSR_SIP 0x144

const uint32_t script_cause_shift = 0;
const uint32_t script_families = FAMILY_RISCV;

static uint64_t read_firmware_counter(uint32_t counter)
{
    struct sbiret result = sbi_pmu(COUNTER_FW_READ, counter);

    if (result.error)
        fault_record_access(&(struct fault){.from = LEVEL_KERNEL, .taken_to = LEVEL_KERNEL});
    return result.value;
}

uint64_t script_read(uint64_t id)
{
    uint32_t number = (uint32_t)id;

    if (register_space(id) == SPACE_FIRMWARE_COUNTER)
        return read_firmware_counter(number);
    if (number == CSR_SCOUNTEREN)
        return csr_read(scounteren);
    if (number == CSR_SIP)
        return csr_read(sip);
    if (number == CSR_SCOUNTOVF)
        return csr_read(CSR_SCOUNTOVF);
    return ((uint64_t(*)(void))readers_hpm[number % COUNTER_CSRS])();
}

void script_write(uint64_t id, uint64_t value)
{
    if ((uint32_t)id == CSR_SCOUNTEREN)
        csr_write(scounteren, value);
    else
        csr_write(sip, value);
}

static uint64_t call(uint64_t id, const uint64_t *arguments, uint64_t *value)
{
    struct sbi_arguments registers;
    struct sbiret result;

    memcpy(registers.a, arguments, sizeof(registers.a));
    result = sbi_ecall(SBI_EXT_PMU, (uint32_t)id, &registers);
    *value = result.value;
    return (uint64_t)result.error;
}

const uint32_t script_exit_instructions = 2;

void script_exits(uint64_t iterations)
{
    while (iterations--)
        sbi_base(SBI_GET_SPEC_VERSION);
}

static void timer_calls(uint64_t iterations)
{
    while (iterations--)
        sbi_set_timer(UINT64_MAX);
}

const struct script_firmware script_firmware = {call, timer_calls};

uint64_t script_count_mask(const struct pmu *pmu, uint32_t slot)
{
    for_each_bit(counter, pmu->present) {
        if (pmu->counters[counter].value_register == CSR_CYCLE + slot)
            return pmu->counters[counter].mask;
    }
    return UINT64_MAX;
}

void script_run_masked(const struct work *work)
{
    level_run(work);
}

void script_reset(void)
{
}

/* The trap handler has cleared sip.LCOFIP, and OF keeps the counter from setting it again. */
bool script_hold_interrupt(enum pmu_family family, struct interruption *interruption)
{
    (void)family;
    (void)interruption;
    return false;
}

void script_sync_code(const void *code, size_t size)
{
    (void)code;
    (void)size;
    __asm__ volatile("fence.i" ::: "memory");
}
