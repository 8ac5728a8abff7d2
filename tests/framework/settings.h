/* What the user asked of this run. boot/ fills it in. */
#pragma once

#include "lib/options.h"

extern struct options settings;

/* Those that shape a verdict and are not at their defaults, each after a space. */
extern char settings_for_rerun[400];
