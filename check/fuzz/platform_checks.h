/* What holds of a platform description, however broken the tables were. */
#pragma once

#include <assert.h>
#include <string.h>

#include "boot/tables/platform_builder.h"

static inline void check_platform(const struct platform *platform)
{
    assert(platform->cpu_count || platform->problem_count);
    assert(platform->problem_count <= PLATFORM_PROBLEMS);
    assert(platform->gicr_count <= PLATFORM_GICR_REGIONS);
    assert(platform->uart.kind == UART_NONE ||
           platform->uart.access_bytes <= platform->uart.stride);
    for (uint32_t i = 0; i < platform->problem_count; i++)
        assert(!strpbrk(platform->problems[i], "\r\n\033"));
    for (uint32_t i = 0; i < platform->cpu_count && i < platform->cpu_capacity; i++)
        assert(!platform->cpus[i].pmu_interrupt ||
               gic_is_wired_interrupt(platform->cpus[i].pmu_interrupt));
}
