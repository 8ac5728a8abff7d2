/* Which hart firmware started the image on. */
#include "arch/riscv64/state.h"
#include "boot/info/boot_info.h"
#include "boot/tables/fdt_tree.h"
#include "boot/uefi/firmware.h"
#include "boot/uefi/processors.h"
#include "lib/string.h"

struct riscv_efi_boot_protocol {
    UINT64 revision;
    EFI_STATUS(EFIAPI *get_boot_hart_id)(struct riscv_efi_boot_protocol *protocol, UINTN *id);
};

static bool ask_protocol(void)
{
    EFI_GUID guid = {0xccd15fec, 0x6f73, 0x4eec, {0x83, 0x95, 0x3e, 0x69, 0xe4, 0xb9, 0x40, 0xbf}};
    struct riscv_efi_boot_protocol *protocol;

    return !EFI_ERROR(boot_services->LocateProtocol(&guid, NULL, (void **)&protocol)) &&
           !EFI_ERROR(protocol->get_boot_hart_id(protocol, &boot_hart_id));
}

static bool ask_device_tree(void)
{
    const void *blob = boot_info.device_tree;
    struct fdt_property id;
    struct fdt fdt;

    if (!blob || fdt_open(&fdt, blob, memory_extent((uintptr_t)blob)))
        return false;
    id = fdt_property(&fdt, fdt_find_path(&fdt, "/chosen", strlen("/chosen")), "boot-hartid");
    boot_hart_id = fdt_cells(id, 0, MIN(fdt_cell_count(id), 2));
    return fdt_cell_count(id);
}

/* UEFI runs on one hart, and the rest are stopped. */
static bool ask_sbi(void)
{
    const struct platform *platform = &machine.platform;

    for (uint32_t at = 0; at < platform->cpu_count; at++) {
        boot_hart_id = platform->cpus[at].hardware_id;
        if (platform->cpu_count == 1 || sbi_hart_is(boot_hart_id, SBI_HART_STARTED))
            return true;
    }
    return !platform->cpu_count;
}

const char *processors_find_boot_cpu(void)
{
    if (ask_protocol() || ask_device_tree() || ask_sbi())
        return NULL;
    return "firmware names the boot hart neither by RISCV_EFI_BOOT_PROTOCOL nor in /chosen";
}
