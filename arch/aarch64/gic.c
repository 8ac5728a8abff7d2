#include "arch/aarch64/gic.h"

#include "arch/io.h"

#define GICD_CTLR 0x0000
#define GICD_TYPER 0x0004
#define GICD_TYPER_NMI UINT32_C(0x200)
#define GICD_IPRIORITYR 0x0400
#define GICD_ITARGETSR 0x0800
#define GICD_ICFGR 0x0c00
#define GICD_SGIR 0x0f00
#define GICD_INMIR 0x0f80
#define GICD_INMIR_E 0x3b00
#define GICD_IROUTER 0x6000
#define GICD_IPRIORITYR_E 0x2000
#define GICD_ICFGR_E 0x3000
#define GICD_IROUTER_E 0x8000
#define GICD_CTLR_V2_ENABLE UINT32_C(1)
#define GICD_CTLR_V3_GROUP1 UINT32_C(2)
#define GICD_CTLR_V3_ARE UINT32_C(0x10)
#define GICD_CTLR_RWP UINT32_C(0x80000000)

#define GICR_FRAME UINT64_C(0x10000)
#define GICR_CTLR 0x0000
#define GICR_CTLR_RWP UINT32_C(8)
#define GICR_TYPER 0x0008
#define GICR_TYPER_VLPIS UINT32_C(2)
#define GICR_TYPER_LAST UINT32_C(0x10)
#define GICR_WAKER 0x0014
#define GICR_WAKER_PROCESSOR_SLEEP UINT32_C(2)
#define GICR_WAKER_CHILDREN_ASLEEP UINT32_C(4)

#define GICC_CTLR 0x00
#define GICC_PMR 0x04
#define GICC_IAR 0x0c
#define GICC_EOIR 0x10
#define GICC_CTLR_ENABLE UINT32_C(1)
#define GICC_CTLR_FIQ_AND_EOI_MODE UINT32_C(0x208)

#define ICC_SRE_SRE BIT(0)
#define ICC_CTLR_EOI_MODE BIT(1)

#define ICC_NMIAR1_EL1 S3_0_C12_C9_5

#define SETTLE_MICROSECONDS 100000

static bool is_v3(void)
{
    return machine.platform.irqchip == IRQCHIP_GICV3;
}

static bool is_present(void)
{
    const struct platform *platform = &machine.platform;

    return platform->gicd_base &&
           (is_v3() || (platform->irqchip == IRQCHIP_GICV2 && platform->gicc_base));
}

bool gic_map(void)
{
    const struct platform *platform = &machine.platform;
    bool mapped;

    if (!is_present())
        return true;
    mapped = paging_map(platform->gicd_base, is_v3() ? GICR_FRAME : PAGE_SIZE, MAP_DEVICE);
    if (!is_v3())
        return mapped && paging_map(platform->gicc_base, PAGE_SIZE, MAP_DEVICE);
    for (uint32_t at = 0; at < platform->gicr_count; at++)
        mapped = mapped && paging_map(platform->gicr[at].base, platform->gicr[at].size, MAP_DEVICE);
    for (uint32_t at = 0; at < platform->cpu_count; at++) {
        if (platform->cpus[at].gicr_base)
            mapped = mapped && paging_map(platform->cpus[at].gicr_base, 2 * GICR_FRAME, MAP_DEVICE);
    }
    return mapped;
}

static void wait_until_clear(uint64_t address, uint32_t bit)
{
    if (!(mmio_read32(address) & bit))
        return;
    for (uint64_t deadline = clock_after(SETTLE_MICROSECONDS);
         mmio_read32(address) & bit && clock_now() < deadline;)
        continue;
}

static void update(uint64_t address, uint32_t clear, uint32_t set)
{
    mmio_write32(address, (mmio_read32(address) & ~clear) | set);
}

static uint64_t find_redistributor(void)
{
    const struct platform *platform = &machine.platform;
    uint64_t id = cpu_hardware_id();
    uint32_t affinity = field(id, 23, 0) | field(id, 39, 32) << 24;

    for (uint32_t region = 0; region < platform->gicr_count; region++) {
        uint64_t at = platform->gicr[region].base;
        uint64_t end = at + platform->gicr[region].size;

        for (uint32_t type = 0; at + 2 * GICR_FRAME <= end && !(type & GICR_TYPER_LAST);) {
            if (mmio_read32(at + GICR_TYPER + 4) == affinity)
                return at;
            type = mmio_read32(at + GICR_TYPER);
            at += platform->gicr_stride ? platform->gicr_stride
                                        : GICR_FRAME * (type & GICR_TYPER_VLPIS ? 4 : 2);
        }
    }
    return cpu_current()->description->gicr_base;
}

