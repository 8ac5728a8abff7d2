#include "boot/console/console.h"

#include "arch/cpu.h"
#include "arch/io.h"
#include "boot/console/screen.h"
#include "boot/console/summary.h"
#include "boot/console/uart.h"
#include "boot/options/console_option.h"
#include "boot/uefi/firmware.h"
#include "lib/string.h"

#define LOG_CAPACITY (UINT64_C(8) << 20)
#define UART_REGISTERS_SIZE 0x100

static struct uart_description uart;
static bool firmware_allowed = true;
static bool drawing; /* the screen is ours from the take-over on */

static struct {
    char *text;
    size_t size;
    bool overflowed;
} kept;

bool console_open(const char *option)
{
    struct uart_description chosen;
    bool understood;

    uart = machine.platform.uart;
    if (uart.kind == UART_NONE && ports_exist())
        uart_probe_com1(&uart);
    chosen = uart;
    understood = (!option || console_option_parse(option, &chosen)) &&
                 (chosen.kind != UART_16550_PORT || ports_exist());
    if (understood)
        uart = chosen;
    uart_prepare(&uart);
    screen_open();
    return understood || !option;
}

bool console_needs_firmware(void)
{
    return uart.kind == UART_NONE && !screen_exists();
}

bool console_map(void)
{
    return screen_map() && (uart.kind == UART_NONE || uart.kind == UART_16550_PORT ||
                            paging_map(uart.base, UART_REGISTERS_SIZE, MAP_DEVICE));
}

void console_keep_log(void)
{
    kept.text = firmware_allocate(LOG_CAPACITY);
}

const char *console_log(size_t *size, bool *whole)
{
    *size = kept.size;
    *whole = !kept.overflowed;
    return kept.text;
}

static void keep(const char *line)
{
    size_t length = strlen(line);

    kept.overflowed |= length >= LOG_CAPACITY - kept.size;
    if (kept.overflowed)
        return;
    memcpy(kept.text + kept.size, line, length + 1);
    kept.size += length;
    kept.text[kept.size++] = '\n';
}

void console_use_firmware(bool allowed)
{
    static size_t withheld_from;

    firmware_allowed = allowed;
    drawing = screen_exists();
    if (!allowed)
        withheld_from = kept.size;
    else if (kept.text && console_needs_firmware())
        firmware_print(system_table->ConOut, kept.text + withheld_from, kept.size - withheld_from);
}

static void draw(const char *line, enum line_kind kind)
{
    if (kind != LINE_DATA)
        screen_write_line(line, kind == LINE_COMMENT ? INK_DIM
                                : kind == LINE_BAD   ? INK_BAD
                                                     : INK_PLAIN);
}

/* The firmware's console may include our serial port, which must not get a line twice. */
static void print_by_firmware(const char *line, enum line_kind kind)
{
    SIMPLE_TEXT_OUTPUT_INTERFACE *output =
        uart.kind == UART_NONE ? system_table->ConOut : screen_firmware_output();

    if (!output)
        draw(line, kind);
    firmware_print(output, line, strlen(line));
    firmware_print(output, "\n", 1);
}

void console_write_line(const char *line, enum line_kind kind)
{
    if (kept.text)
        keep(line);
    if (drawing)
        draw(line, kind);
    else if (firmware_allowed && boot_services)
        print_by_firmware(line, kind);
    /* A port that is stuck once would hold up every later character too. */
    if (uart.kind != UART_NONE && !(uart_write(&uart, line) && uart_write(&uart, "\r\n")))
        uart.kind = UART_NONE;
}

void console_show_summary(uint32_t status)
{
    if (drawing)
        summary_show(status);
}

void console_drain(void)
{
    if (uart.kind != UART_NONE)
        uart_drain(&uart);
}

struct phrase console_describe(void)
{
    return phrase("%s%s", screen_exists() ? "the screen; " : "", uart_describe(&uart).text);
}
