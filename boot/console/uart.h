/* A serial port, polled, at the rate that firmware set. */
#pragma once

#include "lib/format.h"
#include "lib/platform.h"

/* Looks for a console that no table names: COM1, a hypervisor's or the SBI's. */
void uart_probe(struct uart_description *uart);

/* False for a kind that this machine cannot have. The rest need one that it can. */
bool uart_can_exist(const struct uart_description *uart);

/* Ahead of the first character. A port that is never ready to send becomes UART_NONE: false. */
bool uart_prepare(struct uart_description *uart);

bool uart_map(const struct uart_description *uart);

/* Sends '\n' as "\r\n". False when the transmitter stays busy for too long. */
bool uart_write(const struct uart_description *uart, const char *text);

/* A received byte, or NO_KEY. */
int32_t uart_poll(const struct uart_description *uart);

/* Waits until the last character has left, ahead of a reset. */
void uart_drain(const struct uart_description *uart);

struct phrase uart_describe(const struct uart_description *uart);

/* Asking a port whether it has room doubles a guest's exits, and QEMU's always has. */
void uart_stop_pacing(void);
