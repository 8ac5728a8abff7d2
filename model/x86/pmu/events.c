#include "model/x86/pmu/events.h"

#include "model/core/bits.h"
#include "model/x86/cpu/signals.h"

#define MAX_DENIED 32
#define SHUFFLED_CODES 256
#define CORE(name) (1U << (name))
#define BEFORE_ICE_LAKE (CORE(HASWELL) | CORE(SKYLAKE))
#define INTEL_BIG (BEFORE_ICE_LAKE | CORE(GOLDEN_COVE))
#define PANTHER_LAKE (CORE(COUGAR_COVE) | CORE(DARKMONT))
#define INTEL (INTEL_BIG | CORE(GRACEMONT) | PANTHER_LAKE)
#define FROM_ZEN4 (CORE(ZEN4) | CORE(ZEN5))
#define AMD (CORE(ZEN2) | FROM_ZEN4)

enum umask_rule {
    EXACT,   /* the unit mask must equal the row's */
    BITS,    /* rows add up when the unit mask has all of their bits */
    IGNORED, /* the event has no unit mask */
};

struct event_row {
    unsigned cores;
    uint16_t code;
    uint8_t umask;
    enum umask_rule rule;
    uint32_t any_of;
    uint32_t all_of;
};

/* Intel's 0xC5 takes the unit masks of 0xC4, so it has no rows. */
static const struct event_row rows[] = {
    {INTEL, 0x3c, 0x00, EXACT, SIG_CYCLE, 0},
    {INTEL, 0x3c, 0x01, EXACT, SIG_CYCLE, 0},
    {INTEL, 0xc0, 0x00, EXACT, SIG_INSTRUCTION, 0},
    {BEFORE_ICE_LAKE, 0xc0, 0x01, EXACT, SIG_INSTRUCTION, 0},
    {CORE(SKYLAKE) | CORE(GOLDEN_COVE), 0xc0, 0x02, EXACT, SIG_NOP, 0},
    {CORE(HASWELL), 0xc2, 0x01, EXACT, SIG_INSTRUCTION, 0},
    {INTEL_BIG, 0xc2, 0x02, EXACT, SIG_INSTRUCTION, 0},
    {CORE(GRACEMONT), 0xc2, 0x00, EXACT, SIG_INSTRUCTION, 0},
    {INTEL, 0x2e, 0x4f, EXACT, SIG_CACHE_REFERENCE, 0},
    {INTEL, 0x2e, 0x41, EXACT, SIG_CACHE_MISS, 0},
    {INTEL, 0xd0, 0x21, EXACT, SIG_LOCKED, 0},
    {INTEL, 0xd0, 0x81, EXACT, SIG_LOAD, 0},
    {INTEL, 0xd0, 0x82, EXACT, SIG_STORE, 0},
    {INTEL, 0xd0, 0x83, EXACT, SIG_LOAD | SIG_STORE, 0},
    {INTEL_BIG, 0xcd, 0x01, EXACT, SIG_LOAD, 0},
    {INTEL_BIG, 0xcb, 0x01, EXACT, SIG_INTERRUPT, 0},
    {INTEL_BIG, 0xcc, 0x20, EXACT, SIG_LBR_INSERT, 0},
    {CORE(GRACEMONT), 0xe4, 0x01, EXACT, SIG_LBR_INSERT, 0},
    {CORE(HASWELL), 0x14, 0x02, EXACT, SIG_DIVIDE, 0},
    {CORE(SKYLAKE), 0x14, 0x01, EXACT, SIG_DIVIDE, 0},
    {CORE(GOLDEN_COVE), 0xb0, 0x08, BITS, SIG_DIVIDE, 0},
    {CORE(GRACEMONT), 0xcd, 0x04, BITS, SIG_DIVIDE, 0},
    /* Integer multiplies issue on port 1, and have no event of their own. */
    {BEFORE_ICE_LAKE, 0xa1, 0x02, EXACT, SIG_MULTIPLY, 0},
    {CORE(GOLDEN_COVE), 0xb2, 0x02, EXACT, SIG_MULTIPLY, 0},

    {INTEL, 0xc4, 0x00, EXACT, SIG_BRANCH, 0},
    {BEFORE_ICE_LAKE, 0xc4, 0x01, BITS, SIG_COND, 0},
    {BEFORE_ICE_LAKE, 0xc4, 0x04, BITS, SIG_BRANCH, 0},
    {CORE(GOLDEN_COVE), 0xc4, 0x01, BITS, SIG_COND_TAKEN, 0},
    {INTEL_BIG, 0xc4, 0x02, BITS, SIG_CALL, 0},
    {INTEL_BIG, 0xc4, 0x08, BITS, SIG_RETURN, 0},
    {INTEL_BIG, 0xc4, 0x10, BITS, SIG_COND_NOT_TAKEN, 0},
    {INTEL_BIG, 0xc4, 0x20, BITS, SIG_NEAR_TAKEN, 0},
    {INTEL_BIG, 0xc4, 0x40, BITS, SIG_FAR, 0},
    {CORE(GOLDEN_COVE), 0xc4, 0x80, BITS, SIG_INDIRECT, 0},
    {CORE(GRACEMONT), 0xc4, 0x7e, EXACT, SIG_COND, 0},
    {CORE(GRACEMONT), 0xc4, 0x80, EXACT, SIG_TAKEN, 0},
    {CORE(GRACEMONT), 0xc4, 0xbf, EXACT, SIG_FAR, 0},
    {CORE(GRACEMONT), 0xc4, 0xc0, EXACT, SIG_NEAR_TAKEN, 0},
    {CORE(GRACEMONT), 0xc4, 0xdf, EXACT, SIG_REL_JUMP, 0},
    {CORE(GRACEMONT), 0xc4, 0xeb, EXACT, SIG_INDIRECT, 0},
    {CORE(GRACEMONT), 0xc4, 0xef, EXACT, SIG_IND_JUMP, 0},
    {CORE(GRACEMONT), 0xc4, 0xf7, EXACT, SIG_RETURN, 0},
    {CORE(GRACEMONT), 0xc4, 0xf9, EXACT, SIG_CALL, 0},
    {CORE(GRACEMONT), 0xc4, 0xfb, EXACT, SIG_IND_CALL, 0},
    {CORE(GRACEMONT), 0xc4, 0xfd, EXACT, SIG_REL_CALL, 0},
    {CORE(GRACEMONT), 0xc4, 0xfe, EXACT, SIG_COND_TAKEN, 0},

    /* Taken conditional branches have a bit for each direction, and here need both. */
    {PANTHER_LAKE, 0xc4, 0x03, BITS, SIG_COND_TAKEN, 0},
    {PANTHER_LAKE, 0xc4, 0x04, BITS, SIG_COND_NOT_TAKEN, 0},
    {PANTHER_LAKE, 0xc4, 0x08, BITS, SIG_RETURN, 0},
    {PANTHER_LAKE, 0xc4, 0x10, BITS, SIG_IND_CALL, 0},
    {PANTHER_LAKE, 0xc4, 0x20, BITS, SIG_REL_CALL, 0},
    {PANTHER_LAKE, 0xc4, 0x40, BITS, SIG_IND_JUMP, 0},
    {PANTHER_LAKE, 0xc4, 0x80, BITS, SIG_REL_JUMP, 0},
    {PANTHER_LAKE, 0xe4, 0x01, EXACT, SIG_LBR_INSERT, 0},
    {CORE(COUGAR_COVE), 0xb0, 0x08, BITS, SIG_DIVIDE, 0},
    {CORE(COUGAR_COVE), 0xc0, 0x02, EXACT, SIG_NOP, 0},
    {CORE(COUGAR_COVE), 0xc2, 0x02, EXACT, SIG_INSTRUCTION, 0},
    {CORE(DARKMONT), 0xc2, 0x00, EXACT, SIG_INSTRUCTION, 0},
    {CORE(DARKMONT), 0xcd, 0x04, BITS, SIG_DIVIDE, 0},

    {AMD, 0x25, 0x08, BITS, SIG_LOCKED, 0},
    {AMD, 0x27, 0x00, IGNORED, SIG_CPUID, 0},
    {AMD, 0x29, 0x01, BITS, SIG_LOAD, 0},
    {AMD, 0x29, 0x02, BITS, SIG_STORE, 0},
    {AMD, 0x2b, 0x00, IGNORED, SIG_SMI, 0},
    {AMD, 0x2c, 0x00, IGNORED, SIG_INTERRUPT, 0},
    {CORE(ZEN2), 0x40, 0x00, IGNORED, SIG_LOAD | SIG_STORE, 0},
    {AMD, 0x60, 0x80, BITS, SIG_CACHE_REFERENCE, 0},
    {AMD, 0x64, 0x08, BITS, SIG_CACHE_MISS, 0},
    {AMD, 0x76, 0x00, IGNORED, SIG_CYCLE, 0},
    {AMD, 0xc0, 0x00, IGNORED, SIG_INSTRUCTION, 0},
    {AMD, 0xc1, 0x00, IGNORED, SIG_INSTRUCTION, 0},
    {AMD, 0xc2, 0x00, IGNORED, SIG_BRANCH, 0},
    {AMD, 0xc3, 0x00, IGNORED, SIG_BRANCH, SIG_MISPREDICT},
    {AMD, 0xc4, 0x00, IGNORED, SIG_TAKEN, 0},
    {AMD, 0xc5, 0x00, IGNORED, SIG_TAKEN, SIG_MISPREDICT},
    {AMD, 0xc6, 0x00, IGNORED, SIG_FAR, 0},
    {CORE(ZEN2), 0xc7, 0x00, IGNORED, SIG_CPUID, 0},
    {AMD, 0xc8, 0x00, IGNORED, SIG_RETURN, 0},
    {AMD, 0xc9, 0x00, IGNORED, SIG_RETURN, SIG_MISPREDICT},
    {AMD, 0xca, 0x00, IGNORED, SIG_INDIRECT, SIG_MISPREDICT},
    {FROM_ZEN4, 0xcc, 0x00, IGNORED, SIG_INDIRECT, 0},
    {AMD, 0xd1, 0x00, IGNORED, SIG_COND, 0},
    {CORE(ZEN2), 0xd2, 0x00, IGNORED, SIG_COND, SIG_MISPREDICT},
    {AMD, 0xd3, 0x00, IGNORED, SIG_DIVIDE, 0},
    {AMD, 0xd4, 0x00, IGNORED, SIG_DIVIDE, 0},
    {FROM_ZEN4, 0x120, 0x01, BITS, SIG_CYCLE, 0},
    {FROM_ZEN4, 0x1c7, 0x00, IGNORED, SIG_COND, SIG_MISPREDICT},
    {FROM_ZEN4, 0x1c8, 0x00, IGNORED, SIG_UNCONDITIONAL, SIG_MISPREDICT},
    {FROM_ZEN4, 0x1c9, 0x00, IGNORED, SIG_UNCONDITIONAL, 0},
};

