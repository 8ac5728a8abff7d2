/* Firmware's tables as files, as Linux shows them under /sys/firmware. */
#pragma once

#include "boot/tables/platform.h"
#include "tools/pmutool/util/blob.h"

#define ACPI_FOLDER_TABLES 5

struct acpi_folder {
    struct blob tables[ACPI_FOLDER_TABLES];
};

/* Takes APIC, or apic.dat as acpidump -b names it. Returns a problem for free(), or NULL. */
char *acpi_folder_read(const char *path, struct acpi_folder *folder);
void acpi_folder_parse(struct acpi_folder *folder, struct platform *platform);
void acpi_folder_free(struct acpi_folder *folder);
