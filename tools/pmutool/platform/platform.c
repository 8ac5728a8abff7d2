/* pmutool platform: what the image would find, by the image's own parsers. */
#include "boot/tables/platform.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "boot/tables/fdt_tree.h"
#include "tools/pmutool/platform/firmware_files.h"
#include "tools/pmutool/util/commands.h"
#include "tools/pmutool/util/memory.h"
#include "tools/pmutool/util/status.h"

struct subject {
    struct blob tree;
    struct acpi_folder acpi; /* where there is no tree */
};

static void parse(struct subject *subject, struct platform *platform)
{
    if (subject->tree.bytes)
        platform_parse_fdt(platform, subject->tree.bytes, subject->tree.size);
    else
        acpi_folder_parse(&subject->acpi, platform);
}

/* Quoted, unless it is one plain word. */
static void print_value(const char *text)
{
    bool plain = *text;

    for (const char *at = text; *at; at++)
        plain &= (uint8_t)*at > ' ' && *at != '"' && *at != '\\' && *at != 0x7f;
    if (plain) {
        fputs(text, stdout);
        return;
    }
    putchar('"');
    for (; *text; text++) {
        if ((uint8_t)*text < ' ' || *text == 0x7f)
            printf("\\x%02x", *text);
        else
            printf(*text == '"' || *text == '\\' ? "\\%c" : "%c", *text);
    }
    putchar('"');
}

static void print_word(const char *key, const char *value)
{
    if (!*value)
        return;
    printf(" %s=", key);
    print_value(value);
}

static void print_console(const struct platform *platform)
{
    const struct uart_description *uart = &platform->uart;

    printf(" console=%s", uart_keyword(uart));
    if (uart->kind != UART_NONE && uart->base)
        printf(",0x%" PRIx64, uart->base);
    if (uart->kind == UART_16550_MMIO && uart->stride != uart->access_bytes)
        printf(" stride=%u", uart->stride);
    print_word("unsupported-console", platform->unsupported_uart);
    if (uart->kind == UART_NONE)
        print_word("fallback", platform->irqchip == IRQCHIP_APIC ? "com1"
                               : platform->timebase_hz           ? "sbi"
                                                                 : "firmware");
}

static void print_gic_interrupts(const struct platform *platform)
{
    fputs(" pmu-interrupt=", stdout);
    for (uint32_t at = 0; at < platform->cpu_count; at++) {
        uint32_t intid = platform->cpus[at].pmu_interrupt;
        uint32_t first = 0;

        while (platform->cpus[first].pmu_interrupt != intid)
            first++;
        if (first == at && intid)
            printf("%s%u", at ? "," : "", intid);
        else if (first == at)
            printf("%snone", at ? "," : "");
    }
    print_word("pmu-interrupt-behind", platform->pmu_interrupt_behind);
    if (platform->cpu_count && platform->cpus[0].spe_interrupt)
        printf(" spe-interrupt=%u", platform->cpus[0].spe_interrupt);
}

static void print_platform(const char *path, const struct platform *platform)
{
    static const char *const irqchips[] = {[IRQCHIP_NONE] = "",
                                           [IRQCHIP_APIC] = "apic",
                                           [IRQCHIP_GICV2] = "gicv2",
                                           [IRQCHIP_GICV3] = "gicv3",
                                           [IRQCHIP_AIC] = "aic"};
    static const char *const conduits[] = {
        [PSCI_NONE] = "", [PSCI_SMC] = "smc", [PSCI_HVC] = "hvc"};
    static const char *const watchdogs[] = {[WATCHDOG_NONE] = "",
                                            [WATCHDOG_APPLE] = "stopped",
                                            [WATCHDOG_IMX] = "fed",
                                            [WATCHDOG_OTHER] = "unsupported"};

    print_value(path);
    print_console(platform);
    printf(" cpus=%u", platform->cpu_count);
    print_word("irqchip", irqchips[platform->irqchip]);
    if (platform->cpu_count &&
        (platform->irqchip == IRQCHIP_GICV2 || platform->irqchip == IRQCHIP_GICV3))
        print_gic_interrupts(platform);
    else if (platform->timebase_hz)
        print_word("pmu-interrupt", platform->sscofpmf ? "sscofpmf" : "none");
    print_word("psci", conduits[platform->psci]);
    print_word("watchdog", watchdogs[platform->watchdog.kind]);
    for (uint32_t at = 0; at < platform->problem_count; at++)
        print_word("broken", platform->problems[at]);
    putchar('\n');
}

/* Returns a problem, which the caller frees, or NULL. */
static char *load(const char *path, struct subject *subject)
{
    struct stat status;
    const char *damage;
    struct fdt fdt;

    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        return acpi_folder_read(path, &subject->acpi);
    if (!blob_read(path, &subject->tree))
        return copy_text(strerror(errno));
    damage = fdt_open(&fdt, subject->tree.bytes, subject->tree.size);
    if (!damage)
        return NULL;
    if (memmem(subject->tree.bytes, subject->tree.size, "/dts-v1/", strlen("/dts-v1/")))
        return copy_text("this is a device tree's source; compile it with dtc -O dtb");
    return format_text("it %s; give a .dtb file, /sys/firmware/fdt or /sys/firmware/acpi/tables",
                       damage);
}

static enum status describe(const char *path)
{
    struct subject subject = {0};
    struct platform platform = {0};
    char *problem = load(path, &subject);
    enum status status;

    if (problem) {
        status = complain("%s: %s", path, problem);
    } else {
        /* The first pass only counts the CPUs. */
        parse(&subject, &platform);
        platform.cpu_capacity = platform.cpu_count;
        platform.cpus = must_exist(calloc(platform.cpu_count + 1, sizeof(*platform.cpus)));
        parse(&subject, &platform);
        print_platform(path, &platform);
        status = platform.problem_count ? STATUS_FAIL : STATUS_PASS;
    }
    free(platform.cpus);
    free(subject.tree.bytes);
    acpi_folder_free(&subject.acpi);
    free(problem);
    return status;
}

int platform_main(int argc, char **argv)
{
    enum status status = STATUS_PASS;
    int first = 1;

    if (argc > 1 && (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0)) {
        puts("usage: pmutool platform FILE...\n\n"
             "Prints what the image would find on a machine, a line for each FILE: a device tree,\n"
             "such as /sys/firmware/fdt, or a folder of ACPI tables, such as\n"
             "/sys/firmware/acpi/tables. Exit status: 2 a FILE cannot be used; 1 a table is "
             "broken.");
        return STATUS_PASS;
    }
    if (argc > 1 && strcmp(argv[1], "--") == 0)
        first++;
    else if (argc > 1 && argv[1][0] == '-')
        return (int)complain("platform: unknown flag '%s'; see pmutool platform --help", argv[1]);
    if (first == argc)
        return (int)complain("platform needs a device tree or a folder of ACPI tables");
    for (int at = first; at < argc; at++)
        status = graver_status(status, describe(argv[at]));
    return (int)status;
}
