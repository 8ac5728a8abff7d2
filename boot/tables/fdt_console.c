/* The serial port that a device tree's stdout-path, or else its serial0 alias, names. */
#include "boot/tables/fdt_parts.h"
#include "lib/string.h"

static const struct uart_binding {
    const char *compatible;
    enum uart_kind kind;
    uint8_t reg_shift, reg_io_width; /* when the node does not say */
} bindings[] = {
    {"arm,pl011", UART_PL011, 2, 4},
    {"arm,sbsa-uart", UART_PL011, 2, 4},
    {"apple,s5l-uart", UART_APPLE, 2, 4},
    {"samsung,exynos4210-uart", UART_SAMSUNG, 2, 4},
    {"samsung,exynos5433-uart", UART_SAMSUNG, 2, 4},
    {"samsung,exynos850-uart", UART_SAMSUNG, 2, 4},
    {"samsung,exynos8895-uart", UART_SAMSUNG, 2, 4},
    {"google,gs101-uart", UART_SAMSUNG, 2, 4},
    {"fsl,imx6q-uart", UART_IMX, 2, 4},
    {"fsl,imx21-uart", UART_IMX, 2, 4},
    {"fsl,imx7ulp-lpuart", UART_IMX_LPUART, 2, 4},
    {"fsl,imx8ulp-lpuart", UART_IMX_LPUART, 2, 4},
    {"fsl,imx8qxp-lpuart", UART_IMX_LPUART, 2, 4},
    {"fsl,ls1028a-lpuart", UART_LPUART, 2, 4},
    {"amlogic,meson-ao-uart", UART_MESON, 2, 4},
    {"amlogic,meson-gx-uart", UART_MESON, 2, 4},
    {"amlogic,meson-s4-uart", UART_MESON, 2, 4},
    {"cdns,uart-r1p12", UART_CADENCE, 2, 4},
    {"cdns,uart-r1p8", UART_CADENCE, 2, 4},
    {"xlnx,xuartps", UART_CADENCE, 2, 4},
    {"sifive,uart0", UART_SIFIVE, 2, 4},
    {"marvell,armada-3700-uart", UART_MVEBU, 2, 4},
    {"renesas,scif-r9a07g044", UART_RZ_SCIF, 2, 4},
    {"renesas,scif-r9a09g057", UART_RZ_SCIF, 2, 4},
    {"renesas,scif", UART_SCIF, 2, 4},
    {"renesas,hscif", UART_SCIF, 2, 4},
    {"qcom,geni-debug-uart", UART_GENI, 2, 4},
    {"qcom,geni-uart", UART_GENI, 2, 4},
    {"qcom,msm-uartdm", UART_UARTDM, 2, 4},
    {"brcm,bcm2835-aux-uart", UART_16550_MMIO, 2, 4},
    {"nvidia,tegra20-uart", UART_16550_MMIO, 2, 1},
    {"mediatek,mt6577-uart", UART_16550_MMIO, 2, 4},
    {"ti,am654-uart", UART_16550_MMIO, 2, 4},
    {"intel,xscale-uart", UART_16550_MMIO, 2, 4},
    {"mrvl,mmp-uart", UART_16550_MMIO, 2, 4},
    {"snps,dw-apb-uart", UART_16550_MMIO, 0, 1},
    {"ns16550a", UART_16550_MMIO, 0, 1},
    {"ns16550", UART_16550_MMIO, 0, 1},
    {"ns16750", UART_16550_MMIO, 0, 1},
    {"ns16450", UART_16550_MMIO, 0, 1},
    {"ns8250", UART_16550_MMIO, 0, 1},
};

static const char *read_string(const struct fdt *fdt, const char *path, const char *name)
{
    return fdt_next_string(fdt_property(fdt, fdt_find_path(fdt, path, strlen(path)), name), NULL);
}

/* A path or an alias. Line settings may follow a colon; firmware has already applied them. */
static fdt_node find_device(const struct fdt *fdt, const char *path)
{
    const char *colon = strchr(path, ':');
    size_t length = colon ? (size_t)(colon - path) : strlen(path);
    char alias[32] = "";

    if (path[0] == '/')
        return fdt_find_path(fdt, path, length);
    if (length >= sizeof(alias))
        return FDT_NONE;
    memcpy(alias, path, length);
    path = read_string(fdt, "/aliases", alias);
    return path ? fdt_find_path(fdt, path, strlen(path)) : FDT_NONE;
}

static const struct uart_binding *find_binding(const struct fdt *fdt, fdt_node node)
{
    for (size_t i = 0; i < sizeof(bindings) / sizeof(bindings[0]); i++)
        if (fdt_has_string(fdt, node, "compatible", bindings[i].compatible))
            return &bindings[i];
    return NULL;
}

static void use_uart(struct platform *platform, const struct fdt *fdt, fdt_node node,
                     const struct uart_binding *binding)
{
    uint32_t shift = fdt_u32(fdt, node, "reg-shift", binding->reg_shift);
    uint32_t width = fdt_u32(fdt, node, "reg-io-width", binding->reg_io_width);
    uint64_t base;
    uint64_t size;

    if (!fdt_region(fdt, node, 0, &base, &size)) {
        platform_add_problem(platform, fdt_name(fdt, node), "has no usable reg property");
        return;
    }
    base += fdt_u32(fdt, node, "reg-offset", 0);
    if (shift > 7 || (width != 1 && width != 2 && width != 4) || width > 1U << shift ||
        base % width) {
        platform_add_problem(platform, fdt_name(fdt, node), "has an impossible register layout");
        return;
    }
    platform->uart = (struct uart_description){binding->kind, base, (uint8_t)(1U << shift),
                                               (uint8_t)width, "device tree"};
}

void fdt_parse_console(struct platform *platform, const struct fdt *fdt)
{
    const char *path = read_string(fdt, "/chosen", "stdout-path");

    if (!path)
        path = read_string(fdt, "/chosen", "linux,stdout-path");

    fdt_node node = path ? find_device(fdt, path) : FDT_NONE;
    bool is_screen = fdt_has_string(fdt, node, "compatible", "simple-framebuffer");

    if (path && node == FDT_NONE) {
        /* An alias may be left for the boot loader or an overlay to define. */
        if (path[0] == '/')
            platform_add_problem(platform, path, "is the stdout-path, but there is no such node");
        return;
    }
    if (!path || is_screen) {
        node = find_device(fdt, "serial0");
        /* A port with a device behind it, such as Bluetooth, is no console. */
        if (fdt_compatible(fdt, fdt_first_child(fdt, node)))
            return;
    }
    if (node == FDT_NONE || !fdt_is_enabled(fdt, node))
        return;

    const struct uart_binding *binding = find_binding(fdt, node);

    if (binding)
        use_uart(platform, fdt, node, binding);
    else
        platform_copy_name(platform->unsupported_uart, fdt_compatible(fdt, node));
}
