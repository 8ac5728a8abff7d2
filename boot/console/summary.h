/* The page that a run ends on, for a machine whose only output is a photograph of its screen. */
#pragma once

#include <stdint.h>

void summary_show(uint32_t status);