static void enter_v3(struct gic_state *gic)
{
    uint64_t distributor = machine.platform.gicd_base;
    uint64_t redistributor = find_redistributor();

    if (!redistributor || !field(sysreg_read(ID_AA64PFR0_EL1), 27, 24))
        return;
    update(distributor + GICD_CTLR, 0, GICD_CTLR_V3_ARE);
    wait_until_clear(distributor + GICD_CTLR, GICD_CTLR_RWP);
    update(distributor + GICD_CTLR, 0, GICD_CTLR_V3_GROUP1);
    wait_until_clear(distributor + GICD_CTLR, GICD_CTLR_RWP);
    if (!machine.platform.gicr_waker_is_secure) {
        update(redistributor + GICR_WAKER, GICR_WAKER_PROCESSOR_SLEEP, 0);
        wait_until_clear(redistributor + GICR_WAKER, GICR_WAKER_CHILDREN_ASLEEP);
    }
    own_write(ICC_SRE, own_read(ICC_SRE) | ICC_SRE_SRE);
    gic->priority_mask = (uint32_t)sysreg_read(ICC_PMR_EL1);
    gic->group_enable = (uint32_t)sysreg_read(ICC_IGRPEN1_EL1);
    gic->control = (uint32_t)sysreg_read(ICC_CTLR_EL1);
    sysreg_write(ICC_PMR_EL1, GIC_ALL_PRIORITIES);
    sysreg_write(ICC_CTLR_EL1, gic->control & ~ICC_CTLR_EOI_MODE);
    sysreg_write(ICC_IGRPEN1_EL1, 1);
    gic->private_base = redistributor + GICR_FRAME;
}

static void enter_v2(struct gic_state *gic)
{
    uint64_t interface = machine.platform.gicc_base;

    gic->priority_mask = mmio_read32(interface + GICC_PMR);
    gic->control = mmio_read32(interface + GICC_CTLR);
    update(machine.platform.gicd_base + GICD_CTLR, 0, GICD_CTLR_V2_ENABLE);
    mmio_write32(interface + GICC_PMR, GIC_ALL_PRIORITIES);
    update(interface + GICC_CTLR, GICC_CTLR_FIQ_AND_EOI_MODE, GICC_CTLR_ENABLE);
    gic->private_base = machine.platform.gicd_base;
    /* The first target register reads as the reader's own interface. */
    gic->v2_target = mmio_read8(gic->private_base + GICD_ITARGETSR);
}

static bool is_private(uint32_t intid)
{
    return intid < GIC_FIRST_SPI ||
           (intid >= GIC_FIRST_EXTENDED_PPI && intid < GIC_FIRST_EXTENDED_SPI);
}

/* A GICv3 may go on forwarding an interrupt until its Register Write Pending bit clears. */
static void wait_for_disable(uint32_t intid)
{
    if (is_v3() && is_private(intid))
        wait_until_clear(cpu_current()->state->gic.private_base - GICR_FRAME + GICR_CTLR,
                         GICR_CTLR_RWP);
    else if (is_v3())
        wait_until_clear(machine.platform.gicd_base + GICD_CTLR, GICD_CTLR_RWP);
}

void gic_enter(struct gic_state *gic)
{
    *gic = (struct gic_state){0};
    if (!is_present())
        return;
    if (is_v3())
        enter_v3(gic);
    else
        enter_v2(gic);
    if (!gic->private_base)
        return;
    gic->enabled = mmio_read32(gic->private_base + GIC_ISENABLER);
    mmio_write32(gic->private_base + GIC_ICENABLER, UINT32_MAX);
    wait_for_disable(GIC_FIRST_PPI);
}

void gic_leave(struct gic_state *gic)
{
    if (!gic->private_base)
        return;
    mmio_write32(gic->private_base + GIC_ISENABLER, gic->enabled);
    for (uint32_t at = 0; at < gic->silenced_count; at++)
        gic_write_bit(GIC_ISENABLER, gic->silenced[at]);
    if (is_v3()) {
        sysreg_write(ICC_PMR_EL1, gic->priority_mask);
        sysreg_write(ICC_CTLR_EL1, gic->control);
        sysreg_write(ICC_IGRPEN1_EL1, gic->group_enable);
    } else {
        mmio_write32(machine.platform.gicc_base + GICC_PMR, gic->priority_mask);
        mmio_write32(machine.platform.gicc_base + GICC_CTLR, gic->control);
    }
}

/*
 * The address of an interrupt's field of `bits` in an array of registers. Extended PPIs follow the
 * others in a redistributor's arrays, and extended SPIs have arrays of their own.
 */
static uint64_t field_address(uint32_t intid, uint64_t array, uint64_t extended_array,
                              uint64_t bits)
{
    uint64_t frame =
        is_private(intid) ? cpu_current()->state->gic.private_base : machine.platform.gicd_base;

    if (intid >= GIC_FIRST_EXTENDED_SPI)
        return frame + extended_array + (intid - GIC_FIRST_EXTENDED_SPI) * bits / 8;
    if (intid >= GIC_FIRST_EXTENDED_PPI)
        intid -= GIC_FIRST_EXTENDED_PPI - GIC_FIRST_SPI;
    return frame + array + intid * bits / 8;
}

