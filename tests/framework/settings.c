#include "tests/framework/settings.h"

struct options settings;
char settings_for_rerun[400];
