/* From the UEFI entry point to the end of the run. */
#include "arch/cpu.h"
#include "boot/console/console.h"
#include "boot/discover.h"
#include "boot/options/options.h"
#include "boot/takeover.h"
#include "boot/uefi/event_files.h"
#include "boot/uefi/files.h"
#include "tests/runner/run.h"

#define CONFIG_LIMIT (UINT64_C(1) << 20)
#define SHELL_PARAMETERS_GUID                                                                      \
    {                                                                                              \
        0x752f3136, 0x4e16, 0x4fdc,                                                                \
        {                                                                                          \
            0xa2, 0x2a, 0xe5, 0xf4, 0x68, 0x12, 0xf4, 0xca                                         \
        }                                                                                          \
    }

EFI_STATUS EFIAPI efi_entry(EFI_HANDLE image, EFI_SYSTEM_TABLE *table);

/* From the linker, and from GNU-EFI. */
extern uint8_t image_base[], dynamic_section[] __asm__("_DYNAMIC");
EFI_STATUS apply_relocations(void *base, void *dynamic, EFI_HANDLE image,
                             EFI_SYSTEM_TABLE *table) __asm__("_relocate");

static struct option_parser parser;
static struct phrase firmware_name;

static void read_config_file(void)
{
    EFI_FILE *file;
    uint8_t *bytes;
    size_t size;
    char *storage;
    EFI_STATUS status = file_open("pmutest.cfg", EFI_FILE_MODE_READ, &file);

    /* Firmware has many ways of saying that there is no such file, or no file system. */
    if (EFI_ERROR(status))
        return;
    status = file_read(file, CONFIG_LIMIT, &bytes, &size);
    storage = EFI_ERROR(status) ? NULL : firmware_allocate(size + 2);
    if (storage)
        options_parse_file(&parser, bytes, size, storage);
    else
        options_error(&parser, "pmutest.cfg cannot be read: %s",
                      firmware_status_name(EFI_ERROR(status) ? status : EFI_OUT_OF_RESOURCES).text);
}

static void read_load_options(void)
{
    const EFI_LOADED_IMAGE *image = firmware_loaded_image();
    char *storage = firmware_allocate((size_t)image->LoadOptionsSize + 2);

    if (!storage)
        options_error(&parser, "no memory for the command line");
    else if (image->LoadOptions)
        options_parse_load_options(&parser, image->LoadOptions, image->LoadOptionsSize, storage);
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
    if (settings.label)
        run_platform("label", "%s", settings.label);
    run_platform("firmware", "%s", firmware_name.text);
    run_platform("tables", "%s", machine.platform.source);
    run_platform("console", "%s", console_describe().text);
    for (uint32_t at = 0; at < machine.platform.problem_count; at++)
        run_note("broken firmware table: %s", machine.platform.problems[at]);
}

static void run_on_our_own(void *unused)
{
    (void)unused;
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
    event_files_load();
    if (!problem && !run_totals.refused)
        problem = takeover_run(run_on_our_own, NULL);
    if (problem)
        run_refuse("%s", problem);
}

static bool save_log(void)
{
    bool whole;
    size_t size;
    const char *log = console_log(&size, &whole);
    EFI_STATUS status = log ? file_write(settings.save, log, size) : EFI_OUT_OF_RESOURCES;
    char line[256];

    if (EFI_ERROR(status))
        format(line, sizeof(line), "pmutest: the log was not saved to %s: %s", settings.save,
               firmware_status_name(status).text);
    else
        format(line, sizeof(line), "pmutest: %s saved to %s",
               whole ? "the log is" : "the log is too long; its first 8 MiB are", settings.save);
    console_write_line(line, LINE_PLAIN);
    return whole && !EFI_ERROR(status);
}

static void finish(enum after after)
{
    console_drain();
    if (after == AFTER_POWEROFF || after == AFTER_REBOOT) {
        system_table->RuntimeServices->ResetSystem(
            after == AFTER_REBOOT ? EfiResetCold : EfiResetShutdown, EFI_SUCCESS, 0, NULL);
        machine_reset(after == AFTER_POWEROFF);
    }
    cpu_halt();
}

static __attribute__((noinline)) EFI_STATUS image_main(void)
{
    bool from_shell = firmware_protocol(image_handle, (EFI_GUID)SHELL_PARAMETERS_GUID);
    const char *problem;
    uint32_t status;

    boot_services->SetWatchdogTimer(0, 0, 0, NULL);
    firmware_name = firmware_vendor();
    options_begin(&parser, &settings);
    read_config_file();
    read_load_options();
    problem = discover_platform();
    if (!console_open(settings.console))
        options_error(
            &parser,
            "option 'console=%.60s' is malformed or not for this machine; the forms are "
            "auto, none, com1 to com4, and io, mmio, mmio32, pl011 or apple with ,ADDRESS",
            settings.console);
    /* Firmware may have left the cursor in the middle of a line. */
    console_write_line("", LINE_PLAIN);
    machine.borrowed = settings.save || console_needs_firmware();
    if (machine.borrowed)
        console_keep_log();

    publish(RESULT_RUN_BEGIN);
    act_on_options(problem);
    status = run_end();
    console_show_summary(status);

    if (settings.save && !save_log() && status != STATUS_ERROR)
        status = STATUS_USAGE;
    if (settings.after != AFTER_DEFAULT || !boot_services || !(settings.save || from_shell))
        finish(settings.after);
    firmware_free_all();
    /* The UEFI shell drops the error bit, so that %lasterror% is the status itself. */
    return status ? EFIERR(status) : EFI_SUCCESS;
}

EFI_STATUS EFIAPI efi_entry(EFI_HANDLE image, EFI_SYSTEM_TABLE *table)
{
    EFI_STATUS status = apply_relocations(image_base, dynamic_section, image, table);

    if (EFI_ERROR(status))
        return status;
    image_handle = image;
    system_table = table;
    boot_services = table->BootServices;
    return image_main();
}
