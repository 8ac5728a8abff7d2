/* A board's hardware watchdog, which U-Boot starts and then expects Linux to look after. */
#pragma once

#include <stdbool.h>

/* Before the take-over: stops it, or maps it for feeding. False if it cannot be mapped. */
bool watchdog_prepare(void);

/* Every result feeds it too. False where nothing needs feeding. */
bool watchdog_feed(void);

/* Notes a watchdog that may be running, and that the image can neither stop nor feed. */
void watchdog_warn(void);
