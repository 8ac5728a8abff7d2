#include "model/x86/cpu/features.h"

struct x86_features x86;
