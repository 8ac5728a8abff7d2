#include "tests/framework/settings.h"

struct options settings;
