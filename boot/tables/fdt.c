/* A device tree's CPUs, interrupt controller and PSCI. */
#include "boot/tables/fdt_parts.h"
#include "lib/string.h"

static fdt_node find_cpus(const struct fdt *fdt)
{
    return fdt_find_path(fdt, "/cpus", strlen("/cpus"));
}

/* A "disabled" Arm CPU waits for its enable-method; a disabled hart is not for this OS at all. */
static bool is_usable_cpu(const struct fdt *fdt, fdt_node node)
{
    if (!fdt_has_string(fdt, node, "device_type", "cpu") ||
        !fdt_cell_count(fdt_property(fdt, node, "reg")))
        return false;
    return fdt_is_enabled(fdt, node) || (fdt_has_string(fdt, node, "status", "disabled") &&
                                         fdt_property(fdt, node, "enable-method").data);
}

fdt_node fdt_next_cpu(const struct fdt *fdt, fdt_node previous)
{
    fdt_node node = previous == FDT_NONE ? fdt_first_child(fdt, find_cpus(fdt))
                                         : fdt_next_sibling(fdt, previous);

    while (node != FDT_NONE && !is_usable_cpu(fdt, node))
        node = fdt_next_sibling(fdt, node);
    return node;
}

static bool has_extension(const struct fdt *fdt, fdt_node cpu, const char *name)
{
    struct fdt_property isa = fdt_property(fdt, cpu, "riscv,isa");

    return fdt_has_string(fdt, cpu, "riscv,isa-extensions", name) ||
           (isa.data && riscv_isa_has_extension((const char *)isa.data, isa.size, name));
}

static void parse_cpus(struct platform *platform, const struct fdt *fdt)
{
    fdt_node cpus = find_cpus(fdt);
    uint32_t id_cells = fdt_u32(fdt, cpus, "#address-cells", 2);
    fdt_node first = fdt_next_cpu(fdt, FDT_NONE);

    platform->timebase_hz = fdt_number(fdt, cpus, "timebase-frequency");
    if (!platform->timebase_hz)
        platform->timebase_hz = fdt_number(fdt, first, "timebase-frequency");
    if (first == FDT_NONE)
        platform_add_problem(platform, "/cpus", "lists no usable CPU");
    platform->sscofpmf = platform->smcntrpmf = platform->ssctr = first != FDT_NONE;

    for (fdt_node node = first; node != FDT_NONE; node = fdt_next_cpu(fdt, node)) {
        struct fdt_property reg = fdt_property(fdt, node, "reg");
        struct platform_cpu cpu = {
            .hardware_id = fdt_cells(reg, 0, id_cells == 2 && fdt_cell_count(reg) >= 2 ? 2 : 1),
        };

        if (fdt_has_string(fdt, node, "enable-method", "spin-table"))
            cpu.release_address = fdt_number(fdt, node, "cpu-release-addr");
        platform->sscofpmf &= has_extension(fdt, node, "sscofpmf");
        platform->smcntrpmf &= has_extension(fdt, node, "smcntrpmf");
        platform->ssctr &= has_extension(fdt, node, "ssctr") || has_extension(fdt, node, "smctr");
        platform_add_cpu(platform, &cpu);
    }
}

static enum irqchip_kind irqchip_kind(const struct fdt *fdt, fdt_node node)
{
    static const struct {
        const char *compatible;
        enum irqchip_kind kind;
    } known[] = {
        {"arm,gic-v3", IRQCHIP_GICV3},
        {"arm,gic-400", IRQCHIP_GICV2},
        {"arm,cortex-a15-gic", IRQCHIP_GICV2},
        {"arm,cortex-a7-gic", IRQCHIP_GICV2},
        {"arm,cortex-a9-gic", IRQCHIP_GICV2},
        {"qcom,msm-qgic2", IRQCHIP_GICV2},
        {"apple,aic", IRQCHIP_AIC},
        {"apple,aic2", IRQCHIP_AIC},
        {"apple,t8122-aic3", IRQCHIP_AIC},
    };

    for (size_t i = 0; i < sizeof(known) / sizeof(known[0]); i++)
        if (fdt_has_string(fdt, node, "compatible", known[i].compatible))
            return known[i].kind;
    return IRQCHIP_NONE;
}

