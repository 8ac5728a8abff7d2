/* Renesas's SCIF and HSCIF, and the narrower SCIF of the RZ family, as in Linux's sh-sci.c. */
#include "arch/io.h"
#include "boot/console/uart_driver.h"

#define SCIF_TDFE 0x20
#define SCIF_TEND 0x40
/* A flag is cleared by writing 0 to it. The upper byte counts errors. */
#define SCIF_FLAGS 0xff

static uint64_t status_register(const struct uart_description *uart)
{
    return uart->base + (uart->kind == UART_RZ_SCIF ? 0x08 : 0x10);
}

static bool can_send(const struct uart_description *uart)
{
    return mmio_read16(status_register(uart)) & SCIF_TDFE;
}

static bool is_idle(const struct uart_description *uart)
{
    return mmio_read16(status_register(uart)) & SCIF_TEND;
}

static void send(const struct uart_description *uart, uint8_t byte)
{
    mmio_write8(uart->base + (uart->kind == UART_RZ_SCIF ? 0x06 : 0x0c), byte);
    mmio_write16(status_register(uart), SCIF_FLAGS & ~(SCIF_TDFE | SCIF_TEND));
}

const struct uart_driver scif_driver = {.can_send = can_send, .send = send, .is_idle = is_idle};
