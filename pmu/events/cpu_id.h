/* How mapfiles and event files name CPUs. */
#pragma once

#include "pmu/events/message.h"

/* Implementer and part number: the fields of a MIDR that choose an event file. */
#define MIDR_PART_MASK 0xff00fff0U

/* Arm's files write implementer 0x41, part 0xd0c as 0x41d0c. */
static inline uint32_t midr_of_cpuid(uint64_t cpuid)
{
    return (uint32_t)((cpuid >> 12 & 0xff) << 24 | (cpuid & 0xfff) << 4);
}

/* The masked MIDR that the text spells, or 0. */
uint32_t cpu_id_midr(struct span text);

/* Whose CPUs a mapfile's pattern names. EVENTS_VENDORS for another architecture's. */
enum events_vendor cpu_id_vendor(struct span pattern);

/* Whether a mapfile's regular expression matches the whole id, with or without its stepping. */
bool cpu_id_matches(struct span pattern, const char *cpu_id);
