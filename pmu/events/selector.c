#include "pmu/events/selector.h"

#define BITS(high, low) ((UINT64_MAX >> (63 - (high))) & (UINT64_MAX << (low)))

/* USR, OS, INT and EN, which are the driver's to set. */
#define X86_CONTROL_BITS (BIT(16) | BIT(17) | BIT(20) | BIT(22))
#define INTEL_EVENT_AND_UMASK BITS(15, 0)
#define INTEL_ANY_THREAD BIT(21)
#define INTEL_FIXED_COUNTERS 16
#define RISCV_FIRMWARE_EVENT BIT(63)

enum term {
    TERM_EVENT,
    TERM_UMASK,
    TERM_UMASK2,
    TERM_EDGE,
    TERM_PC,
    TERM_ANY,
    TERM_INV,
    TERM_CMASK,
    TERM_IN_TX,
    TERM_IN_TX_CP,
    TERM_EQ,
    TERMS
};

/* The selector's bits that take a term's value, from its lowest bit up. */
static const struct {
    const char *name;
    uint64_t bits[EVENTS_VENDORS]; /* Intel, AMD, Arm, Apple, RISC-V */
} terms[TERMS] = {
    [TERM_EVENT] = {"event",
                    {BITS(7, 0), BITS(7, 0) | BITS(35, 32), BITS(15, 0), BITS(7, 0), BITS(55, 0)}},
    [TERM_UMASK] = {"umask", {BITS(15, 8) | BITS(47, 40), BITS(15, 8)}},
    [TERM_UMASK2] = {"umask2", {BITS(47, 40)}},
    [TERM_EDGE] = {"edge", {BIT(18), BIT(18)}},
    [TERM_PC] = {"pc", {BIT(19)}},
    [TERM_ANY] = {"any", {INTEL_ANY_THREAD}},
    [TERM_INV] = {"inv", {BIT(23), BIT(23)}},
    [TERM_CMASK] = {"cmask", {BITS(31, 24), BITS(31, 24)}},
    [TERM_IN_TX] = {"in_tx", {BIT(32)}},
    [TERM_IN_TX_CP] = {"in_tx_cp", {BIT(33)}},
    [TERM_EQ] = {"eq", {BIT(36)}},
};

static bool set_field(struct events_match *match, uint32_t way, enum term term, uint64_t value,
                      struct events_message *reason)
{
    uint64_t bits = terms[term].bits[match->pmu->vendor];
    uint64_t *config = &match->ways[way].config;
    uint64_t left = value;

    if (match->pmu->vendor == EVENTS_RISCV && term == TERM_EVENT &&
        (value & ~BITS(15, 0)) == RISCV_FIRMWARE_EVENT) {
        *config = value;
        return true;
    }
    if (!bits && value)
        return events_fail(reason, "its selector has no %s field", terms[term].name);
    *config &= ~bits;
    for (; bits; bits &= bits - 1, left >>= 1)
        if (left & 1)
            *config |= bits & -bits;
    return !left || events_fail(reason, "%s=0x%llx does not fit its field", terms[term].name,
                                (unsigned long long)value);
}

static uint64_t value_for_way(const struct number_list *list, uint32_t way)
{
    return list->values[list->count > 1 ? way : 0];
}

static bool set_way(struct events_match *match, uint32_t way, const struct definition *definition,
                    struct events_message *reason)
{
    const uint64_t values[TERMS] = {
        [TERM_EVENT] = value_for_way(&definition->codes, way),
        [TERM_UMASK] = value_for_way(&definition->umasks, way),
        [TERM_UMASK2] = definition->umask2,
        [TERM_EDGE] = definition->edge,
        [TERM_ANY] = definition->any_thread,
        [TERM_INV] = definition->invert,
        [TERM_CMASK] = definition->cmask,
        [TERM_EQ] = definition->equal,
    };

    match->ways[way].config = 0;
    for (enum term term = 0; term < TERMS; term++)
        if (values[term] && !set_field(match, way, term, values[term], reason))
            return false;
    return true;
}

/* Intel's name for fixed counter N is event 0 with umask N + 1. */
static int32_t fixed_counter_of(uint64_t config)
{
    uint64_t umask = config >> 8 & 0xff;

    if ((config & 0xff) || !umask || umask > INTEL_FIXED_COUNTERS)
        return EVENTS_NOT_FIXED;
    return (int32_t)umask - 1;
}

/* The oldest files number fixed counters from 1, and give them no pseudo-encoding. */
static bool use_fixed_counter(struct events_match *match, const struct definition *definition,
                              struct events_message *reason)
{
    uint64_t *config = &match->ways[0].config;
    int32_t counter = definition->fixed_counter - definition->scope->fixed_counters_from_one;

    if (match->pmu->vendor != EVENTS_INTEL || counter < 0 || counter >= INTEL_FIXED_COUNTERS)
        return events_fail(reason, "it has no such fixed counter");
    if (fixed_counter_of(*config) == EVENTS_NOT_FIXED)
        *config = (*config & ~INTEL_EVENT_AND_UMASK) | (uint64_t)(counter + 1) << 8;
    return true;
}

static bool choose_counters(struct events_match *match, const struct definition *definition,
                            struct events_message *reason)
{
    const uint32_t counters_with_smt = 4;

