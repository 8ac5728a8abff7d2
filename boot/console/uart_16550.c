#include "arch/io.h"
#include "boot/console/uart_driver.h"

#define COM1 0x3f8
#define DATA 0
#define DIVISOR_LOW 0
#define DIVISOR_HIGH 1
#define LCR 3
#define LSR 5
#define SCRATCH 7
#define LCR_8_BITS 0x03
#define LCR_DLAB 0x80
#define LSR_DR 0x01
#define LSR_THRE 0x20
#define LSR_TEMT 0x40

static uint8_t read_register(const struct uart_description *uart, uint64_t index)
{
    uint64_t address = uart->base + index * uart->stride;

    if (uart->kind == UART_16550_PORT)
        return port_read((uint16_t)address);
    if (uart->access_bytes == 4)
        return (uint8_t)mmio_read32(address);
    return uart->access_bytes == 2 ? (uint8_t)mmio_read16(address) : mmio_read8(address);
}

static void write_register(const struct uart_description *uart, uint64_t index, uint8_t value)
{
    uint64_t address = uart->base + index * uart->stride;

    if (uart->kind == UART_16550_PORT)
        port_write((uint16_t)address, value);
    else if (uart->access_bytes == 4)
        mmio_write32(address, value);
    else if (uart->access_bytes == 2)
        mmio_write16(address, value);
    else
        mmio_write8(address, value);
}

static bool probe(struct uart_description *uart)
{
    struct uart_description com1 = {UART_16550_PORT, COM1, 1, 1, "probing"};

    write_register(&com1, SCRATCH, 0x5a);
    if (read_register(&com1, SCRATCH) != 0x5a)
        return false;
    *uart = com1;
    return true;
}

/* Gives a port that firmware never set up 115200 baud, 8N1. */
static void prepare(struct uart_description *uart)
{
    /* The line control register resets to zero, and only a PC's ports have a known clock. */
    if (uart->kind != UART_16550_PORT || read_register(uart, LCR))
        return;
    write_register(uart, LCR, LCR_DLAB);
    write_register(uart, DIVISOR_LOW, 1);
    write_register(uart, DIVISOR_HIGH, 0);
    write_register(uart, LCR, LCR_8_BITS);
}

static bool can_send(const struct uart_description *uart)
{
    uint8_t status = read_register(uart, LSR);

    /* A port that is not there reads as all ones. */
    return status & LSR_THRE && status != UINT8_MAX;
}

static bool is_idle(const struct uart_description *uart)
{
    return read_register(uart, LSR) & LSR_TEMT;
}

static void send(const struct uart_description *uart, uint8_t byte)
{
    write_register(uart, DATA, byte);
}

static int32_t receive(const struct uart_description *uart)
{
    return read_register(uart, LSR) & LSR_DR ? read_register(uart, DATA) : NO_KEY;
}

const struct uart_driver ns16550_driver = {.can_send = can_send,
                                           .send = send,
                                           .is_idle = is_idle,
                                           .receive = receive,
                                           .prepare = prepare,
                                           .probe = probe};
