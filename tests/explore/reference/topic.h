/*
 * What a prediction rests on. Each topic is one rule. A script that cannot be made any shorter
 * needs all of its topics to fail, and the last of them in this list, the most special, is blamed.
 */
#pragma once

#include "lib/rule.h"

#define TOPICS(X)                                                                                  \
    X(ACCESSIBLE, registers_accessible)                                                            \
    X(CONTROL_HOLDS, controls_hold_value)                                                          \
    X(SELECTOR_HOLDS, selector_holds_value)                                                        \
    X(COUNT_HOLDS, counter_holds_value)                                                            \
    X(SET_AND_CLEAR, set_and_clear_pairs)                                                          \
    X(OTHER_WRITTEN, counters_independent)                                                         \
    X(COUNT_SURVIVES, count_survives_control)                                                      \
    X(ENABLE, enable_controls_counting)                                                            \
    X(LEVEL_FILTER, level_filter)                                                                  \
    X(COUNTS, counters_count)                                                                      \
    X(ABSENT_EVENT, events_mean_their_name)                                                        \
    X(INSTRUCTIONS, instructions_exact)                                                            \
    X(BRANCHES, branches_exact)                                                                    \
    X(SOFTWARE_INCREMENT, software_increment)                                                      \
    X(SBI_STARTS_AND_STOPS, sbi_starts_and_stops)                                                  \
    X(SBI_FIRMWARE_COUNTS, sbi_firmware_counts)                                                    \
    X(NEW_EVENT, selector_takes_effect)                                                            \
    X(WRITE_RUNNING, write_replaces_count)                                                         \
    X(CARRY, counter_carries)                                                                      \
    X(PAST_OVERFLOW, counts_past_overflow)                                                         \
    X(FLAG, overflow_sets_flag)                                                                    \
    X(FLAG_CLEARED, flag_stays_until_cleared)                                                      \
    X(NO_INTERRUPT, interrupt_needs_overflow)                                                      \
    X(INTERRUPT, overflow_interrupts)                                                              \
    X(INTERRUPT_ONCE, interrupt_comes_once)                                                        \
    X(NEW_PERIOD, write_sets_period)                                                               \
    X(LINE, interrupt_is_a_level)                                                                  \
    X(LVTPC_AFTER_PMI, pmi_masks_lvtpc)                                                            \
    X(LVTPC_MASKED, lvtpc_mask_holds)                                                              \
    X(SBI_MATCH, sbi_matches_within_set)                                                           \
    X(SBI_FLAGS, sbi_configuration_flags)                                                          \
    X(SBI_STATE, sbi_reports_state)                                                                \
    X(SHARED_EVENT, counters_independent)                                                          \
    X(READER, readers_agree)                                                                       \
    X(ALIAS, aliases_agree)                                                                        \
    X(SIGN_EXTENSION, legacy_write_extends_sign)                                                   \
    X(STATUS_SET, status_can_be_set)                                                               \
    X(IN_USE, in_use_follows_selectors)                                                            \
    X(OVERFLOW_BIT, overflow_bit)                                                                  \
    X(PMCR_RESET, pmcr_resets_counters)                                                            \
    X(PMZR, pmzr_zeroes_counters)                                                                  \
    X(CHAIN, chain_counts_overflows)                                                               \
    X(COUNTER_MASK, counter_mask)                                                                  \
    X(EDGE, edge_detect)                                                                           \
    X(DIVIDER, pmcr_divides_cycles)                                                                \
    X(FREEZE, freeze_stops_counters)                                                               \
    X(USER_ACCESS, user_access_control)                                                            \
    X(EL2_PROHIBITS, el2_prohibits_counting)                                                       \
    X(HPMN, hpmn_hides_counters)                                                                   \
    X(EL2_TRAPS, el2_traps_accesses)                                                               \
    X(EXITS, emulated_instructions_count)                                                          \
    X(READ_ONLY, read_only_registers)                                                              \
    X(RESERVED_FAULTS, reserved_bits_fault)                                                        \
    X(RESERVED_IGNORED, reserved_bits_ignored)                                                     \
    X(RDPMC_FAST, rdpmc_has_no_fast_mode)                                                          \
    X(ABSENT_COUNTER, absent_counters_fault)                                                       \
    X(SBI_INVALID_SET, sbi_refuses_invalid_set)                                                    \
    X(SBI_RESERVED_FLAGS, sbi_refuses_reserved_flags)

#define TOPIC_NUMBER(name, rule) TOPIC_##name,
enum topic {
    TOPICS(TOPIC_NUMBER)
    /* A mask has no room for all rules. So those of one family share numbers with another's. */
    TOPIC_FIRST_OWN,
    TOPIC_COUNT = TOPIC_FIRST_OWN + 4
};

/* Topics go about as masks. */
#define ON(name) BIT(TOPIC_##name)

/* The architecture does not say what the statement does, or it is not safe. It never runs. */
#define UNDEFINED BIT(63)

/* `own` has the rules from TOPIC_FIRST_OWN on. */
const struct rule *topic_rule(enum topic topic, const struct rule *const *own);

static inline enum topic most_special(uint64_t topics)
{
    return (enum topic)(63 - __builtin_clzll(topics | 1));
}
