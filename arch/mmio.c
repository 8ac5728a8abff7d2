/* Out of line, so that the compiler cannot merge an access into another instruction. */
#include "arch/io.h"

uint8_t mmio_read8(uint64_t address)
{
    return *(volatile uint8_t *)address;
}

uint16_t mmio_read16(uint64_t address)
{
    return *(volatile uint16_t *)address;
}

uint32_t mmio_read32(uint64_t address)
{
    return *(volatile uint32_t *)address;
}

void mmio_write8(uint64_t address, uint8_t value)
{
    *(volatile uint8_t *)address = value;
}

void mmio_write16(uint64_t address, uint16_t value)
{
    *(volatile uint16_t *)address = value;
}

void mmio_write32(uint64_t address, uint32_t value)
{
    *(volatile uint32_t *)address = value;
}
