#include "boot/options/console_option.h"

#include "lib/glob.h"
#include "lib/string.h"
#include "lib/text.h"

bool console_option_parse(const char *value, struct uart_description *uart)
{
    static const struct {
        const char *pattern;
        enum uart_kind kind;
        uint16_t base;
        uint8_t width;
    } forms[] = {
        {"none", UART_NONE, 0, 1},           {"com1", UART_16550_PORT, 0x3f8, 1},
        {"com2", UART_16550_PORT, 0x2f8, 1}, {"com3", UART_16550_PORT, 0x3e8, 1},
        {"com4", UART_16550_PORT, 0x2e8, 1}, {"io,*", UART_16550_PORT, 0, 1},
        {"mmio,*", UART_16550_MMIO, 0, 1},   {"mmio32,*", UART_16550_MMIO, 0, 4},
        {"pl011,*", UART_PL011, 0, 4},       {"apple,*", UART_APPLE, 0, 4},
    };
    const char *address = strchr(value, ',');

    for (size_t at = 0; at < ARRAY_SIZE(forms); at++) {
        uint64_t base = forms[at].base;

        if (!glob_match(forms[at].pattern, value))
            continue;
        if (address) {
            address++;
            if (!number_parse(&address, &base) || *address || !base || base % forms[at].width)
                return false;
        }
        if (forms[at].kind == UART_16550_PORT && base > UINT16_MAX - 7)
            return false;
        *uart = (struct uart_description){.kind = forms[at].kind,
                                          .base = base,
                                          .stride = forms[at].width,
                                          .access_bytes = forms[at].width,
                                          .source = "console="};
        return true;
    }
    return glob_match("auto", value);
}
