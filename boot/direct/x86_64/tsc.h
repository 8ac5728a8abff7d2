/* The TSC's rate, with no firmware to measure it against. */
#pragma once

#include <stdint.h>

uint64_t tsc_find_rate(void);
