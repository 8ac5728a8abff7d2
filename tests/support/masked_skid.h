/* Skid in a loop that has interrupts masked most of the time, as a kernel does. */
#pragma once

#include "tests/support/skid_series.h"

struct masked_skid {
    const char *route_name;          /* the series is skid.EVENT.ROUTE_NAME.masked */
    const struct workload *workload; /* laid out as workload_masked */
    enum route route;
    bool passes_mask;
    void (*before_work)(void); /* optional; the interrupt is connected by then */
};

/* Measures and reports. Fails if an interrupt that should pass the mask never does. */
void measure_masked_skid(struct pmu *pmu, const struct masked_skid *masked);
