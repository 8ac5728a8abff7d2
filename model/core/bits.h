#pragma once

#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define BIT64(n) (UINT64_C(1) << (n))
#define BITS64(high, low) ((UINT64_MAX >> (63 - (high))) & (UINT64_MAX << (low)))

static inline uint64_t low_bits(unsigned count)
{
    return count >= 64 ? UINT64_MAX : BIT64(count) - 1;
}

static inline uint64_t bit_field(uint64_t value, unsigned high, unsigned low)
{
    return (value & BITS64(high, low)) >> low;
}

static inline uint64_t sign_extend(uint64_t value, unsigned width)
{
    return (uint64_t)((int64_t)(value << (64 - width)) >> (64 - width));
}
