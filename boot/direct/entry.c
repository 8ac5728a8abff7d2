/* A boot with no firmware beneath it, as a VMM or a boot loader starts a Linux kernel. */
#include "boot/direct/entry.h"

#include "boot/direct/handover.h"
#include "boot/direct/initrd.h"
#include "boot/direct/ram.h"
#include "boot/info/image.h"
#include "boot/main.h"

void direct_main(const void *handover)
{
    boot_info = (struct boot_info){
        .is_kernel_command_line = true,
        .default_after = AFTER_POWEROFF,
        .files = initrd_files,
    };
    handover_read(handover);
    ram_reserve((uintptr_t)image_base, (uint64_t)(image_end - image_base), false);
    boot_main();
}
