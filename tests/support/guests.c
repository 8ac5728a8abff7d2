#include "tests/support/guests.h"

static void end_in_error(const char *reason)
{
    case_error("%s", reason);
}

static void close_guest(void *unused)
{
    (void)unused;
    guest_close();
}

const char *try_guest(void)
{
    case_defer(close_guest, NULL);
    return guest_open(end_in_error);
}

void need_guest(void)
{
    const char *obstacle = try_guest();

    if (obstacle && case_pmu()->features & PMU_SIDE_FILTER)
        case_untested("guest-filter", "%s", obstacle);
    if (obstacle)
        case_skip("%s", obstacle);
}

void need_guest_filter(const struct pmu *pmu)
{
    need_guest();
    if (!(pmu->features & PMU_SIDE_FILTER))
        case_skip("this PMU cannot tell the host from a guest under %s", guest_mechanism());
}
