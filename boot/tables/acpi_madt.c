/* The MADT: CPUs, the interrupt controller and, on Arm, each CPU's PMU interrupt. */
#include "boot/tables/acpi_table.h"

enum {
    MADT_ENTRIES = 44,
    MADT_ENABLED = 1 << 0,
    GICC_PERFORMANCE_INTERRUPT_EDGE = 1 << 1,
    XAPIC_BROADCAST = 0xff,
    TYPE_GICV5_IRS = 28,
};

struct madt {
    struct platform *platform;
    uint64_t small_apic_ids[4]; /* firmware may list one twice */
    bool has_local_apic;
    uint8_t gic_version;
    bool has_gicd, has_gicr;
};

static void add_apic(struct madt *madt, uint64_t id)
{
    if (id <= XAPIC_BROADCAST) {
        uint64_t bit = UINT64_C(1) << id % 64;

        if (madt->small_apic_ids[id / 64] & bit)
            return;
        madt->small_apic_ids[id / 64] |= bit;
    }
    madt->platform->irqchip = IRQCHIP_APIC;
    platform_add_cpu(madt->platform, &(struct platform_cpu){.hardware_id = id});
}

static bool is_enabled_local_apic(struct acpi_bytes entry)
{
    return acpi_field(entry, 0, 1) == 0 && acpi_field(entry, 4, 4) & MADT_ENABLED &&
           acpi_field(entry, 3, 1) != XAPIC_BROADCAST;
}

static void parse_local_apic(struct madt *madt, struct acpi_bytes entry)
{
    if (is_enabled_local_apic(entry))
        add_apic(madt, acpi_field(entry, 3, 1));
}

static void parse_local_x2apic(struct madt *madt, struct acpi_bytes entry)
{
    uint64_t id = acpi_field(entry, 4, 4);
    uint64_t flags = acpi_field(entry, 8, 4);

    /* Beside local APIC entries, one below 255 is a duplicate or a phantom. Linux drops it too. */
    if ((flags & MADT_ENABLED) && id != UINT32_MAX &&
        !(madt->has_local_apic && id < XAPIC_BROADCAST))
        add_apic(madt, id);
}

static void parse_gicc(struct madt *madt, struct acpi_bytes entry)
{
    uint64_t flags = acpi_field(entry, 12, 4);
    struct platform_cpu cpu = {
        .pmu_interrupt = (uint32_t)acpi_field(entry, 20, 4),
        .pmu_interrupt_edge = flags & GICC_PERFORMANCE_INTERRUPT_EDGE,
        .gicr_base = acpi_field(entry, 60, 8),
        .hardware_id = acpi_field(entry, 68, 8),
        .spe_interrupt = (uint32_t)acpi_field(entry, 78, 2),
    };

    if (!(flags & MADT_ENABLED))
        return;
    if (cpu.pmu_interrupt && !gic_is_wired_interrupt(cpu.pmu_interrupt)) {
        platform_add_problem(madt->platform, "MADT",
                             "gives a performance interrupt that is neither a PPI nor an SPI");
        cpu.pmu_interrupt = 0;
    }
    if (cpu.spe_interrupt && !gic_is_wired_interrupt(cpu.spe_interrupt)) {
        platform_add_problem(madt->platform, "MADT",
                             "gives an SPE interrupt that is neither a PPI nor an SPI");
        cpu.spe_interrupt = 0;
    }
    if (!madt->platform->gicc_base)
        madt->platform->gicc_base = acpi_field(entry, 32, 8);
    if (cpu.gicr_base)
        madt->has_gicr = true;
    platform_add_cpu(madt->platform, &cpu);
}

static void parse_gicd(struct madt *madt, struct acpi_bytes entry)
{
    madt->platform->gicd_base = acpi_field(entry, 8, 8);
    madt->gic_version = (uint8_t)acpi_field(entry, 20, 1);
    madt->has_gicd = true;
}

static void parse_gicr(struct madt *madt, struct acpi_bytes entry)
{
    platform_add_redistributors(madt->platform, acpi_field(entry, 4, 8), acpi_field(entry, 12, 4));
    if (madt->platform->gicr_count)
        madt->has_gicr = true;
}

static void parse_rintc(struct madt *madt, struct acpi_bytes entry)
{
    struct platform_cpu cpu = {.hardware_id = acpi_field(entry, 8, 8)};

    if (acpi_field(entry, 4, 4) & MADT_ENABLED)
        platform_add_cpu(madt->platform, &cpu);
}

static void parse_entry(struct madt *madt, struct acpi_bytes entry)
{
    static const struct {
        uint8_t type, least_size;
        const char *name;
        void (*parse)(struct madt *, struct acpi_bytes);
    } kinds[] = {
        {0, 8, "MADT local APIC entry", parse_local_apic},
        {9, 16, "MADT local x2APIC entry", parse_local_x2apic},
        {11, 76, "MADT GICC entry", parse_gicc},
        {12, 24, "MADT GICD entry", parse_gicd},
        {14, 16, "MADT GICR entry", parse_gicr},
        {24, 20, "MADT RINTC entry", parse_rintc},
    };

    if (entry.data[0] == TYPE_GICV5_IRS)
        platform_add_problem(madt->platform, "MADT", "describes a GICv5, which is not supported");
    for (size_t i = 0; i < sizeof(kinds) / sizeof(kinds[0]); i++) {
        if (kinds[i].type != entry.data[0])
            continue;
        if (entry.size < kinds[i].least_size)
            platform_add_problem(madt->platform, kinds[i].name, "is too short");
        else
            kinds[i].parse(madt, entry);
    }
}

/* Version 0 means "ask the hardware"; only a GICv3 or later has redistributors. */
static void choose_gic(const struct madt *madt)
{
    struct platform *platform = madt->platform;
    bool is_v3 = madt->gic_version ? madt->gic_version >= 3 : madt->has_gicr;

    if (madt->gic_version > 4)
        platform_add_problem(platform, "MADT", "gives a GIC version that is not supported");
    else if (!platform->gicd_base)
        platform_add_problem(platform, "MADT", "gives no address for the GIC distributor");
    else if (is_v3 && !madt->has_gicr)
        platform_add_problem(platform, "MADT", "gives a GICv3 without redistributors");
    else if (!is_v3 && !platform->gicc_base)
        platform_add_problem(platform, "MADT", "gives a GICv2 without a CPU interface");
    else
        platform->irqchip = is_v3 ? IRQCHIP_GICV3 : IRQCHIP_GICV2;
}

static bool lists_local_apic(struct acpi_bytes table)
{
    for (uint32_t at = MADT_ENTRIES; at < table.size;) {
        struct acpi_bytes entry = acpi_slice(table, at, acpi_field(table, at + 1, 1));

        if (entry.size < 2)
            break;
        if (entry.size >= 8 && is_enabled_local_apic(entry))
            return true;
        at += entry.size;
    }
    return false;
}

void acpi_parse_madt(struct platform *platform, struct acpi_bytes table)
{
    struct madt madt = {.platform = platform, .has_local_apic = lists_local_apic(table)};

    for (uint32_t at = MADT_ENTRIES; at < table.size;) {
        struct acpi_bytes entry = acpi_slice(table, at, acpi_field(table, at + 1, 1));

        if (entry.size < 2) {
            platform_add_problem(platform, "MADT", "has an entry with an impossible length");
            break;
        }
        parse_entry(&madt, entry);
        at += entry.size;
    }
    if (madt.has_gicd)
        choose_gic(&madt);
    if (!platform->cpu_count)
        platform_add_problem(platform, "MADT", "lists no enabled CPU");
}
