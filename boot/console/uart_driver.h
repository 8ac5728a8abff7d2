/* One kind of serial port. */
#pragma once

#include "lib/platform.h"
#include "tests/framework/outside.h"

struct uart_driver {
    void (*send)(const struct uart_description *uart, uint8_t byte);

    /* The rest may be NULL. */
    bool (*can_send)(const struct uart_description *uart);
    void (*flush)(const struct uart_description *uart);      /* after each piece of text */
    bool (*is_idle)(const struct uart_description *uart);    /* the last bit has left */
    int32_t (*receive)(const struct uart_description *uart); /* a byte, or NO_KEY */
    void (*prepare)(struct uart_description *uart);
    /* For a port that needs no table: fills in the description if it is there. */
    bool (*probe)(struct uart_description *uart);
};

extern const struct uart_driver ns16550_driver, plain_driver, scif_driver, geni_driver,
    uartdm_driver;

/* Xen's console on x86, and the SBI's on RISC-V. */
const struct uart_driver *hypercall_driver(enum uart_kind kind);
