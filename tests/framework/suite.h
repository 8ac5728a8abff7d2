/* A suite exists as soon as a case names it. SUITE() is only for one that needs more. */
#pragma once

#include "lib/bits.h"

#define SUITE_DEFAULT_ORDER 500

struct suite {
    const char *name;
    uint32_t order; /* suites run from the lowest up, and by name within one */
    bool only_when_named;
    bool needs_firmware;         /* as if each of its cases had CASE_NEEDS_FIRMWARE */
    void (*check_options)(void); /* before any case runs; it may call run_refuse() */
};

/* SUITE(stat, 900, .only_when_named = true); */
#define SUITE(name_, order_, ...)                                                                  \
    static const struct suite suite_##name_ = {.name = #name_, .order = (order_), __VA_ARGS__};    \
    static const struct suite *const suite_##name_##_pointer TABLE_ENTRY("test_suites") =          \
        &suite_##name_
