/*
 * The ports that are no more than status bits and a data register, all 32 bits wide. The offsets
 * and bits are those of Linux's drivers/tty/serial, in the file named.
 */
#include "arch/io.h"
#include "boot/console/uart_driver.h"

/* Holds when the register, masked, equals the value. */
struct condition {
    uint32_t offset, mask, value;
};

#define IS_SET(offset, bit)                                                                        \
    {                                                                                              \
        offset, UINT32_C(1) << (bit), UINT32_C(1) << (bit)                                         \
    }
#define IS_CLEAR(offset, bit)                                                                      \
    {                                                                                              \
        offset, UINT32_C(1) << (bit), 0                                                            \
    }

struct layout {
    uint32_t transmit, receive;
    struct condition has_room, is_idle, has_byte;
    struct condition enable[2]; /* made to hold, for a port that no firmware has used */
};

/* clang-format off */
static const struct layout layouts[UART_KINDS] = {
    /* amba-pl011.c: FR's TXFF, BUSY and RXFE */
    [UART_PL011] = {0x00, 0x00, IS_CLEAR(0x18, 5), IS_CLEAR(0x18, 3), IS_CLEAR(0x18, 4), {}},
    /* samsung_tty.c: UTRSTAT's TXFE, TXE and RXDR */
    [UART_APPLE] = {0x20, 0x24, IS_SET(0x10, 1), IS_SET(0x10, 2), IS_SET(0x10, 0), {}},
    [UART_SAMSUNG] = {0x20, 0x24, IS_SET(0x10, 1), IS_SET(0x10, 2), IS_SET(0x10, 0), {}},
    /* imx.c: UTS's TXFULL, and USR2's TXDC and RDR; UCR1's UARTEN, and UCR2's SRST, RXEN and TXEN */
    [UART_IMX] = {0x40, 0x00, IS_CLEAR(0xb4, 4), IS_SET(0x98, 3), IS_SET(0x98, 0),
                  {IS_SET(0x80, 0), {0x84, 7, 7}}},
    /* fsl_lpuart.c: STAT's TDRE, TC and RDRF. On i.MX four other registers come first. */
    [UART_LPUART] = {0x0c, 0x0c, IS_SET(0x04, 23), IS_SET(0x04, 22), IS_SET(0x04, 21), {}},
    [UART_IMX_LPUART] = {0x1c, 0x1c, IS_SET(0x14, 23), IS_SET(0x14, 22), IS_SET(0x14, 21), {}},
    /* meson_uart.c: STATUS's TX_FULL, TX_EMPTY without XMIT_BUSY, and RX_EMPTY; CONTROL's TX_EN */
    [UART_MESON] = {0x00, 0x04, IS_CLEAR(0x0c, 21), {0x0c, BIT(22) | BIT(25), BIT(22)},
                    IS_CLEAR(0x0c, 20), {IS_SET(0x08, 12)}},
    /* xilinx_uartps.c: SR's TXFULL, TXEMPTY without TACTIVE, and RXEMPTY; CR's TX_EN and RX_EN */
    [UART_CADENCE] = {0x30, 0x30, IS_CLEAR(0x2c, 4), {0x2c, BIT(3) | BIT(11), BIT(3)},
                      IS_CLEAR(0x2c, 1), {{0x00, 0x3c, 0x14}}},
    /* sifive.c: TXDATA's FULL and RXDATA's EMPTY; TXEN and RXEN. Nothing shows that it is idle. */
    [UART_SIFIVE] = {0x00, 0x04, IS_CLEAR(0x00, 31), IS_CLEAR(0x00, 31), IS_CLEAR(0x04, 31),
                     {IS_SET(0x08, 0), IS_SET(0x0c, 0)}},
    /* mvebu-uart.c: STAT's TX_FIFO_FUL, TX_EMP and RX_RDY */
    [UART_MVEBU] = {0x04, 0x00, IS_CLEAR(0x0c, 11), IS_SET(0x0c, 6), IS_SET(0x0c, 4), {}},
};
/* clang-format on */

static bool holds(const struct uart_description *uart, const struct condition *condition)
{
    return (mmio_read32(uart->base + condition->offset) & condition->mask) == condition->value;
}

static void prepare(struct uart_description *uart)
{
    for (size_t at = 0; at < ARRAY_SIZE(layouts[0].enable); at++) {
        const struct condition *wanted = &layouts[uart->kind].enable[at];
        uint64_t address = uart->base + wanted->offset;

        if (wanted->mask && !holds(uart, wanted))
            mmio_write32(address, (mmio_read32(address) & ~wanted->mask) | wanted->value);
    }
}

static bool can_send(const struct uart_description *uart)
{
    return holds(uart, &layouts[uart->kind].has_room);
}

static bool is_idle(const struct uart_description *uart)
{
    return holds(uart, &layouts[uart->kind].is_idle);
}

static void send(const struct uart_description *uart, uint8_t byte)
{
    mmio_write32(uart->base + layouts[uart->kind].transmit, byte);
}

static int32_t receive(const struct uart_description *uart)
{
    const struct layout *layout = &layouts[uart->kind];
    uint32_t word = mmio_read32(uart->base + layout->has_byte.offset);

    if ((word & layout->has_byte.mask) != layout->has_byte.value)
        return NO_KEY;
    /* Where the flag is in the data register, that read has taken the byte. */
    if (layout->has_byte.offset != layout->receive)
        word = mmio_read32(uart->base + layout->receive);
    return (uint8_t)word;
}

const struct uart_driver plain_driver = {
    .can_send = can_send, .send = send, .is_idle = is_idle, .receive = receive, .prepare = prepare};
