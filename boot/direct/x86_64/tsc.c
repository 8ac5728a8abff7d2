#include "boot/direct/x86_64/tsc.h"

#include "arch/cpu.h"
#include "arch/io.h"
#include "arch/x86_64/registers.h"
#include "arch/x86_64/xen/hypercalls.h"

#define HYPERVISOR_LEAVES 0x40000000
#define HYPERVISOR_TIMING_LEAF 0x40000010

#define PIT_COUNTER_0 0x40
#define PIT_CONTROL 0x43
#define PIT_LATCH_0 0x00
#define PIT_RATE_GENERATOR_0 0x34
#define PIT_HZ 1193182
#define SAMPLE_TICKS 2400

/* Too high, so that every wait is long enough. */
#define ASSUMED_HZ UINT64_C(6000000000)

static uint64_t ask_hypervisor(void)
{
    uint32_t last_leaf = raw_cpuid(HYPERVISOR_LEAVES, 0).eax;

    if (xen_is_present())
        return xen_tsc_hz();
    if (!(cpuid(1, 0).ecx & CPUID_1_ECX_HYPERVISOR) || last_leaf < HYPERVISOR_TIMING_LEAF)
        return 0;
    return raw_cpuid(HYPERVISOR_TIMING_LEAF, 0).eax * UINT64_C(1000);
}

static uint16_t pit_read(void)
{
    uint8_t low;

    port_write(PIT_CONTROL, PIT_LATCH_0);
    low = port_read(PIT_COUNTER_0);
    return (uint16_t)(port_read(PIT_COUNTER_0) << 8 | low);
}

/* 0 where the PIT does not count. */
static uint64_t sample_against_pit(void)
{
    uint16_t first = pit_read();
    uint64_t start = clock_now();

    while (clock_now() - start < ASSUMED_HZ / 20) {
        uint16_t ticks = first - pit_read();

        if (ticks >= SAMPLE_TICKS)
            return (clock_now() - start) * PIT_HZ / ticks;
    }
    return 0;
}

/* The median of three, because the host may stop a virtual CPU in the middle of one. */
static uint64_t measure_against_pit(void)
{
    uint64_t rates[3];

    port_write(PIT_CONTROL, PIT_RATE_GENERATOR_0);
    port_write(PIT_COUNTER_0, 0);
    port_write(PIT_COUNTER_0, 0);
    for (size_t at = 0; at < ARRAY_SIZE(rates); at++)
        rates[at] = sample_against_pit();
    return MAX(MIN(rates[0], rates[1]), MIN(MAX(rates[0], rates[1]), rates[2]));
}

uint64_t tsc_find_rate(void)
{
    uint64_t rate = ask_hypervisor();

    if (!rate)
        rate = measure_against_pit();
    return rate ? rate : ASSUMED_HZ;
}
