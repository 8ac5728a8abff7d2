/* Which signals each event code counts. */
#pragma once

#include "model/x86/cpu/features.h"

struct event {
    uint32_t any_of;
    uint32_t all_of;
    uint32_t weight; /* added for each occurrence */
};

void events_prepare(void);
/* A code that the core does not have, or that is denied, gives an event that never occurs. */
struct event event_for_code(enum microarchitecture core, unsigned code, unsigned umask);
struct event event_for_fixed_counter(enum microarchitecture core, unsigned number);
/* The event code as software wrote it, to the code in the manual. */
unsigned event_unshuffle(unsigned code);
