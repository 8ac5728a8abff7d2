#include "model/arm/cpu/features.h"

struct arm_features arm_features;
