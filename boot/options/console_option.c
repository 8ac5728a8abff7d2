#include "boot/options/console_option.h"

#include "lib/glob.h"
#include "lib/text.h"

#define SOURCE "console="

static bool parse_address(struct span text, struct uart_description *uart)
{
    if (uart->kind == UART_NONE || uart->kind == UART_SBI || uart->kind == UART_XEN)
        return !text.start;
    return text.start && span_number(text, 10, &uart->base) && uart->base &&
           uart->base % uart->access_bytes == 0 &&
           (uart->kind != UART_16550_PORT || uart->base <= UINT16_MAX - 7);
}

bool console_option_parse(const char *value, struct uart_description *uart)
{
    static const uint16_t com_ports[] = {0x3f8, 0x2f8, 0x3e8, 0x2e8};
    struct span address = span_of(value);
    struct span keyword = span_split(&address, ',');

    if (glob_match("com?", value) && value[3] >= '1' && value[3] <= '4') {
        *uart = (struct uart_description){UART_16550_PORT, com_ports[value[3] - '1'], 1, 1, SOURCE};
        return true;
    }
    for (enum uart_kind kind = UART_NONE; kind < UART_KINDS; kind++) {
        uint8_t widest = kind == UART_16550_PORT ? 1 : 4;

        /* Only a 16550 in memory has a keyword for each width. */
        for (uint8_t width = widest; width; width /= 2) {
            struct uart_description named = {kind, 0, width, width, SOURCE};

            if (!span_is(keyword, uart_keyword(&named)))
                continue;
            if (!parse_address(address, &named))
                return false;
            *uart = named;
            return true;
        }
    }
    return glob_match("auto", value);
}
