#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

#include "boot/options/console_option.h"
#include "boot/options/options.h"

static struct options options;
static struct option_parser parser;
static char file_storage[1024], line_storage[1024];

static size_t to_utf16(const char *text, size_t low_byte, uint8_t *bytes)
{
    size_t length = strlen(text);

    memset(bytes, 0, 2 * length + 2);
    for (size_t at = 0; at < length; at++)
        bytes[2 * at + low_byte] = (uint8_t)text[at];
    return 2 * length;
}

static void read_bytes(const void *bytes, size_t size)
{
    options_begin(&parser, &options);
    options_parse_file(&parser, bytes, size, file_storage);
}

static void read_file(const char *text)
{
    read_bytes(text, strlen(text));
}

static void add_command_line(const char *text)
{
    uint8_t bytes[512];

    options_parse_load_options(&parser, bytes, to_utf16(text, 0, bytes) + 2, line_storage);
}

static void assert_usual_options(void)
{
    assert_int_equal(parser.error_count, 0);
    assert_int_equal(options.run.count, 2);
    assert_int_equal(strcasecmp(options.run.items[1], "skid.*"), 0);
    assert_int_equal(options.samples, 64);
    assert_int_equal(options.after, AFTER_POWEROFF);
    assert_true(options.strict);
}

static void every_spelling_means_the_same(void **state)
{
    static const char *const spellings[] = {
        "run=count,skid.* samples=64 strict after=poweroff",
        "run=count,skid.*\nsamples=0x40\nstrict\nafter=poweroff\n",
        ("\xef\xbb\xbfRUN = COUNT, SKID.*\r\n\r\n  Samples\t=\t64  "
         "\r\nSTRICT\r\nAFTER=PowerOff\r\n\x1a"),
        "# first\rrun=count ,skid.*, # why\r; more\rsamples=\"64\"\rstrict\rafter='poweroff'",
        "run=stop samples=1\nrun=count,skid.*\xc2\xa0samples=64 strict after=halt after=poweroff",
    };
    uint8_t bytes[512];

    (void)state;
    for (size_t at = 0; at < ARRAY_SIZE(spellings); at++) {
        read_file(spellings[at]);
        assert_usual_options();
    }
    for (size_t low_byte = 0; low_byte < 2; low_byte++) {
        size_t size = to_utf16(spellings[1], low_byte, bytes + 2);

        bytes[low_byte] = 0xff;
        bytes[1 - low_byte] = 0xfe;
        read_bytes(bytes, size + 2);
        assert_usual_options();
        read_bytes(bytes + 2, size);
        assert_usual_options();
    }
}

static void the_command_line_replaces_and_adds(void **state)
{
    (void)state;
    read_file("run=count known=a event=cpu/event=1,umask=2/ seed=5 save=\"My Logs/a b.txt\"");
    add_command_line("fs0:\\EFI\\pmutest.efi run=skid known=b,c event=cycles:u");
    assert_int_equal(parser.error_count, 0);
    assert_int_equal(options.run.count, 1);
    assert_string_equal(options.run.items[0], "skid");
    assert_int_equal(options.known.count, 3);
    assert_int_equal(options.events.count, 2);
    assert_string_equal(options.events.items[0], "cpu/event=1,umask=2/");
    assert_int_equal(options.seed, 5);
    assert_string_equal(options.save, "My Logs/a b.txt");
}

static void comments_and_flags_stay_out_of_values(void **state)
{
    (void)state;
    read_file("max-skid=200; tight\nseed=3# any\r\nknown=a.*, strict\nrun=count, multiplex;\n"
              "label=rack#3;b risky; why not\nsample=1");
    assert_int_equal(parser.error_count, 1);
    assert_non_null(strstr(parser.errors[0], "line 6: unknown option 'sample'"));
    assert_int_equal(options.max_skid, 200);
    assert_int_equal(options.seed, 3);
    assert_int_equal(options.known.count, 1);
    assert_true(options.strict && options.risky);
    assert_int_equal(options.run.count, 2);
    assert_string_equal(options.run.items[1], "multiplex");
    assert_string_equal(options.label, "rack#3;b");
}