/* The root's interrupt parent if that is a controller we know; it may be a wake-up unit instead. */
static fdt_node find_irqchip(const struct fdt *fdt)
{
    fdt_node node = fdt_find_phandle(fdt, fdt_u32(fdt, fdt->root, "interrupt-parent", 0));

    if (irqchip_kind(fdt, node) != IRQCHIP_NONE)
        return node;
    for (node = fdt->root; node != FDT_NONE; node = fdt_next_node(fdt, node))
        if (fdt_property(fdt, node, "interrupt-controller").data && fdt_is_enabled(fdt, node) &&
            irqchip_kind(fdt, node) != IRQCHIP_NONE)
            break;
    return node;
}

static bool parse_gicv3(struct platform *platform, const struct fdt *fdt, fdt_node gic)
{
    uint32_t regions = fdt_u32(fdt, gic, "#redistributor-regions", 1);
    uint64_t base;
    uint64_t size;

    platform->gicr_waker_is_secure = fdt_has_string(fdt, gic, "compatible", "qcom,msm8996-gic-v3");
    platform->gicr_stride = fdt_number(fdt, gic, "redistributor-stride");
    for (uint32_t i = 0; i < regions && i <= PLATFORM_GICR_REGIONS; i++) {
        if (!fdt_region(fdt, gic, 1 + i, &base, &size))
            return false;
        platform_add_redistributors(platform, base, size);
    }
    return platform->gicr_count > 0;
}

static void parse_irqchip(struct platform *platform, const struct fdt *fdt)
{
    fdt_node node = find_irqchip(fdt);
    enum irqchip_kind kind = irqchip_kind(fdt, node);
    uint64_t size;

    if (kind == IRQCHIP_GICV2 || kind == IRQCHIP_GICV3) {
        if (!fdt_region(fdt, node, 0, &platform->gicd_base, &size) ||
            !(kind == IRQCHIP_GICV3 ? parse_gicv3(platform, fdt, node)
                                    : fdt_region(fdt, node, 1, &platform->gicc_base, &size))) {
            platform_add_problem(platform, fdt_name(fdt, node), "has no usable reg property");
            return;
        }
        fdt_parse_pmu_interrupts(platform, fdt, node);
    }
    platform->irqchip = kind;
}

/* PSCI 0.1 has no fixed function numbers, so it counts as none. */
static void parse_psci(struct platform *platform, const struct fdt *fdt)
{
    for (fdt_node node = fdt->root; node != FDT_NONE; node = fdt_next_node(fdt, node)) {
        if (!(fdt_has_string(fdt, node, "compatible", "arm,psci-0.2") ||
              fdt_has_string(fdt, node, "compatible", "arm,psci-1.0")) ||
            !fdt_is_enabled(fdt, node))
            continue;
        if (fdt_has_string(fdt, node, "method", "smc"))
            platform->psci = PSCI_SMC;
        else if (fdt_has_string(fdt, node, "method", "hvc"))
            platform->psci = PSCI_HVC;
        else
            platform_add_problem(platform, fdt_name(fdt, node), "has no method of smc or hvc");
        return;
    }
}

static void parse_watchdog(struct platform *platform, const struct fdt *fdt)
{
    for (fdt_node node = fdt->root; node != FDT_NONE; node = fdt_next_node(fdt, node)) {
        enum watchdog_kind kind = WATCHDOG_OTHER;
        uint64_t size;

        if (strncmp(fdt_name(fdt, node), "watchdog", strlen("watchdog")) != 0 ||
            !fdt_is_enabled(fdt, node))
            continue;
        if (fdt_has_string(fdt, node, "compatible", "apple,wdt") ||
            fdt_has_string(fdt, node, "compatible", "apple,t8103-wdt"))
            kind = WATCHDOG_APPLE;
        else if (fdt_has_string(fdt, node, "compatible", "fsl,imx21-wdt") &&
                 !fdt_property(fdt, node, "big-endian").data)
            kind = WATCHDOG_IMX;
        if (!fdt_region(fdt, node, 0, &platform->watchdog.base, &size))
            kind = WATCHDOG_OTHER;
        platform->watchdog.kind = kind;
        if (kind != WATCHDOG_OTHER)
            return;
    }
}

void platform_parse_fdt(struct platform *platform, const void *blob, size_t limit)
{
    struct fdt fdt;
    const char *damage = fdt_open(&fdt, blob, limit);

    platform_begin(platform, "device tree");
    if (damage) {
        platform_add_problem(platform, "the blob", damage);
        return;
    }
    parse_cpus(platform, &fdt);
    parse_irqchip(platform, &fdt);
    parse_psci(platform, &fdt);
    parse_watchdog(platform, &fdt);
    fdt_parse_console(platform, &fdt);
}
