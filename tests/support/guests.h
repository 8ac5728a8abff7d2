/* Running a guest in a case. */
#pragma once

#include "arch/guest.h"
#include "tests/framework/case.h"

/* Opens a guest until the case ends. Returns why it cannot, or NULL. */
const char *try_guest(void);

/* Opens a guest until the case ends, or skips the case. A failed entry is then an ERROR. */
void need_guest(void);

/* The same, on a PMU that can tell the host's events from the guest's. */
void need_guest_filter(const struct pmu *pmu);
