#include "boot/main.h"

#include "arch/cpu.h"
#include "boot/console/console.h"
#include "boot/console/uart.h"
#include "boot/discover.h"
#include "boot/files.h"
#include "boot/info/boot_info.h"
#include "boot/options/options.h"
#include "boot/saved_log.h"
#include "boot/takeover.h"
#include "boot/watchdog.h"
#include "tests/framework/outside.h"
#include "tests/runner/run.h"

#define CONFIG_NAME "pmutest.cfg"
#define CONFIG_LIMIT (UINT64_C(1) << 20)
#define SECONDS_BEFORE_RETURN 60
#define SECONDS_BEFORE_HALT 3600

static struct option_parser parser;

static void read_config_file(void)
{
    const uint8_t *bytes;
    const char *problem;
    char *storage;
    size_t size;

    if (boot_info.files.kind(CONFIG_NAME) == PATH_MISSING)
        return;
    problem = file_read_whole(CONFIG_NAME, CONFIG_LIMIT, &bytes, &size);
    storage = problem ? NULL : boot_info.allocate(size + 2);
    if (storage)
        options_parse_file(&parser, bytes, size, storage);
    else
        options_error(&parser, CONFIG_NAME " cannot be read: %s",
                      problem ? problem : "out of memory");
}

static void read_command_line(void)
{
    size_t size = boot_info.command_line_size;
    char *storage;

    if (!size)
        return;
    storage = boot_info.allocate(size + 2);
    if (!storage)
        options_error(&parser, "no memory for the command line");
    else if (boot_info.is_kernel_command_line)
        options_parse_kernel_command_line(&parser, boot_info.command_line, size, storage);
    else
        options_parse_load_options(&parser, boot_info.command_line, size, storage);
}

static void refuse_console(void)
{
    char kinds[160] = "";

    for (enum uart_kind kind = UART_16550_PORT; kind < UART_SBI; kind++)
        format_append(kinds, sizeof(kinds), kind == UART_16550_MMIO ? " %s[16|32]" : " %s",
                      uart_kinds[kind].keyword);
    run_refuse("option 'console=%.60s' is malformed or not for this machine; the forms are auto, "
               "none, com1 to com4, sbi, xen, and KIND,ADDRESS with a kind of%s",
               settings.console, kinds);
}

static void print_help(void)
{
    const char *usage;
    const char *meaning;

    run_print("Options, from pmutest.cfg beside the image and then the command line:");
    for (uint32_t index = 0; options_help(index, &usage, &meaning); index++)
        run_print("  %-27s %s", usage, meaning);
}

static void describe_platform(void)
{
    char options[400] = "";

    if (settings.label)
        run_platform("label", "%s", settings.label);
    run_platform("firmware", "%s", boot_info.firmware_name.text);
    run_platform("tables", "%s", machine.platform.source);
    run_platform("console", "%s", console_describe().text);
    options_format(&settings, false, options, sizeof(options));
    run_platform("options", "%s", *options ? options + 1 : "none");
    run_platform("seed", "%lu", settings.seed);
    for (uint32_t at = 0; at < machine.platform.problem_count; at++)
        run_note("broken firmware table: %s", machine.platform.problems[at]);
    watchdog_warn();
}

static void run_on_our_own(void)
{
    run_suites(describe_platform);
}

static void act_on_options(const char *problem)
{
    for (uint32_t at = 0; at < MIN(parser.error_count, OPTION_ERRORS_KEPT); at++)
        run_refuse("%s", parser.errors[at]);
    if (parser.error_count > OPTION_ERRORS_KEPT)
        run_refuse("and %u more errors", parser.error_count - OPTION_ERRORS_KEPT);
    run_check_selection();
    if (run_totals.refused)
        return;
    if (settings.help)
        print_help();
    if (settings.list)
        run_list();
    if (settings.help || settings.list)
        return;
    outside = (struct outside){.read_file = file_find_and_read,
                               .allocate = boot_info.allocate,
                               .read_key = console_read_key,
                               .echo = console_echo};
    if (!problem)
        file_loaders_run();
    if (!problem && !run_totals.refused)
        problem = takeover_run(run_on_our_own);
    if (problem)
        run_refuse("%s", problem);
}

static __attribute__((noreturn)) void finish(enum after after)
{
    console_drain();
    if (after == AFTER_POWEROFF || after == AFTER_REBOOT) {
        if (boot_info.reset)
            boot_info.reset(after == AFTER_POWEROFF);
        machine_reset(after == AFTER_POWEROFF);
    }
    console_browse(SECONDS_BEFORE_HALT, "halt on this page", watchdog_feed);
    while (watchdog_feed())
        continue;
    cpu_halt();
}

uint32_t boot_main(void)
{
    bool console_is_understood;
    const char *problem;
    const char *last_word;
    uint32_t status;

    options_begin(&parser, &settings);
    read_config_file();
    read_command_line();
    options_format(&settings, true, settings_for_rerun, sizeof(settings_for_rerun));
    problem = discover_platform();
    console_is_understood = console_open(settings.console);
    if (settings.unpaced)
        uart_stop_pacing();
    /* Firmware may have left the cursor in the middle of a line. */
    console_write_line("", LINE_PLAIN);
    machine.borrowed = boot_info.firmware && (settings.save || console_needs_firmware());
    if (machine.borrowed)
        console_keep_log();

    publish(RESULT_RUN_BEGIN);
    if (settings.save)
        saved_log_begin(settings.save);
    if (!console_is_understood)
        refuse_console();
    act_on_options(problem);
    status = run_end();
    if (!saved_log_end(&last_word) && status != STATUS_ERROR)
        status = STATUS_USAGE;
    console_show_summary(status, last_word);

    if (settings.after != AFTER_DEFAULT)
        finish(settings.after);
    if (!boot_info.firmware || !(settings.save || boot_info.from_shell))
        finish(boot_info.default_after);
    /* Firmware's menu would wipe the screen at once. */
    if (!boot_info.from_shell)
        console_browse(SECONDS_BEFORE_RETURN, "back to firmware", watchdog_feed);
    return status;
}
