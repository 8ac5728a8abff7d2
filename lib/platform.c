#include "lib/platform.h"

const struct uart_kind_names uart_kinds[UART_KINDS] = {
    [UART_NONE] = {"none", ""},
    [UART_16550_PORT] = {"io", "16550"},
    [UART_16550_MMIO] = {"mmio", "16550"},
    [UART_PL011] = {"pl011", "PL011"},
    [UART_APPLE] = {"apple", "Apple UART"},
    [UART_SAMSUNG] = {"samsung", "Samsung UART"},
    [UART_IMX] = {"imx", "i.MX UART"},
    [UART_LPUART] = {"lpuart", "LPUART"},
    [UART_IMX_LPUART] = {"imx-lpuart", "i.MX LPUART"},
    [UART_MESON] = {"meson", "Meson UART"},
    [UART_CADENCE] = {"cadence", "Cadence UART"},
    [UART_SIFIVE] = {"sifive", "SiFive UART"},
    [UART_MVEBU] = {"mvebu", "Armada 3700 UART"},
    [UART_SCIF] = {"scif", "SCIF or HSCIF"},
    [UART_RZ_SCIF] = {"rz-scif", "RZ SCIF"},
    [UART_GENI] = {"geni", "GENI UART"},
    [UART_UARTDM] = {"uartdm", "UARTDM"},
    [UART_SBI] = {"sbi", "the SBI's console"},
    [UART_XEN] = {"xen", "Xen's console"},
};

const char *uart_keyword(const struct uart_description *uart)
{
    if (uart->kind != UART_16550_MMIO || uart->access_bytes == 1)
        return uart_kinds[uart->kind].keyword;
    return uart->access_bytes == 2 ? "mmio16" : "mmio32";
}
