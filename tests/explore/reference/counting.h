/* Between reference.c and counting.c. */
#pragma once

#include "tests/explore/reference/reference.h"

/* A stretch of code at one level. */
struct stretch {
    enum level level;
    uint64_t instructions, branches; /* at least */
    uint64_t slack;                  /* at most so many more of either */
    uint64_t incremented, increments;
};

void reference_pass(struct reference *reference, const struct stretch *stretch);
