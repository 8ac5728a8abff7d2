/*
 * Instrumenting code as QEMU translates it. Until software starts to use the PMU, only its
 * registers are hooked, so that firmware boots at full speed.
 */
#pragma once

#include "model/core/qemu_api.h"

void translate_install(qemu_plugin_id_t id, unsigned cpu_count);
bool translate_is_following(void);
/* Takes effect once the calling CPU has left its block. */
void translate_start_following(void);

static inline void *translate_argument(uintptr_t number)
{
    return (void *)number; /* NOLINT(performance-no-int-to-ptr): never dereferenced */
}
