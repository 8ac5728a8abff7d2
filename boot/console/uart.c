#include "boot/console/uart.h"

#include "arch/cpu.h"
#include "arch/io.h"

#define COM1 0x3f8
#define NS16550_DATA 0
#define NS16550_DIVISOR_LOW 0
#define NS16550_DIVISOR_HIGH 1
#define NS16550_LCR 3
#define NS16550_LSR 5
#define NS16550_SCRATCH 7
#define LCR_8_BITS 0x03
#define LCR_DLAB 0x80
#define LSR_THRE 0x20
#define LSR_TEMT 0x40

#define PL011_DR 0x00
#define PL011_FR 0x18
#define PL011_FR_BUSY 0x08
#define PL011_FR_TXFF 0x20

#define APPLE_UTRSTAT 0x10
#define APPLE_UTXH 0x20
#define APPLE_UTRSTAT_BUFFER_EMPTY 0x02
#define APPLE_UTRSTAT_IDLE 0x04

/* Generous: a virtual port stalls whenever the program that reads it does. */
#define TRANSMIT_MICROSECONDS 5000000

static uint32_t ns16550_read(const struct uart_description *uart, uint64_t index)
{
    uint64_t address = uart->base + index * uart->stride;

    if (uart->kind == UART_16550_PORT)
        return port_read((uint16_t)(uart->base + index));
    return uart->access_bytes == 4 ? mmio_read32(address) : mmio_read8(address);
}

static void ns16550_write(const struct uart_description *uart, uint64_t index, uint8_t value)
{
    if (uart->kind == UART_16550_PORT)
        port_write((uint16_t)(uart->base + index), value);
    else if (uart->access_bytes == 4)
        mmio_write32(uart->base + index * uart->stride, value);
    else
        mmio_write8(uart->base + index * uart->stride, value);
}

void uart_probe_com1(struct uart_description *uart)
{
    struct uart_description com1 = {UART_16550_PORT, COM1, 1, 1, "probing"};

    ns16550_write(&com1, NS16550_SCRATCH, 0x5a);
    if (ns16550_read(&com1, NS16550_SCRATCH) == 0x5a)
        *uart = com1;
}

void uart_prepare(const struct uart_description *uart)
{
    /* The line control register resets to zero, and only a PC's ports have a known clock. */
    if (uart->kind != UART_16550_PORT || ns16550_read(uart, NS16550_LCR))
        return;
    ns16550_write(uart, NS16550_LCR, LCR_DLAB);
    ns16550_write(uart, NS16550_DIVISOR_LOW, 1);
    ns16550_write(uart, NS16550_DIVISOR_HIGH, 0);
    ns16550_write(uart, NS16550_LCR, LCR_8_BITS);
}

static bool is_ready(const struct uart_description *uart, bool wholly_idle)
{
    if (uart->kind == UART_PL011)
        return !(mmio_read32(uart->base + PL011_FR) &
                 (wholly_idle ? PL011_FR_BUSY : PL011_FR_TXFF));
    if (uart->kind == UART_APPLE)
        return mmio_read32(uart->base + APPLE_UTRSTAT) &
               (wholly_idle ? APPLE_UTRSTAT_IDLE : APPLE_UTRSTAT_BUFFER_EMPTY);
    return ns16550_read(uart, NS16550_LSR) & (wholly_idle ? LSR_TEMT : LSR_THRE);
}

static bool wait_until_ready(const struct uart_description *uart, bool wholly_idle)
{
    uint64_t deadline;

    if (is_ready(uart, wholly_idle))
        return true;
    for (deadline = clock_after(TRANSMIT_MICROSECONDS); clock_now() < deadline;) {
        if (is_ready(uart, wholly_idle))
            return true;
    }
    return is_ready(uart, wholly_idle);
}

bool uart_write(const struct uart_description *uart, const char *text)
{
    for (; *text; text++) {
        if (!wait_until_ready(uart, false))
            return false;
        if (uart->kind == UART_PL011)
            mmio_write32(uart->base + PL011_DR, (uint8_t)*text);
        else if (uart->kind == UART_APPLE)
            mmio_write32(uart->base + APPLE_UTXH, (uint8_t)*text);
        else
            ns16550_write(uart, NS16550_DATA, (uint8_t)*text);
    }
    return true;
}

void uart_drain(const struct uart_description *uart)
{
    wait_until_ready(uart, true);
}

struct phrase uart_describe(const struct uart_description *uart)
{
    static const char *const kinds[] = {[UART_16550_PORT] = "16550 at port",
                                        [UART_16550_MMIO] = "16550 at",
                                        [UART_PL011] = "PL011 at",
                                        [UART_APPLE] = "Apple UART at"};

    if (uart->kind == UART_NONE)
        return phrase("no serial port");
    return phrase("%s 0x%lx, from %s", kinds[uart->kind], uart->base, uart->source);
}
