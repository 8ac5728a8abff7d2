/* What a Xen PVH guest needs in place of the devices that it lacks. */
#pragma once

#include "lib/bits.h"

#define XEN_PARAM_CONSOLE_PFN 17
#define XEN_PARAM_CONSOLE_EVTCHN 18

bool xen_is_present(void);

/* The rest need Xen. */
uint64_t xen_tsc_hz(void);
uint64_t xen_parameter(uint32_t index); /* 0 when it is not set */
void xen_notify(uint32_t event_channel);
void xen_shut_down(bool power_off);
