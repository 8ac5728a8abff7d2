/*
 * Mapfiles use a little of POSIX's extended expressions: groups, alternatives, classes and
 * repeats. The matcher tracks the set of positions reached, so it never backtracks.
 */
#include "pmu/events/cpu_id.h"

#define LONGEST_ID 63
#define DEEPEST_GROUP 8

typedef uint64_t position_set;

struct matcher {
    struct span pattern; /* what is left of it */
    struct span id;
};

uint32_t cpu_id_midr(struct span text)
{
    uint64_t midr;

    return span_number(text, 16, &midr) && midr >> 24 ? (uint32_t)midr & MIDR_PART_MASK : 0;
}

enum events_vendor cpu_id_vendor(struct span pattern)
{
    if (span_starts_with(pattern, "GenuineIntel"))
        return EVENTS_INTEL;
    if (span_starts_with(pattern, "AuthenticAMD") || span_starts_with(pattern, "HygonGenuine"))
        return EVENTS_AMD;
    if (cpu_id_midr(pattern))
        return EVENTS_ARM;
    if (span_starts_with(pattern, "0x") && span_contains(pattern, span_of("-0x")))
        return EVENTS_RISCV;
    return EVENTS_VENDORS;
}

static bool take(struct matcher *matcher, const char *text)
{
    if (!span_starts_with(matcher->pattern, text))
        return false;
    matcher->pattern = span_from(matcher->pattern, span_of(text).length);
    return true;
}

static char take_character(struct matcher *matcher)
{
    char character = (char)(matcher->pattern.length ? matcher->pattern.start[0] : '\0');

    matcher->pattern = span_from(matcher->pattern, 1);
    return lower_case(character);
}

static position_set positions_between(const struct matcher *matcher, char low, char high)
{
    position_set positions = 0;

    for (size_t i = 0; i < matcher->id.length; i++)
        if (lower_case(matcher->id.start[i]) >= low && lower_case(matcher->id.start[i]) <= high)
            positions |= (position_set)1 << i;
    return positions;
}

static position_set read_class(struct matcher *matcher)
{
    bool is_negated = take(matcher, "^");
    position_set positions = 0;

    while (matcher->pattern.length && !take(matcher, "]")) {
        if (take(matcher, "[:xdigit:]")) {
            positions |=
                positions_between(matcher, '0', '9') | positions_between(matcher, 'a', 'f');
        } else if (take(matcher, "[:digit:]")) {
            positions |= positions_between(matcher, '0', '9');
        } else {
            char low = take_character(matcher);
            bool is_range = !span_starts_with(matcher->pattern, "-]") && take(matcher, "-");

            positions |=
                positions_between(matcher, low, (char)(is_range ? take_character(matcher) : low));
        }
    }
    return is_negated ? positions_between(matcher, ' ', '~') & ~positions : positions;
}

/* The positions whose character the next atom accepts. */
static position_set read_atom(struct matcher *matcher)
{
    if (take(matcher, "["))
        return read_class(matcher);
    if (take(matcher, "."))
        return positions_between(matcher, ' ', '~');

    char literal = take_character(matcher);

    return positions_between(matcher, literal, literal);
}

static position_set match_atom(struct matcher *matcher, position_set from)
{
    position_set accepted = read_atom(matcher);
    position_set reached = (from & accepted) << 1;
    bool any_number = take(matcher, "*");

    if (any_number || take(matcher, "+"))
        for (size_t i = 0; i < matcher->id.length; i++)
            reached |= (reached & accepted) << 1;
    return any_number || take(matcher, "?") ? reached | from : reached;
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by DEEPEST_GROUP */
static position_set match_group(struct matcher *matcher, position_set from, uint32_t depth)
{
    position_set finished = 0;
    position_set reached = from;

    while (matcher->pattern.length && !(depth && take(matcher, ")"))) {
        if (take(matcher, "|")) {
            finished |= reached;
            reached = from;
        } else if (depth < DEEPEST_GROUP && take(matcher, "(")) {
            position_set after = match_group(matcher, reached, depth + 1);

            reached = take(matcher, "?") ? after | reached : after;
        } else {
            reached = match_atom(matcher, reached);
        }
    }
    return finished | reached;
}

bool cpu_id_matches(struct span pattern, const char *cpu_id)
{
    struct matcher matcher = {pattern, span_of(cpu_id)};
    uint32_t dashes = 0;

    if (matcher.id.length > LONGEST_ID)
        return false;
    for (size_t i = 0; i < matcher.id.length; i++)
        dashes += cpu_id[i] == '-';

    position_set ends = match_group(&matcher, 1, 0);
    bool has_stepping = dashes == 3;

    return (ends >> matcher.id.length & 1) ||
           (has_stepping && (ends >> span_find_last(matcher.id, '-') & 1));
}