    if (definition->counters_without_smt && match->pmu->general_counters > counters_with_smt)
        match->counters = definition->counters_without_smt;
    else if (definition->counters)
        match->counters = definition->counters;
    else if (definition->fixed_counter != EVENTS_NOT_FIXED)
        return use_fixed_counter(match, definition, reason);

    if (match->precision && definition->pebs_counters)
        match->counters &= definition->pebs_counters;
    else if (match->precision && definition->says_pebs && !definition->pebs)
        return events_fail(reason, "the file says that it cannot be sampled precisely");
    return true;
}

bool selector_from_definition(struct events_match *match, const struct definition *definition,
                              struct events_message *reason)
{
    const uint64_t pebs_only = 2;
    uint32_t codes = definition->codes.count;
    uint32_t umasks = definition->umasks.count;

    if (codes > 1 && umasks > 1 && codes != umasks)
        return events_fail(reason, "its lists of codes and umasks differ in length");
    match->way_count = codes > 1 ? codes : umasks > 1 ? umasks : 1;
    for (uint32_t way = 0; way < match->way_count; way++)
        if (!set_way(match, way, definition, reason))
            return false;
    match->taken_alone = definition->taken_alone;
    match->precise_only = definition->pebs == pebs_only;
    return extra_msr_from_definition(match, definition, reason) &&
           choose_counters(match, definition, reason);
}

bool selector_from_raw(struct events_match *match, uint64_t config, struct events_message *reason)
{
    enum events_vendor vendor = match->pmu->vendor;
    uint64_t defined = 0;

    if (vendor == EVENTS_RISCV)
        return set_field(match, 0, TERM_EVENT, config, reason);
    if (VENDOR_BIT(vendor) & X86_VENDORS)
        config &= ~X86_CONTROL_BITS;
    for (enum term term = 0; term < TERMS; term++)
        defined |= terms[term].bits[vendor];
    match->ways[0].config = config;
    return !(config & ~defined) || events_fail(reason, "its selector has no bits 0x%llx",
                                               (unsigned long long)(config & ~defined));
}

static enum term find_term(struct span name)
{
    enum term term = 0;

    while (term < TERMS && !span_is(name, terms[term].name))
        term++;
    return term;
}

bool selector_is_term(struct span name)
{
    return find_term(name) < TERMS || extra_msr_is_term(name);
}

bool selector_set_term(struct events_match *match, struct span name, uint64_t value,
                       struct events_message *reason)
{
    enum term term = find_term(name);

    if (term == TERMS)
        return extra_msr_set_term(match, name, value, reason);
    if (match->generic && match->pmu->vendor == EVENTS_RISCV)
        return events_fail(reason, "an SBI hardware event takes no terms");
    match->generic = EVENTS_NOT_GENERIC;
    /* The other ways differ from the first in just these fields. */
    if (term == TERM_EVENT || term == TERM_UMASK)
        match->way_count = 1;
    for (uint32_t way = 0; way < match->way_count; way++)
        if (!set_field(match, way, term, value, reason))
            return false;
    return true;
}

bool selector_finish(struct events_match *match, struct events_message *reason)
{
    static const uint64_t programmable_equivalents[] = {0xc0, 0x3c};
    uint64_t config = match->ways[0].config;

    match->firmware = match->pmu->vendor == EVENTS_RISCV && (config & RISCV_FIRMWARE_EVENT);
    if (match->pmu->vendor == EVENTS_APPLE && match->counters == EVENTS_ANY_COUNTER)
        match->counters = events_apple_counters(config);
    if (match->pmu->vendor != EVENTS_INTEL)
        return true;

    int32_t fixed = fixed_counter_of(config);
    uint64_t qualifiers = config & ~INTEL_EVENT_AND_UMASK;

    if (fixed == EVENTS_NOT_FIXED)
        return extra_msr_finish(match, reason);
    if (match->msr_term)
        return events_fail(reason, "a fixed counter takes no %s", match->msr_term);
    if ((size_t)fixed < ARRAY_SIZE(programmable_equivalents))
        match->general_config = programmable_equivalents[fixed] | qualifiers;

    if (!(qualifiers & ~INTEL_ANY_THREAD)) {
        match->fixed_counter = fixed;
        match->counters = 0;
    } else if (match->general_config) {
        /* A fixed counter has no threshold or edge detector; a programmable one does. */
        match->ways[0].config = match->general_config;
        match->general_config = 0;
    } else {
        return events_fail(reason, "fixed counter %u takes no term but any", (uint32_t)fixed);
    }
    return true;
}

uint64_t events_spell_terms(enum events_vendor vendor, uint64_t config, struct events_message *text)
{
    text->text[0] = '\0';
    for (enum term term = 0; term < TERMS; term++) {
        uint64_t value = 0, place = 1;

        for (uint64_t bits = terms[term].bits[vendor]; bits; bits &= bits - 1, place <<= 1)
            value |= config & bits & -bits ? place : 0;
        config &= ~terms[term].bits[vendor];
        if (value || term == TERM_EVENT)
            events_append(text, "%s%s=0x%llx", term == TERM_EVENT ? "" : ",", terms[term].name,
                          (unsigned long long)value);
    }
    return config;
}
