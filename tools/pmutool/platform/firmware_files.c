#include "tools/pmutool/platform/firmware_files.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "lib/bits.h"
#include "tools/pmutool/util/memory.h"

#define RSDP_SIZE 20
#define RSDP_CHECKSUM 8
#define RSDP_RSDT_ADDRESS 16
#define HEADER_SIZE 36
#define HEADER_LENGTH 4
#define HEADER_CHECKSUM 9

/* The parser follows pointers, so the files get addresses, and an RSDP and RSDT that lead there. */
enum {
    RSDP_ADDRESS = 1,
    RSDT_ADDRESS,
    FIRST_TABLE_ADDRESS
};

struct memory {
    uint8_t rsdp[RSDP_SIZE], rsdt[HEADER_SIZE + sizeof(uint32_t) * ACPI_FOLDER_TABLES];
    const struct acpi_folder *folder;
};

static const char *const names[ACPI_FOLDER_TABLES][2] = {
    {"APIC", "apic.dat"}, {"FACP", "facp.dat"}, {"SPCR", "spcr.dat"},
    {"DBG2", "dbg2.dat"}, {"RHCT", "rhct.dat"},
};

char *acpi_folder_read(const char *path, struct acpi_folder *folder)
{
    for (size_t at = 0; at < ACPI_FOLDER_TABLES; at++) {
        for (size_t form = 0; form < ARRAY_SIZE(names[0]) && !folder->tables[at].bytes; form++) {
            char *file = format_text("%s/%s", path, names[at][form]);
            int error = blob_read(file, &folder->tables[at]) ? 0 : errno;

            free(file);
            if (error && error != ENOENT)
                return format_text("%s: %s%s", names[at][form], strerror(error),
                                   error == EACCES ? " (only root may read sysfs's tables)" : "");
        }
    }
    if (!folder->tables[0].bytes)
        return copy_text("the folder has no ACPI table APIC; for a device tree, give a .dtb file "
                         "or /sys/firmware/fdt");
    return NULL;
}

static const void *view(void *context, uint64_t address, uint64_t size)
{
    struct memory *memory = context;
    struct blob blob = {0};

    if (address == RSDP_ADDRESS)
        blob = (struct blob){memory->rsdp, sizeof(memory->rsdp)};
    else if (address == RSDT_ADDRESS)
        blob = (struct blob){memory->rsdt, sizeof(memory->rsdt)};
    else if (address - FIRST_TABLE_ADDRESS < ACPI_FOLDER_TABLES)
        blob = memory->folder->tables[address - FIRST_TABLE_ADDRESS];
    return size <= blob.size ? blob.bytes : NULL;
}

static void set_checksum(uint8_t *table, size_t size, size_t offset)
{
    uint8_t sum = 0;

    for (size_t at = 0; at < size; at++)
        sum = (uint8_t)(sum - table[at]);
    table[offset] = sum;
}

void acpi_folder_parse(struct acpi_folder *folder, struct platform *platform)
{
    struct memory memory = {.rsdp = "RSD PTR ", .rsdt = "RSDT", .folder = folder};

    memory.rsdp[RSDP_RSDT_ADDRESS] = RSDT_ADDRESS;
    memory.rsdt[HEADER_LENGTH] = sizeof(memory.rsdt);
    for (size_t at = 0; at < ACPI_FOLDER_TABLES; at++) {
        if (folder->tables[at].bytes)
            memory.rsdt[HEADER_SIZE + sizeof(uint32_t) * at] = (uint8_t)(FIRST_TABLE_ADDRESS + at);
    }
    set_checksum(memory.rsdp, sizeof(memory.rsdp), RSDP_CHECKSUM);
    set_checksum(memory.rsdt, sizeof(memory.rsdt), HEADER_CHECKSUM);
    platform_parse_acpi(platform, RSDP_ADDRESS, &(struct memory_reader){view, &memory});
}

void acpi_folder_free(struct acpi_folder *folder)
{
    for (size_t at = 0; at < ACPI_FOLDER_TABLES; at++)
        free(folder->tables[at].bytes);
}