MODEL_DEFECT(conditionals_silent, "vmware-zero-counts", "intel-*",
             "The conditional branch events stay at 0");
MODEL_DEFECT(not_taken_missed, "x86-not-taken-missed", "intel-* amd-*",
             "The event for all branches leaves out those not taken");
MODEL_DEFECT(calls_as_returns, "x86-returns-count-calls", "intel-* amd-*",
             "The event for near returns counts calls too");
MODEL_DEFECT(umask_ignored, "intel-umask-ignored", "intel-*",
             "Every unit mask of the branch event counts all branches");
MODEL_DEFECT(slots_as_cycles, "intel-slots-count-cycles", "intel-sapphirerapids intel-hybrid",
             "The top-down slots event counts cycles");
MODEL_DEFECT_WITH(topdown_dead, "intel-topdown-dead", "intel-sapphirerapids", "fixed=7",
                  "Fixed counters 4 to 6 never count");

static uint16_t shuffled[SHUFFLED_CODES];
static uint64_t denied[MAX_DENIED];
static unsigned denied_count;

static bool parse_deny(const char *value)
{
    for (;;) {
        if (denied_count == MAX_DENIED || !model_scan_number(&value, &denied[denied_count++]))
            return false;
        if (*value != '+')
            return *value == '\0';
        value++;
    }
}
MODEL_OPTION(parse_deny, "deny", "x86_64", "up to 32 selectors, as in 0xc4+0x412e",
             "Events that count nothing, as under a hypervisor's event filter");

