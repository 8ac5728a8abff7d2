/* GICv2 and GICv3, as far as one interrupt per CPU needs them. */
#pragma once

#include "arch/aarch64/state.h"

#define GIC_FIRST_PPI 16
#define GIC_FIRST_SPI 32
#define GIC_FIRST_SPECIAL 1020
#define GIC_NMI_IS_PENDING 1022
#define GIC_LAST_SPECIAL 1023
#define GIC_FIRST_EXTENDED_PPI 1056
#define GIC_FIRST_EXTENDED_SPI 4096
#define GIC_FIRST_LPI 8192

/* Banks of one bit per interrupt. */
enum gic_bank {
    GIC_IGROUPR = 0x080,
    GIC_ISENABLER = 0x100,
    GIC_ICENABLER = 0x180,
    GIC_ISPENDR = 0x200,
    GIC_ICPENDR = 0x280,
};

bool gic_map(void);
void gic_enter(struct gic_state *gic);
void gic_leave(struct gic_state *gic);

/* The rest need a GIC: gic_state.private_base is not 0. */
void gic_write_bit(enum gic_bank bank, uint32_t intid);
bool gic_read_bit(enum gic_bank bank, uint32_t intid);

/* Sends an interrupt to this CPU as an IRQ, and enables it. */
void gic_route_here(uint32_t intid, bool edge);

/* Lower is more urgent. gic_route_here() sets the usual one. */
#define GIC_USUAL_PRIORITY 0x80
#define GIC_ALL_PRIORITIES 0xff
void gic_set_priority(uint32_t intid, uint8_t priority);

/* Whether the GIC can make an interrupt non-maskable; and doing so, while it is disabled. */
bool gic_has_nmi(void);
void gic_set_nmi(uint32_t intid, bool nmi);

/* An SGI, after every earlier store. */
void gic_send(const struct cpu *cpu, uint32_t intid);

/* Turns off an interrupt of firmware's until gic_leave(). */
void gic_silence(uint32_t intid);

/* gic_finish() takes the result whole. After GIC_NMI_IS_PENDING, the second gives the NMI. */
uint32_t gic_acknowledge(void);
uint32_t gic_acknowledge_nmi(void);
void gic_finish(uint32_t acknowledged);

/* A GICv2 puts an SGI's sender above its ten bits. */
static inline uint32_t gic_intid_of(uint32_t acknowledged)
{
    return machine.platform.irqchip == IRQCHIP_GICV3 ? acknowledged : field(acknowledged, 9, 0);
}

static inline bool gic_is_special(uint32_t intid)
{
    return intid >= GIC_FIRST_SPECIAL && intid <= GIC_LAST_SPECIAL;
}
