#include "tools/pmutool/judge/measures.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "lib/bits.h"
#include "lib/glob.h"

#define FACTOR 2
#define MARGIN_FACTOR 3
#define SLACK 8
/* Caches, prediction and the clock's speed move a count of cycles from boot to boot. */
#define CYCLES_FACTOR 4
#define CYCLES_SKID_FACTOR 2
#define CYCLES_SLACK 32
#define RATE_SLACK 25

/* The first row that matches decides. */
static const struct {
    const char *name, *unit; /* globs */
    enum measure_kind kind;
} kinds[] = {
    {"probe.*", "counters", MEASURE_CAPABILITY},
    {"probe.*", "bits", MEASURE_CAPABILITY},
    {"probe.*", "cpus", MEASURE_CAPABILITY},
    {"probe.*.filtered", "*", MEASURE_RESTRICTION},
    {"stat.*", "*", MEASURE_INFORMATION}, /* these end in the user's names */
    {"identify.*", "*", MEASURE_INFORMATION},
    {"validate.*", "*", MEASURE_INFORMATION},
    {"script.*", "*", MEASURE_INFORMATION},
    /* With every level recorded, these follow the branches in the image's own code. */
    {"branch.switch.kernel.*", "*", MEASURE_INFORMATION},
    {"*counters", "counters", MEASURE_CAPABILITY},
    {"*.width", "*", MEASURE_CAPABILITY},
    {"*.depth", "*", MEASURE_CAPABILITY},
    {"*.survivors", "*", MEASURE_BENEFIT},
    {"*.hit_rate", "percent", MEASURE_RATE},
    {"*margin", "*", MEASURE_MARGIN},
    {"*leak*", "*", MEASURE_COST},
    {"*cost", "*", MEASURE_COST},
    {"*.foreign", "*", MEASURE_COST},
    {"*.destroyed", "*", MEASURE_COST},
    {"branch.switch.*", "instructions", MEASURE_COST},
    {"skid.entry.*", "*", MEASURE_COST},
};

enum measure_kind measure_kind(const struct log_measure *measure)
{
    for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
        if (glob_match(kinds[i].name, without_pmu(measure->name)) &&
            glob_match(kinds[i].unit, measure->unit))
            return kinds[i].kind;
    }
    return MEASURE_INFORMATION;
}

bool counts_cycles(const char *name)
{
    return strcasestr(name, "cycle") || strcasestr(name, "clk") || strcasestr(name, "slots");
}

bool measure_is_worse(const struct log_measure *measure, double from, double to, double tail)
{
    bool cycles = counts_cycles(measure->name) || counts_cycles(measure->unit);
    double factor = cycles ? CYCLES_FACTOR : FACTOR, slack = cycles ? CYCLES_SLACK : SLACK;

    switch (measure_kind(measure)) {
    case MEASURE_CAPABILITY:
        return to < from;
    case MEASURE_RESTRICTION:
        return to > from;
    case MEASURE_BENEFIT:
        return to < from && to * factor + 1 < from;
    case MEASURE_RATE:
        return to + RATE_SLACK < from;
    case MEASURE_COST:
        return fabs(to) > fabs(from) * factor + slack;
    case MEASURE_MARGIN:
        return to > fmax(fabs(from), tail) * fmax(factor, MARGIN_FACTOR) + slack;
    default:
        return false;
    }
}

bool measure_shows_tail(const struct log_measure *measure)
{
    return glob_match("skid.*.max", without_pmu(measure->name)) ||
           measure_kind(measure) == MEASURE_MARGIN;
}

static int64_t with_allowance(int64_t cycles)
{
    return MIN(MAX(cycles, 0), INT64_MAX / 2 / CYCLES_SKID_FACTOR) * CYCLES_SKID_FACTOR +
           CYCLES_SLACK;
}

double histogram_chance_of_rise(const struct log_histogram *from, const struct log_histogram *to)
{
    if (!counts_cycles(from->name))
        return log_histogram_chance_of_rise(from, to);

    struct log_histogram allowed = {.samples = from->samples};

    for (size_t i = 0; i < from->bins.count; i++) {
        const struct distribution_bin *bin = &from->bins.items[i];

        LIST_APPEND(&allowed.bins, (struct distribution_bin){
                                       MAX(bin->low, with_allowance(bin->low)),
                                       MAX(bin->high, with_allowance(bin->high)), bin->count});
    }
    double chance = log_histogram_chance_of_rise(&allowed, to);

    free(allowed.bins.items);
    return chance;
}
