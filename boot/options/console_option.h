/* The value of console=. */
#pragma once

#include "lib/platform.h"

/* Replaces the description unless the value is "auto". False when it is malformed. */
bool console_option_parse(const char *value, struct uart_description *uart);