static void load_options_that_are_not_ours_are_ignored(void **state)
{
    static const uint8_t guid[] = {0x4e, 0xac, 0x08, 0x81, 0x11, 0x9f, 0x59, 0x4d,
                                   0x85, 0x0e, 0xe2, 0x1a, 0x52, 0x2c, 0x59, 0xb2};

    (void)state;
    read_file("");
    options_parse_load_options(&parser, guid, sizeof(guid), line_storage);
    add_command_line("console=ttyAMA0,115200 root=/dev/vda2 rw rootwait anything");
    add_command_line("console=ttyS0");
    assert_int_equal(parser.error_count, 0);
    assert_null(options.console);
}

static void mistakes_are_named(void **state)
{
    static const char *const cases[][2] = {
        {"\n\r\nsample=5", "line 3: unknown option 'sample'; the nearest is samples=N"},
        {"verbose", "unknown option 'verbose'; the option help lists them"},
        {"skip=guest;skid", "holds a ';', but items are separated by ','"},
        {"samples=5; run=count", "would hide the option after it"},
        {"samples=5k", "option 'samples=5k' needs a whole number from 1"},
        {"period=0", "option 'period=0' needs a whole number from 1"},
        {"seed=18446744073709551616", "needs a whole number"},
        {"strict=no", "takes no value"},
        {"run= samples=5", "option 'run=' needs a value"},
        {"run=,", "names nothing"},
        {"after=off", "the form is after=poweroff|reboot|halt"},
        {"save=\"a b", "has no closing quote"},
    };

    (void)state;
    for (size_t at = 0; at < ARRAY_SIZE(cases); at++) {
        read_file(cases[at][0]);
        assert_int_equal(parser.error_count, 1);
        assert_non_null(strstr(parser.errors[0], cases[at][1]));
    }
}

static void a_mistake_on_the_command_line_is_not_taken_for_linux(void **state)
{
    static const char *const lines[] = {"sampels=5", "skid.instructions", "quiet run=count",
                                        "max_skid=3"};

    (void)state;
    for (size_t at = 0; at < ARRAY_SIZE(lines); at++) {
        read_file("");
        add_command_line(lines[at]);
        assert_int_equal(parser.error_count, 1);
    }
    add_command_line("wrong after=reboot");
    assert_int_equal(options.after, AFTER_REBOOT);
}

static void a_file_of_format_1_still_reads(void **state)
{
    FILE *file = fopen("check/data/format1.cfg", "rb");
    char bytes[1000];

    (void)state;
    if (!file) {
        fail_msg("cannot open check/data/format1.cfg");
        return;
    }
    read_bytes(bytes, fread(bytes, 1, sizeof(bytes), file));
    fclose(file);
    assert_int_equal(parser.error_count, 0);
    assert_int_equal(options.skip.count, 2);
    assert_int_equal(options.period, 512);
    assert_int_equal(options.margin, 50);
    assert_string_equal(options.label, "format-1");
    assert_int_equal(options.after, AFTER_POWEROFF);
}

static void consoles_are_parsed(void **state)
{
    struct uart_description uart = {.kind = UART_PL011};

    (void)state;
    assert_true(console_option_parse("auto", &uart));
    assert_int_equal(uart.kind, UART_PL011);
    assert_true(console_option_parse("COM2", &uart));
    assert_int_equal(uart.base, 0x2f8);
    assert_true(console_option_parse("mmio32,0xFE215040", &uart));
    assert_int_equal(uart.kind, UART_16550_MMIO);
    assert_int_equal(uart.base, 0xfe215040);
    assert_int_equal(uart.stride, 4);
    assert_false(console_option_parse("pl011", &uart));
    assert_false(console_option_parse("pl011,0x9000002", &uart));
    assert_false(console_option_parse("io,0x10000", &uart));
    assert_false(console_option_parse("mmio,12z", &uart));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_means_the_same),
        cmocka_unit_test(the_command_line_replaces_and_adds),
        cmocka_unit_test(comments_and_flags_stay_out_of_values),
        cmocka_unit_test(load_options_that_are_not_ours_are_ignored),
        cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(a_mistake_on_the_command_line_is_not_taken_for_linux),
        cmocka_unit_test(a_file_of_format_1_still_reads),
        cmocka_unit_test(consoles_are_parsed),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
