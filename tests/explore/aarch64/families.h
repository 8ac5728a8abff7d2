#pragma once

#include "tests/explore/reference/reference.h"

extern const struct family pmuv3_family, apple_family;