static uint64_t bank_word(enum gic_bank bank, uint32_t intid)
{
    /* The extended banks start at 0x1000, four times as far apart. */
    uint64_t extended_bank = 0x1000 + (uint64_t)(bank - GIC_IGROUPR) * 4;

    return field_address(intid, bank, extended_bank, 1) & ~UINT64_C(3);
}

void gic_write_bit(enum gic_bank bank, uint32_t intid)
{
    mmio_write32(bank_word(bank, intid), UINT32_C(1) << intid % 32);
    if (bank == GIC_ICENABLER)
        wait_for_disable(intid);
    __asm__ volatile("dsb sy; isb" ::: "memory");
}

bool gic_read_bit(enum gic_bank bank, uint32_t intid)
{
    return mmio_read32(bank_word(bank, intid)) >> intid % 32 & 1;
}

void gic_set_priority(uint32_t intid, uint8_t priority)
{
    mmio_write8(field_address(intid, GICD_IPRIORITYR, GICD_IPRIORITYR_E, 8), priority);
}

bool gic_has_nmi(void)
{
    return is_v3() && mmio_read32(machine.platform.gicd_base + GICD_TYPER) & GICD_TYPER_NMI;
}

/* Only an interrupt of group 1 has the property. */
void gic_set_nmi(uint32_t intid, bool nmi)
{
    uint32_t bit = UINT32_C(1) << intid % 32;

    update(bank_word(GIC_IGROUPR, intid), 0, bit);
    update(field_address(intid, GICD_INMIR, GICD_INMIR_E, 1) & ~UINT64_C(3), bit, nmi ? bit : 0);
}

void gic_route_here(uint32_t intid, bool edge)
{
    uint32_t edge_bit = UINT32_C(2) << intid % 16 * 2;

    /* On GICv2 the group that firmware chose is the one that our enable bit serves. */
    if (is_v3())
        update(bank_word(GIC_IGROUPR, intid), 0, UINT32_C(1) << intid % 32);
    gic_set_priority(intid, GIC_USUAL_PRIORITY);
    update(field_address(intid, GICD_ICFGR, GICD_ICFGR_E, 2) & ~UINT64_C(3), edge_bit,
           edge ? edge_bit : 0);
    if (!is_private(intid) && is_v3()) {
        uint64_t router = field_address(intid, GICD_IROUTER, GICD_IROUTER_E, 64);

        mmio_write32(router, (uint32_t)cpu_hardware_id());
        mmio_write32(router + 4, (uint32_t)(cpu_hardware_id() >> 32));
    } else if (!is_private(intid)) {
        mmio_write8(machine.platform.gicd_base + GICD_ITARGETSR + intid,
                    cpu_current()->state->gic.v2_target);
    }
    gic_write_bit(GIC_ISENABLER, intid);
}

void gic_send(const struct cpu *cpu, uint32_t intid)
{
    uint64_t id = cpu->description->hardware_id;

    __asm__ volatile("dsb sy" ::: "memory");
    /* Aff3, RS, Aff2, INTID, Aff1 and the target list. */
    if (is_v3())
        sysreg_write(ICC_SGI1R_EL1, (uint64_t)field(id, 39, 32) << 48 |
                                        (uint64_t)field(id, 7, 4) << 44 |
                                        (uint64_t)field(id, 23, 16) << 32 | intid << 24 |
                                        field(id, 15, 8) << 16 | BIT(field(id, 3, 0)));
    else
        mmio_write32(machine.platform.gicd_base + GICD_SGIR,
                     (uint32_t)cpu->state->gic.v2_target << 16 | intid);
}

void gic_silence(uint32_t intid)
{
    struct gic_state *gic = &cpu_current()->state->gic;

    /* An LPI has no enable register, and is an edge, so that taking it is enough. */
    if (intid >= GIC_FIRST_LPI)
        return;
    gic_write_bit(GIC_ICENABLER, intid);
    if (intid >= GIC_FIRST_SPI && gic->silenced_count < ARRAY_SIZE(gic->silenced))
        gic->silenced[gic->silenced_count++] = intid;
}

uint32_t gic_acknowledge(void)
{
    return is_v3() ? (uint32_t)sysreg_read(ICC_IAR1_EL1)
                   : mmio_read32(machine.platform.gicc_base + GICC_IAR);
}

uint32_t gic_acknowledge_nmi(void)
{
    return (uint32_t)sysreg_read(ICC_NMIAR1_EL1);
}

void gic_finish(uint32_t acknowledged)
{
    if (is_v3())
        sysreg_write(ICC_EOIR1_EL1, acknowledged);
    else
        mmio_write32(machine.platform.gicc_base + GICC_EOIR, acknowledged);
}
