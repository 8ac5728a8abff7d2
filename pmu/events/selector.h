/*
 * Builds a match's selector for its PMU: from a definition, a generic name or a raw number, then
 * from terms. Each function that can fail says why in `reason`.
 */
#pragma once

#include "pmu/events/catalog.h"

/* generic.c */
enum events_generic events_find_generic(struct span name);
bool selector_from_generic(struct events_match *match, enum events_generic generic,
                           struct events_message *reason);
uint64_t events_apple_counters(uint64_t code);

/* selector.c */
bool selector_from_definition(struct events_match *match, const struct definition *definition,
                              struct events_message *reason);
bool selector_from_raw(struct events_match *match, uint64_t config, struct events_message *reason);
bool selector_is_term(struct span name);
bool selector_set_term(struct events_match *match, struct span name, uint64_t value,
                       struct events_message *reason);
/* Call it last: it checks the whole, and works out the fixed counter and the extra MSR. */
bool selector_finish(struct events_match *match, struct events_message *reason);

/* extra_msr.c: Intel's events that need a second MSR. */
bool extra_msr_from_definition(struct events_match *match, const struct definition *definition,
                               struct events_message *reason);
bool extra_msr_is_term(struct span name);
bool extra_msr_set_term(struct events_match *match, struct span name, uint64_t value,
                        struct events_message *reason);
bool extra_msr_finish(struct events_match *match, struct events_message *reason);