static bool is_denied(unsigned code, unsigned umask)
{
    uint64_t selector = (code & 0xffU) | umask << 8 | (uint64_t)(code >> 8) << 32;

    for (unsigned i = 0; i < denied_count; i++) {
        if (denied[i] == selector)
            return true;
    }
    return false;
}

void events_prepare(void)
{
    struct random random = random_stream(model_config.shuffle_seed, 0, "shuffle");

    random_permutation(&random, shuffled, SHUFFLED_CODES);
}

unsigned event_unshuffle(unsigned code)
{
    return model_config.shuffle && code < SHUFFLED_CODES ? shuffled[code] : code;
}

static bool row_matches(const struct event_row *row, unsigned umask)
{
    if (row->rule == BITS)
        return (umask & row->umask) == row->umask;
    return row->rule == IGNORED || umask == row->umask;
}

static uint32_t signals_apply_defects(uint32_t signals)
{
    if (conditionals_silent.active && signals == SIG_COND)
        return 0;
    if (not_taken_missed.active && signals == SIG_BRANCH)
        return SIG_TAKEN;
    if (calls_as_returns.active && signals == SIG_RETURN)
        return SIG_RETURN | SIG_CALL;
    return signals;
}

static struct event look_up(enum microarchitecture core, unsigned code, unsigned umask)
{
    struct event event = {.weight = 1};

