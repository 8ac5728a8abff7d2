/* Device registers. */
#pragma once

#include "lib/bits.h"

/* False on instruction sets that have no I/O ports, where the other two do nothing. */
bool ports_exist(void);
uint8_t port_read(uint16_t port);
void port_write(uint16_t port, uint8_t value);

/* One plain load or store each, which is all that a hypervisor can be relied on to decode. */
uint8_t mmio_read8(uint64_t address);
uint16_t mmio_read16(uint64_t address);
uint32_t mmio_read32(uint64_t address);
void mmio_write8(uint64_t address, uint8_t value);
void mmio_write16(uint64_t address, uint16_t value);
void mmio_write32(uint64_t address, uint32_t value);
