#include "boot/console/console.h"

#include "arch/smp.h"
#include "boot/console/digest.h"
#include "boot/console/keyboard.h"
#include "boot/console/pages.h"
#include "boot/console/summary.h"
#include "boot/console/uart.h"
#include "boot/options/console_option.h"
#include "lib/string.h"
#include "tests/framework/outside.h"

#define LOG_CAPACITY (UINT64_C(8) << 20)

static struct uart_description uart;
static struct phrase unusable_port;
static bool firmware_allowed = true;
static bool was_taken_over;
static bool drawing; /* the screen is ours from the take-over on */

static struct {
    char *text;
    size_t size, shown; /* the second is what firmware's console has had */
    bool overflowed;
} kept;

/* Notes a port that does not work, since only firmware may then know how to reach it. */
static bool try_port(const struct uart_description *port)
{
    uart = *port;
    if (uart.kind == UART_NONE || uart_prepare(&uart))
        return uart.kind != UART_NONE;
    unusable_port = phrase("%.90s, is never ready", uart_describe(port).text);
    return false;
}

bool console_open(const char *option)
{
    struct uart_description chosen = {.kind = UART_KINDS};
    bool understood = !option || (console_option_parse(option, &chosen) &&
                                  (chosen.kind == UART_KINDS || uart_can_exist(&chosen)));

    screen_open(&boot_info.framebuffer);
    pages_open();
    digest_open();
    if (understood && chosen.kind != UART_KINDS) {
        try_port(&chosen);
        return true;
    }
    if (*machine.platform.unsupported_uart)
        unusable_port = phrase("%s has no driver", machine.platform.unsupported_uart);
    if (!try_port(&machine.platform.uart)) {
        uart_probe(&uart);
        uart_prepare(&uart);
    }
    return understood;
}

bool console_needs_firmware(void)
{
    return uart.kind == UART_NONE && (!screen_exists() || *unusable_port.text);
}

bool console_map(void)
{
    return screen_map() && uart_map(&uart);
}

void console_keep_log(void)
{
    kept.text = boot_info.allocate(LOG_CAPACITY);
}

const char *console_take_log(size_t *size, bool *whole)
{
    *size = kept.size;
    *whole = !kept.overflowed;
    kept.size = kept.shown = 0;
    kept.overflowed = false;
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
    was_taken_over = true;
    firmware_allowed = allowed;
    /* Firmware's console may include the screen. */
    drawing = screen_exists() && !(machine.borrowed && console_needs_firmware());
    if (allowed && kept.text && console_needs_firmware())
        boot_info.firmware->print(false, kept.text + kept.shown, kept.size - kept.shown);
    kept.shown = kept.size;
}

static enum ink ink_of(enum line_kind kind)
{
    return kind == LINE_COMMENT ? INK_DIM : kind == LINE_BAD ? INK_BAD : INK_PLAIN;
}

static void draw(const char *line, enum line_kind kind)
{
    if (kind != LINE_DATA)
        screen_write_line(line, ink_of(kind));
}

/* The firmware's console may include our serial port, which must not get a line twice. */
static void print_by_firmware(const char *line, enum line_kind kind)
{
    bool screen_only = uart.kind != UART_NONE;

    if (boot_info.firmware && boot_info.firmware->print(screen_only, line, strlen(line)))
        boot_info.firmware->print(screen_only, "\n", 1);
    else
        draw(line, kind);
}

static void transmit(const char *text)
{
    /* A port that is stuck once would hold up every later character too. */
    if (uart.kind != UART_NONE && !uart_write(&uart, text))
        uart.kind = UART_NONE;
}

void console_write_line(const char *line, enum line_kind kind)
{
    if (kept.text)
        keep(line);
    if (kind != LINE_DATA)
        pages_add(SECTION_LOG, ink_of(kind), "%s", line);
    if (drawing)
        draw(line, kind);
    else if (firmware_allowed)
        print_by_firmware(line, kind);
    transmit(line);
    transmit("\n");
}

void console_echo(const char *text)
{
    screen_echo(text);
    transmit(text);
}

static int32_t poll_key(void)
{
    int32_t key;

    /* Firmware's drivers read the same devices, and USB keyboards too. */
    if (firmware_allowed && boot_info.firmware)
        return boot_info.firmware->poll_key();
    key = uart.kind == UART_NONE ? NO_KEY : uart_poll(&uart);
    return key == NO_KEY ? keyboard_poll() : key;
}

int32_t console_read_key(uint64_t microseconds)
{
    uint64_t start = clock_now();
    int32_t key;

    while ((key = poll_key()) == NO_KEY &&
           (clock_now() - start) / MAX(1, machine.clock_hz / 10000) < microseconds / 100)
        cpu_relax();
    return key;
}

void console_show_summary(uint32_t status, const char *last_word)
{
    if (was_taken_over && screen_exists())
        summary_show(status, last_word);
}

void console_browse(uint32_t idle_seconds, const char *then, bool (*keep_alive)(void))
{
    struct phrase hint = phrase("Q, or %u s without a key: %s.", idle_seconds, then);

    if (!screen_exists())
        return;
    screen_write_line(hint.text, INK_DIM);
    for (uint32_t idle = 0; idle < idle_seconds; idle++) {
        int32_t key = console_read_key(1000000);
        bool back = key == KEY_PREVIOUS || key == '\b' || (key | 0x20) == 'b';

        keep_alive();
        if (key == NO_KEY)
            continue;
        if ((key | 0x20) == 'q' || key == KEY_ESCAPE || !was_taken_over)
            break;
        summary_turn(back ? -1 : 1);
        screen_write_line(hint.text, INK_DIM);
        idle = 0;
    }
}

void console_drain(void)
{
    if (uart.kind != UART_NONE)
        uart_drain(&uart);
}

struct phrase console_describe(void)
{
    return phrase("%s%s%s%s", screen_exists() ? "the screen; " : "", uart_describe(&uart).text,
                  *unusable_port.text ? "; " : "", unusable_port.text);
}