    if (x86.vendor == VENDOR_INTEL && code == 0xa4 && umask == 0x01 && is_big_core_with_slots(core))
        return (struct event){SIG_CYCLE, 0,
                              slots_as_cycles.active ? 1
                              : core == GOLDEN_COVE  ? 6
                                                     : 8};
    if (x86.vendor == VENDOR_INTEL && code == 0xc5) {
        code = 0xc4;
        event.all_of = SIG_MISPREDICT;
    }
    if (umask_ignored.active && code == 0xc4)
        umask = 0;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        if ((rows[i].cores & CORE(core)) && rows[i].code == code && row_matches(&rows[i], umask)) {
            event.any_of |= rows[i].any_of;
            event.all_of |= rows[i].all_of;
        }
    }
    event.any_of = signals_apply_defects(event.any_of);
    return event;
}

struct event event_for_code(enum microarchitecture core, unsigned code, unsigned umask)
{
    if (is_denied(code, umask))
        return (struct event){.weight = 1};
    return look_up(core, event_unshuffle(code), umask);
}

struct event event_for_fixed_counter(enum microarchitecture core, unsigned number)
{
    static const struct {
        uint8_t code, umask;
    } equivalent[] = {{0xc0, 0x00}, {0x3c, 0x00}, {0x3c, 0x01}, {0xa4, 0x01}};
    /* Bad speculation, front-end bound and retiring, in that order. */
    static const struct event topdown[] = {
        {SIG_BRANCH, SIG_MISPREDICT, 8}, {SIG_TAKEN, 0, 1}, {SIG_INSTRUCTION, 0, 1}};
    const unsigned slots = 3;

    if (number > slots)
        return topdown_dead.active ? (struct event){.weight = 1} : topdown[number - slots - 1];
    if (is_denied(equivalent[number].code, equivalent[number].umask))
        return (struct event){.weight = 1};
    return look_up(number == slots && !is_big_core_with_slots(core) ? GOLDEN_COVE : core,
                   equivalent[number].code, equivalent[number].umask);
}
