/* The UEFI entry point: fills in boot_info from boot services. */
#include "arch/cpu.h"
#include "boot/info/image.h"
#include "boot/main.h"
#include "boot/uefi/display.h"
#include "boot/uefi/files.h"
#include "boot/uefi/memory_map.h"
#include "boot/uefi/processors.h"

#define CALIBRATION_MICROSECONDS 10000

EFI_STATUS EFIAPI image_entry(EFI_HANDLE image, EFI_SYSTEM_TABLE *table);

static EFI_TPL priority_before;

static void suspend(void)
{
    priority_before = boot_services->RaiseTPL(TPL_HIGH_LEVEL);
}

static void resume(void)
{
    boot_services->RestoreTPL(priority_before);
}

static uint64_t measure_clock(void)
{
    uint64_t start = clock_now();

    boot_services->Stall(CALIBRATION_MICROSECONDS);
    return (clock_now() - start) * (1000000 / CALIBRATION_MICROSECONDS);
}

static void reset(bool power_off)
{
    system_table->RuntimeServices->ResetSystem(power_off ? EfiResetShutdown : EfiResetCold,
                                               EFI_SUCCESS, 0, NULL);
}

static const struct resident_firmware boot_time_firmware = {
    .borrow_cpus = processors_borrow,
    .return_cpus = processors_return,
    .suspend = suspend,
    .resume = resume,
    .exit = memory_map_exit_boot_services,
    .print = display_print,
    .poll_key = display_poll_key,
    .peek = file_peek,
    .move = file_move,
    .append = file_append,
};

/* Out of line, so that no pointer in the image's data is read before it is relocated. */
static __attribute__((noinline)) void describe_boot(void)
{
    EFI_GUID shell = {0x752f3136, 0x4e16, 0x4fdc, {0xa2, 0x2a, 0xe5, 0xf4, 0x68, 0x12, 0xf4, 0xca}};
    EFI_GUID tree = {0xb1b621d5, 0xf19c, 0x41a5, {0x83, 0x0b, 0xd9, 0x15, 0x2c, 0x69, 0xaa, 0xe0}};
    const EFI_LOADED_IMAGE *image = firmware_loaded_image();
    const void *rsdp = firmware_table((EFI_GUID)ACPI_20_TABLE_GUID);

    boot_info = (struct boot_info){
        .firmware_name = firmware_vendor(),
        .rsdp = rsdp ? rsdp : firmware_table((EFI_GUID)ACPI_TABLE_GUID),
        .device_tree = firmware_table(tree),
        .framebuffer = display_find_framebuffer(),
        .command_line = image->LoadOptions,
        .command_line_size = image->LoadOptions ? image->LoadOptionsSize : 0,
        .from_shell = firmware_protocol(image_handle, shell),
        .default_after = AFTER_HALT,
        .files = firmware_files,
        .firmware = &boot_time_firmware,
        .allocate = firmware_allocate,
        .measure_clock = measure_clock,
        .find_boot_cpu = processors_find_boot_cpu,
        .reserve_cpus = processors_reserve,
        .reset = reset,
    };
    boot_info.problem = memory_map_read();
}

EFI_STATUS EFIAPI image_entry(EFI_HANDLE image, EFI_SYSTEM_TABLE *table)
{
    uint32_t status;

    image_relocate();
    image_handle = image;
    system_table = table;
    boot_services = table->BootServices;
    boot_services->SetWatchdogTimer(0, 0, 0, NULL);
    describe_boot();
    status = boot_main();
    firmware_free_all();
    /* The UEFI shell drops the error bit, so that %lasterror% is the status itself. */
    return status ? EFIERR(status) : EFI_SUCCESS;
}
