#include "model/core/slowness.h"

#include "model/core/config.h"

#define WIDEST_RETIREMENT 8
#define NOISY_LOSS_ODDS 200
#define WIDEST_NOISY_RETIREMENT 4

struct slowness slowness;

static bool delay_given[DELAY_COUNT], switch_given[SWITCH_COUNT];

#define DELAY_OPTION(delay, key, arch, description)                                                \
    static bool parse_##delay(const char *value)                                                   \
    {                                                                                              \
        delay_given[delay] = true;                                                                 \
        return skid_scan(&value, &slowness.delays[delay]) && *value == '\0';                       \
    }                                                                                              \
    MODEL_OPTION(parse_##delay, key, arch, "N, A-B or tail:A-B:MAX instructions", description)

#define SWITCH_OPTION(which, key, arch, description)                                               \
    static bool parse_##which(const char *value)                                                   \
    {                                                                                              \
        switch_given[which] = true;                                                                \
        return model_parse_switch(value, &slowness.switches[which]);                               \
    }                                                                                              \
    MODEL_OPTION(parse_##which, key, arch, "on or off", description)

DELAY_OPTION(DELAY_IPI, "ipi-delay", NULL, "Self-IPIs, SGIs and set-pending writes arrive late");
DELAY_OPTION(DELAY_LINE, "line-delay", "aarch64", "The overflow's line into the GIC falls late");
DELAY_OPTION(DELAY_READ, "read-lag", NULL, "A counter read with no barrier misses the last events");
DELAY_OPTION(DELAY_FLAG, "flag-delay", NULL, "Without a barrier, an overflow flag shows late");
DELAY_OPTION(DELAY_WRITE, "write-delay", "aarch64",
             "Without a barrier, a write starts or stops a counter late");
DELAY_OPTION(DELAY_EL3, "el3-work", "aarch64", "With el3=on, what firmware runs for each SMC");
DELAY_OPTION(DELAY_EXIT, "exit-cycles", "x86_64",
             "The cycles that each WRMSR costs, as under a hypervisor");
SWITCH_OPTION(SWITCH_JUNK, "junk", NULL,
              "Junk in all that resets to UNKNOWN or firmware may leave");
SWITCH_OPTION(SWITCH_TRAPS_RETIRE, "traps-retire", NULL,
              "An instruction that traps or is intercepted counts where it was tried");
SWITCH_OPTION(SWITCH_VMRUN_IN_GUEST, "vmrun-in-guest", "x86_64",
              "VMRUN counts as a branch of the guest, and not in the host");

static bool parse_retire_width(const char *value)
{
    return model_parse_unsigned(value, 1, WIDEST_RETIREMENT, &slowness.retire_width);
}
MODEL_OPTION(parse_retire_width, "retire-width", NULL, "1 to 8", "Instructions to a cycle");

static bool parse_lost_at_interrupt(const char *value)
{
    return model_parse_unsigned(value, 2, UINT32_MAX, &slowness.lost_at_interrupt);
}
MODEL_OPTION(parse_lost_at_interrupt, "lost-at-interrupt", "aarch64", "a number from 2",
             "One interrupt in this many leaves the instruction before it uncounted");

/* The sizes are invented. A seed stands for one machine, so it picks among lawful behaviours. */
void slowness_apply_defaults(void)
{
    static const struct skid noisy[DELAY_COUNT] = {
        [DELAY_IPI] = {0, 400, 5000},  [DELAY_LINE] = {0, 400, 5000},
        [DELAY_READ] = {0, 100, 100},  [DELAY_FLAG] = {0, 100, 100},
        [DELAY_WRITE] = {0, 100, 100}, [DELAY_EL3] = {200, 2000, 2000},
    };
    struct random random = random_stream(model_config.seed, 0, "slowness");
    uint64_t width = random_between(&random, 1, WIDEST_NOISY_RETIREMENT);
    bool noise = model_config.noise;

    for (unsigned delay = 0; delay < DELAY_COUNT; delay++) {
        if (noise && !delay_given[delay])
            slowness.delays[delay] = noisy[delay];
    }
    for (unsigned which = 0; which < SWITCH_COUNT; which++) {
        bool chosen = random_one_in(&random, 2) || which == SWITCH_JUNK;

        if (!switch_given[which])
            slowness.switches[which] = noise && chosen;
    }
    if (noise && !slowness.lost_at_interrupt)
        slowness.lost_at_interrupt = NOISY_LOSS_ODDS;
    if (!slowness.retire_width)
        slowness.retire_width = noise ? (unsigned)width : 1;
}
