#include "boot/console/uart.h"

#include "arch/cpu.h"
#include "arch/io.h"
#include "boot/console/uart_driver.h"

#define REGISTERS_SIZE 0x1000
/* Generous: a virtual port stalls whenever the program that reads it does. */
#define TRANSMIT_MICROSECONDS 5000000
#define TEST_MICROSECONDS 1000000

static const struct uart_driver *driver_of(enum uart_kind kind)
{
    switch (kind) {
    case UART_NONE:
        return NULL;
    case UART_16550_PORT:
        return ports_exist() ? &ns16550_driver : NULL;
    case UART_16550_MMIO:
        return &ns16550_driver;
    case UART_SCIF:
    case UART_RZ_SCIF:
        return &scif_driver;
    case UART_GENI:
        return &geni_driver;
    case UART_UARTDM:
        return &uartdm_driver;
    case UART_SBI:
    case UART_XEN:
        return hypercall_driver(kind);
    default:
        return &plain_driver;
    }
}

void uart_probe(struct uart_description *uart)
{
    for (enum uart_kind kind = UART_NONE; kind < UART_KINDS; kind++) {
        const struct uart_driver *driver = driver_of(kind);

        if (driver && driver->probe && driver->probe(uart))
            return;
    }
}

bool uart_can_exist(const struct uart_description *uart)
{
    return uart->kind == UART_NONE || driver_of(uart->kind);
}

bool uart_map(const struct uart_description *uart)
{
    if (uart->kind == UART_NONE || uart->kind == UART_16550_PORT || !uart->base)
        return true;
    return paging_map(uart->base, REGISTERS_SIZE, uart->kind == UART_XEN ? MAP_MEMORY : MAP_DEVICE);
}

static bool wait_until(bool (*is_ready)(const struct uart_description *),
                       const struct uart_description *uart, uint64_t microseconds)
{
    if (!is_ready || is_ready(uart))
        return true;
    for (uint64_t deadline = clock_after(microseconds); clock_now() < deadline;) {
        if (is_ready(uart))
            return true;
    }
    return is_ready(uart);
}

bool uart_prepare(struct uart_description *uart)
{
    const struct uart_driver *driver = driver_of(uart->kind);

    if (driver && driver->prepare)
        driver->prepare(uart);
    if (!driver || uart->kind == UART_NONE ||
        !wait_until(driver->can_send, uart, TEST_MICROSECONDS))
        uart->kind = UART_NONE;
    return uart->kind != UART_NONE;
}

static bool unpaced;

void uart_stop_pacing(void)
{
    unpaced = true;
}

static bool send(const struct uart_driver *driver, const struct uart_description *uart,
                 char character)
{
    if (!unpaced && !wait_until(driver->can_send, uart, TRANSMIT_MICROSECONDS))
        return false;
    driver->send(uart, (uint8_t)character);
    return true;
}

bool uart_write(const struct uart_description *uart, const char *text)
{
    const struct uart_driver *driver = driver_of(uart->kind);

    for (; *text; text++) {
        if ((*text == '\n' && !send(driver, uart, '\r')) || !send(driver, uart, *text))
            return false;
    }
    if (driver->flush)
        driver->flush(uart);
    return true;
}

int32_t uart_poll(const struct uart_description *uart)
{
    const struct uart_driver *driver = driver_of(uart->kind);

    return driver->receive ? driver->receive(uart) : NO_KEY;
}

void uart_drain(const struct uart_description *uart)
{
    wait_until(driver_of(uart->kind)->is_idle, uart, TRANSMIT_MICROSECONDS);
}

struct phrase uart_describe(const struct uart_description *uart)
{
    const char *title = uart_kinds[uart->kind].title;

    if (uart->kind == UART_NONE)
        return phrase("no serial port");
    if (!uart->base)
        return phrase("%s, from %s", title, uart->source);
    return phrase("%s at %s0x%lx, from %s", title, uart->kind == UART_16550_PORT ? "port " : "",
                  uart->base, uart->source);
}
