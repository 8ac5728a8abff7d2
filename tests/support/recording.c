#include "tests/support/recording.h"

static void close_recorder(void *recorder)
{
    recorder_close(recorder);
}

struct recorder *open_recorder(struct pmu *pmu)
{
    static struct recorder recorder;

    recorder_close(&recorder);
    if (recorder_open(&recorder, pmu))
        case_defer(close_recorder, &recorder);
    return &recorder;
}

struct recorder *need_recorder(struct pmu *pmu, uint32_t features)
{
    /* In the order of enum recorder_feature. */
    static const char *const names[] = {
        "filter by type",
        "filter by privilege",
        "separate filters for exceptions and their returns",
        "inverted filter",
        "call-stack mode",
        "freeze on overflow",
        "way to invalidate or write records",
        "cycle counts",
        "mark for a gap",
    };
    struct recorder *recorder = open_recorder(pmu);

    if (recorder->broken) {
        fail_rule(recorder_works, "expected a working branch recorder: %s", recorder->description);
        case_end();
    }
    if (recorder->withheld)
        case_untested("branch-records", "%s", recorder->description);
    if (!recorder->driver)
        case_skip("no branch recorder: %s", recorder->description);
    for_each_bit(missing, features & ~recorder->features)
        case_skip("%s has no %s", recorder->description, names[missing]);
    return recorder;
}
