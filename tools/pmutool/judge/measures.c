#include "tools/pmutool/judge/measures.h"

#include <math.h>
#include <string.h>

#include "lib/bits.h"
#include "lib/glob.h"

#define FACTOR 2
#define SLACK 8
/* Caches, prediction and the clock's speed move a count of cycles from boot to boot. */
#define CYCLES_FACTOR 4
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

bool measure_is_worse(const struct log_measure *measure, double from, double to, double tail)
{
    bool cycles = strstr(measure->name, "cycle") || strstr(measure->unit, "cycle");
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
        return to > fmax(fabs(from), tail) * factor + slack;
    default:
        return false;
    }
}

size_t measure_tail_event(const struct log_measure *measure, const char **event)
{
    const char *name = without_pmu(measure->name);

    if (!glob_match("skid.*.max", name) && !glob_match("*.*margin", name))
        return 0;
    *event = strchr(name, '.') + 1;
    return strcspn(*event, ".");
}
