/* Transmitting on a serial port, at the rate that firmware set. */
#pragma once

#include "lib/format.h"
#include "lib/platform.h"

/* Takes COM1 if a UART answers there. */
void uart_probe_com1(struct uart_description *uart);

/* Gives a port that firmware never set up 115200 baud, 8N1. */
void uart_prepare(const struct uart_description *uart);

/* False when the transmitter stays busy for too long. */
bool uart_write(const struct uart_description *uart, const char *text);

/* Waits until the last character has left, ahead of a reset. */
void uart_drain(const struct uart_description *uart);

struct phrase uart_describe(const struct uart_description *uart);
