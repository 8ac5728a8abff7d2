/* The registers are those of Linux's apple_wdt.c and imx2_wdt.c. */
#include "boot/watchdog.h"

#include "arch/cpu.h"
#include "arch/io.h"
#include "boot/info/boot_info.h"
#include "lib/glob.h"
#include "tests/framework/results.h"

#define APPLE_WD1_CTRL 0x1c
#define IMX_WCR 0x00
#define IMX_WCR_WDE 0x04
#define IMX_WSR 0x02

/* i.MX's cannot be stopped once it runs. */
static bool needs_feeding;

bool watchdog_prepare(void)
{
    const struct watchdog_description *watchdog = &machine.platform.watchdog;

    if (watchdog->kind == WATCHDOG_APPLE)
        mmio_write32(watchdog->base + APPLE_WD1_CTRL, 0);
    if (watchdog->kind != WATCHDOG_IMX)
        return true;
    needs_feeding = mmio_read16(watchdog->base + IMX_WCR) & IMX_WCR_WDE;
    return !needs_feeding || paging_map(watchdog->base, IMX_WSR + sizeof(uint16_t), MAP_DEVICE);
}

bool watchdog_feed(void)
{
    if (needs_feeding) {
        mmio_write16(machine.platform.watchdog.base + IMX_WSR, 0x5555);
        mmio_write16(machine.platform.watchdog.base + IMX_WSR, 0xaaaa);
    }
    return needs_feeding;
}

static void feed_at_result(const struct result *result)
{
    (void)result;
    watchdog_feed();
}

RESULT_LISTENER(feed_at_result);

void watchdog_warn(void)
{
    /* On a borrowed machine U-Boot feeds it as each case begins. */
    if (machine.platform.watchdog.kind == WATCHDOG_OTHER && !machine.borrowed &&
        glob_match("*U-Boot*", boot_info.firmware_name.text))
        run_note(
            "if U-Boot has started this board's watchdog, it will reset the machine in about a "
            "minute; use save=, or U-Boot's command 'wdt stop' first");
}
