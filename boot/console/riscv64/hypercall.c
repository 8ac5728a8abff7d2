/* The SBI's debug console, or the legacy calls that it replaced. */
#include "arch/riscv64/sbi.h"
#include "boot/console/uart_driver.h"

#define DBCN_CONSOLE_READ 1
#define DBCN_CONSOLE_WRITE_BYTE 2

static bool has_debug_console;

static void prepare(struct uart_description *uart)
{
    has_debug_console = sbi_has(SBI_EXT_DBCN);
    if (!has_debug_console && !sbi_has(SBI_EXT_LEGACY_PUTCHAR))
        uart->kind = UART_NONE;
}

static bool probe(struct uart_description *uart)
{
    *uart = (struct uart_description){.kind = UART_SBI, .source = "probing"};
    prepare(uart);
    return uart->kind == UART_SBI;
}

static void send(const struct uart_description *uart, uint8_t byte)
{
    (void)uart;
    if (has_debug_console)
        sbi_call(SBI_EXT_DBCN, DBCN_CONSOLE_WRITE_BYTE, byte);
    else
        sbi_call(SBI_EXT_LEGACY_PUTCHAR, 0, byte);
}

static int32_t receive(const struct uart_description *uart)
{
    uint8_t byte = 0;
    struct sbiret result;

    (void)uart;
    if (!has_debug_console)
        return (int32_t)MAX(NO_KEY, sbi_call(SBI_EXT_LEGACY_GETCHAR, 0, 0).error);
    result = sbi_call(SBI_EXT_DBCN, DBCN_CONSOLE_READ, 1, (uintptr_t)&byte);
    return !result.error && result.value ? byte : NO_KEY;
}

const struct uart_driver *hypercall_driver(enum uart_kind kind)
{
    static const struct uart_driver driver = {
        .send = send, .receive = receive, .prepare = prepare, .probe = probe};

    return kind == UART_SBI ? &driver : NULL;
}
