/*
 * After ExitBootServices the other CPUs start in a low page. Until then they are firmware's, and
 * INIT would wreck its state, so MP Services lend them: each stays in one procedure for the run.
 */
#include "boot/uefi/processors.h"

#include "arch/smp.h"
#include "arch/x86_64/smp.h"
#include "boot/uefi/firmware.h"

/* SIPI's vectors from 0xa0 up are reserved. */
#define TRAMPOLINE_LIMIT 0x9ffff
#define POLL_MICROSECONDS 1000
#define POLLS 5000

/* EFI_MP_SERVICES_PROTOCOL, from the Platform Initialization specification. */
struct mp_services {
    void *get_number_of_processors, *get_processor_info;
    EFI_STATUS(EFIAPI *startup_all_aps)
    (struct mp_services *self, void(EFIAPI *procedure)(void *), BOOLEAN single_thread,
     EFI_EVENT wait_event, UINTN timeout_microseconds, void *argument, UINTN **failed);
};

static struct mp_services *mp_services;
static EFI_EVENT all_returned;

void processors_reserve(void)
{
    EFI_GUID guid = {0x3fdda605, 0xa76e, 0x4f46, {0xad, 0x29, 0x12, 0xf4, 0x53, 0x1b, 0x3d, 0x08}};
    EFI_PHYSICAL_ADDRESS address = TRAMPOLINE_LIMIT;

    if (machine.borrowed) {
        if (EFI_ERROR(boot_services->LocateProtocol(&guid, NULL, (void **)&mp_services)))
            x86_startup.obstacle = "the machine is only borrowed, and firmware has no MP Services";
    } else if (EFI_ERROR(boot_services->AllocatePages(AllocateMaxAddress, EfiLoaderCode,
                                                      TRAMPOLINE_PAGES, &address)) ||
               !address) {
        x86_startup.obstacle = "firmware has no memory below 640 KiB for it to start in";
    } else {
        x86_startup.trampoline = address;
    }
}

static void EFIAPI on_each_processor(void *unused)
{
    uint64_t id = cpu_hardware_id();

    (void)unused;
    for (uint32_t number = 1; number < machine.platform.cpu_count; number++) {
        if (machine.platform.cpus[number].hardware_id == id &&
            processors[number].status == PROCESSOR_STARTING) {
            smp_main(&processors[number]);
            return;
        }
    }
}

void processors_borrow(void)
{
    EFI_STATUS status;

    if (!mp_services)
        return;
    status = boot_services->CreateEvent(0, TPL_CALLBACK, NULL, NULL, &all_returned);
    if (!EFI_ERROR(status)) {
        status = mp_services->startup_all_aps(mp_services, on_each_processor, FALSE, all_returned,
                                              0, NULL, NULL);
        if (!EFI_ERROR(status))
            return;
        boot_services->CloseEvent(all_returned);
    }
    all_returned = NULL;
    for (uint32_t number = 1; number < machine.platform.cpu_count; number++) {
        if (processors[number].status != PROCESSOR_STARTING)
            continue;
        processors[number].status = PROCESSOR_UNREACHABLE;
        processors[number].problem = phrase("firmware's MP Services refuse to lend it: %.60s",
                                            firmware_status_name(status).text);
    }
}

bool processors_return(void)
{
    if (!all_returned)
        return true;
    for (uint32_t poll = 0; poll < POLLS; poll++) {
        if (boot_services->CheckEvent(all_returned) == EFI_SUCCESS) {
            boot_services->CloseEvent(all_returned);
            return true;
        }
        boot_services->Stall(POLL_MICROSECONDS);
    }
    return false;
}
