/* What the user asked of this run. boot/ fills it in. */
#pragma once

#include "lib/options.h"

extern struct options settings;
