/* PMUv3p9's controls for single counters. */
#include "arch/fault.h"
#include "tests/armv8/sysreg_checks.h"

#define VALUE 0x1234

static uint32_t user_counter;
static uint64_t user_reading;

/* Fills every counter, or skips the case. */
static uint64_t prepare(struct pmu *pmu, const char *what)
{
    need_version(pmu, PMUV3P9, what);
    sysreg_read(PMUACR_EL1);
    if (el3_exists() && access_faulted(NULL))
        case_skip_untested("pmuv3p9",
                           "firmware traps its registers, which firmware.pmuv3p9 reports");
    for_each_bit(counter, pmu->present)
        pmu_write(pmu, counter, VALUE);
    return pmu->present;
}

CASE_WITH(&armv8_driver, CASE_NEEDS_FIRMWARE, control, pmzr,
          "each bit of PMZR_EL0 zeroes its own counter")
{
    uint64_t kept = prepare(pmu, "PMZR_EL0");

    case_rule(pmzr_zeroes_counters);
    for_each_bit(zeroed, pmu->present) {
        sysreg_write(PMZR_EL0, BIT(zeroed));
        kept &= ~BIT(zeroed);
        for_each_bit(counter, pmu->present) {
            if (!expect_value(pmu, counter, kept & BIT(counter) ? VALUE : 0,
                              "after a write to PMZR_EL0"))
                return;
        }
    }
}

static void read_and_write(uint64_t value)
{
    user_reading = armv8_count_read(user_counter);
    armv8_count_write(user_counter, value);
}

static void restore_pmuacr(void *saved)
{
    sysreg_write(PMUACR_EL1, *(const uint64_t *)saved);
}

CASE_WITH(&armv8_driver, CASE_NEEDS_FIRMWARE, control, pmuacr,
          "with PMUSERENR_EL0.UEN, EL0 reaches only the counters in PMUACR_EL1")
{
    static uint64_t saved;
    struct work work = work_at(LEVEL_USER, read_and_write, VALUE + 1);
    uint64_t counters = prepare(pmu, "PMUACR_EL1");

    case_rule(user_access_control);
    saved = sysreg_read(PMUACR_EL1);
    case_defer(restore_pmuacr, &saved);
    sysreg_write(PMUSERENR_EL0, PMUSERENR_UEN);
    for_each_bit(counter, counters) {
        user_counter = counter;
        for (uint32_t open = 0; open <= 1; open++) {
            const char *when = open ? "from EL0 with its PMUACR_EL1 bit set"
                                    : "from EL0 with its PMUACR_EL1 bit clear";

            sysreg_write(PMUACR_EL1, open ? BIT(counter) : counters & ~BIT(counter));
            level_run(&work);
            expect_register(pmu->counters[counter].name, user_reading, open ? VALUE : 0, when);
            expect_value(pmu, counter, VALUE + open, phrase("after a write %s", when).text);
        }
    }
}
