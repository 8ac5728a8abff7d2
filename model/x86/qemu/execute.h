/* The callbacks through which QEMU's execution drives the model. */
#pragma once

#include "model/core/qemu_api.h"

void execute_install(qemu_plugin_id_t id, unsigned cpu_count);
/* Until this is called only register accesses are seen, so that firmware runs at full speed. */
void execute_watch_everything(void);
