/*
 * Where OpenSBI departs from the SBI specification. The SBI names its implementation and version,
 * so the image knows these by itself, on a board as under the runner. docs/findings.md has the
 * evidence.
 */
#include "lib/string.h"
#include "tests/riscv/sbi_calls.h"

#define IMPL_OPENSBI 1

struct defect {
    uint8_t first, last; /* minor versions of OpenSBI 1 */
    const char *test, *rule, *reason;
};

static const struct defect defects[] = {
    {1, 9, "registers.sbi_wide_index", "sbi_describes_counters",
     "OpenSBI: sbi_pmu_counter_get_info drops the upper half of counter_idx"},
    {1, 9, "control.sbi_set_partly", "sbi_reports_state",
     "OpenSBI: starting or stopping a set returns only the last counter's result"},
    {1, 1, "registers.sbi_set_top_bit", "sbi_refuses_invalid_set",
     "OpenSBI 1.1: mask bits that reach index 64 or more are dropped"},
    {1, 1, "firmware.sbi_read_invalid", "sbi_firmware_read",
     "OpenSBI 1.1: sbi_pmu_counter_fw_read accepts a hardware counter"},
    {1, 1, "firmware.sbi_match_reserved", "sbi_matches_within_set",
     "OpenSBI 1.1: a firmware counter takes a reserved event"},
    {1, 2, "control.sbi_skip_match", "sbi_configuration_flags",
     "OpenSBI before 1.3: SKIP_MATCH takes counter_idx_base, whatever the mask"},
    {1, 6, "registers.sbi_set_empty", "sbi_matches_within_set",
     "OpenSBI before 1.7: an empty counter mask is accepted"},
    {1, 7, "firmware.sbi_start_twice", "sbi_reports_state",
     "OpenSBI before 1.8: a firmware counter is never already started or already stopped"},
    {1, 8, "registers.sbi_match_none", "sbi_matches_within_set",
     "OpenSBI before 1.9: matching falls back on cycle or instret, in the set or not"},
    {1, 8, "control.sbi_cache_event", "sbi_configuration_flags",
     "OpenSBI before 1.9: CLEAR_VALUE and AUTO_START are ignored for cache events"},
    {2, 7, "firmware.sbi_match_base", "sbi_matches_within_set",
     "OpenSBI before 1.8: matching a firmware event takes a mask bit's position for the index"},
    {2, 8, "registers.sbi_set_wraps", "sbi_refuses_invalid_set",
     "OpenSBI before 1.9: counter_idx_base plus a mask bit's position wraps around"},
    {4, 8, "firmware.sbi_read_hi_invalid", "sbi_firmware_read",
     "OpenSBI before 1.9: sbi_pmu_counter_fw_read_hi accepts any index"},
    {7, 9, "registers.sbi_reserved_flags", "sbi_refuses_reserved_flags",
     "OpenSBI: starting and stopping accept reserved flags"},
    {1, 2, "explore.random", "sbi_configuration_flags",
     "OpenSBI before 1.3: SKIP_MATCH takes counter_idx_base, whatever the mask"},
    {1, 7, "explore.random", "sbi_reports_state",
     "OpenSBI before 1.8: a firmware counter is never already started or already stopped"},
    {1, 8, "explore.random", "sbi_matches_within_set",
     "OpenSBI before 1.9: matching falls back on cycle or instret, in the set or not"},
    {7, 9, "explore.random", "sbi_refuses_reserved_flags",
     "OpenSBI: starting and stopping accept reserved flags"},
    {7, 9, "registers.sbi_event_info_reserved", "sbi_event_info",
     "OpenSBI: sbi_pmu_event_get_info accepts reserved bits in event_idx"},
};

#define NO_INHIBIT                                                                                 \
    "OpenSBI: on a hart without mcountinhibit, starting and stopping succeed and do nothing"

/* Such a hart is known by that very defect: with the register, OpenSBI refuses a second stop. */
static const struct defect without_mcountinhibit[] = {
    {1, 9, "control.sbi_stop_holds", "sbi_starts_and_stops", NO_INHIBIT},
    {1, 9, "control.sbi_start_twice", "sbi_reports_state", NO_INHIBIT},
    {1, 9, "control.sbi_set", "sbi_starts_and_stops", NO_INHIBIT},
    {1, 9, "control.sbi_clear_value", "sbi_configuration_flags", NO_INHIBIT},
};

static const char *find_among(const struct defect *list, size_t count, const struct test_case *test,
                              const struct rule *rule)
{
    struct phrase name = phrase("%s.%s", test->suite, test->name);
    uint64_t version = sbi_base(SBI_GET_IMPL_VERSION);
    uint32_t minor = field(version, 15, 0);

    if (sbi_base(SBI_GET_IMPL_ID) != IMPL_OPENSBI || field(version, 31, 16) != 1)
        return NULL;
    for (size_t at = 0; at < count; at++) {
        if (minor >= list[at].first && minor <= list[at].last &&
            !strcmp(list[at].test, name.text) && !strcmp(list[at].rule, rule->id))
            return list[at].reason;
    }
    return NULL;
}

static const char *find_opensbi_defect(const struct test_case *test, const struct rule *rule)
{
    const char *reason = find_among(defects, ARRAY_SIZE(defects), test, rule);
    const struct pmu *pmu = case_pmu();

    if (reason || !pmu || !riscv_state(pmu)->stops_twice)
        return reason;
    return find_among(without_mcountinhibit, ARRAY_SIZE(without_mcountinhibit), test, rule);
}

KNOWN_DEFECTS(find_opensbi_defect);
