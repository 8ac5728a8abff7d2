#include "model/arm/cpu/gic.h"

#include <stdatomic.h>

#include "model/core/bits.h"
#include "model/core/machine.h"

#define VIRT_DISTRIBUTOR 0x08000000
#define VIRT_REDISTRIBUTORS 0x080a0000
#define FRAME_SIZE 0x10000
#define FIRST_SPI 32

#define GICD_TYPER 0x4
#define GICD_TYPER_IDBITS BITS64(23, 19)
#define GICR_TYPER 0x8
#define GICR_TYPER_VLPIS BIT64(1)
#define ISPENDR 0x200
#define ICPENDR 0x280

static uint32_t read_register(uint64_t address)
{
    uint32_t value = 0;

    machine_read_physical(address, &value, sizeof(value));
    return value;
}

/* The frames of each redistributor: none in a GICv2, four in a GICv4. */
static unsigned redistributor_frames(void)
{
    static atomic_int frames = -1;

    /* At reset, before the machine is built, there is no GIC to ask yet. */
    if (frames < 0 && !read_register(VIRT_DISTRIBUTOR + GICD_TYPER))
        return 0;
    if (frames < 0 && !(read_register(VIRT_DISTRIBUTOR + GICD_TYPER) & GICD_TYPER_IDBITS))
        frames = 0;
    if (frames < 0)
        frames = read_register(VIRT_REDISTRIBUTORS + GICR_TYPER) & GICR_TYPER_VLPIS ? 4 : 2;
    return (unsigned)frames;
}

static uint64_t word_base(unsigned cpu, unsigned intid)
{
    uint64_t frames = redistributor_frames();

    if (frames && intid < FIRST_SPI)
        return VIRT_REDISTRIBUTORS + (cpu * frames + 1) * FRAME_SIZE;
    return VIRT_DISTRIBUTOR + intid / 32 * sizeof(uint32_t);
}

bool gic_is_private_set_pending(unsigned cpu, uint64_t address)
{
    return address % FRAME_SIZE == ISPENDR && address == word_base(cpu, 0) + ISPENDR;
}

void gic_set_pending(unsigned cpu, unsigned intid, bool pending)
{
    uint64_t base = word_base(cpu, intid);
    uint32_t bit = UINT32_C(1) << intid % 32;

    machine_write_physical(base + (pending ? ISPENDR : ICPENDR), &bit, sizeof(bit));
}
