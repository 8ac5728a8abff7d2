#include "boot/takeover.h"

#include "arch/smp.h"
#include "boot/console/console.h"
#include "boot/discover.h"
#include "boot/info/boot_info.h"
#include "boot/memory.h"
#include "boot/saved_log.h"
#include "boot/watchdog.h"
#include "lib/string.h"
#include "tests/framework/cpus.h"
#include "tests/framework/results.h"
#include "tests/framework/settings.h"

static bool has_firmware_state;

static void on_our_stack(void *function)
{
    cpu_enter(processors[0].cpu);
    smp_start();
    ((void (*)(void))function)();
    smp_release();
    /* After a direct boot there is nothing to go back to, not even page tables. */
    if (has_firmware_state)
        cpu_leave();
}

static void suspend_firmware(void)
{
    console_use_firmware(false);
    boot_info.firmware->suspend();
}

static void resume_firmware(void)
{
    boot_info.firmware->resume();
    console_use_firmware(true);
    saved_log_update();
}

/*
 * So that a hang leaves its case's name in the saved log and on firmware's console. Listeners run
 * in the order of their files' paths, so boot/console has written that line by now.
 */
static void visit_firmware(const struct result *result)
{
    if (result->kind != RESULT_CASE_BEGIN || !machine.borrowed)
        return;
    smp_pause();
    cpu_leave();
    resume_firmware();
    suspend_firmware();
    cpu_enter(processors[0].cpu);
    smp_resume();
}

RESULT_LISTENER(visit_firmware);

static const char *prepare_cpus(void)
{
    struct platform_cpu *cpus = machine.platform.cpus;
    const struct platform_cpu *listed = discover_boot_cpu();
    struct platform_cpu boot_cpu = *listed;
    bool others_wanted = false;

    memmove(cpus + 1, cpus, (size_t)(listed - cpus) * sizeof(*cpus));
    cpus[0] = boot_cpu;
    for (uint32_t number = 1; number < machine.platform.cpu_count; number++)
        others_wanted |= cpus_wanted(number);
    if (others_wanted && boot_info.reserve_cpus)
        boot_info.reserve_cpus();
    return smp_prepare(cpus_wanted) ? NULL : "no memory for the CPUs' stacks";
}

/* Returning would free the image under a CPU that still runs in it. */
static void stay_in_memory(void)
{
    run_note("a CPU is not back with firmware, so the image will not return");
    if (settings.after == AFTER_DEFAULT)
        settings.after = AFTER_HALT;
}

const char *takeover_run(void (*function)(void))
{
    const struct resident_firmware *firmware = boot_info.firmware;
    bool is_borrowed = firmware && machine.borrowed;
    const char *problem = memory_prepare();

    if (!problem)
        problem = console_map() ? machine_prepare() : "the console's address cannot be mapped";
    if (!problem)
        problem = watchdog_prepare() ? prepare_cpus() : "the watchdog's address cannot be mapped";
    if (problem)
        return problem;

    has_firmware_state = firmware;
    if (is_borrowed) {
        firmware->borrow_cpus();
        suspend_firmware();
    } else {
        console_use_firmware(false);
        boot_info.firmware = NULL;
        problem = firmware ? firmware->exit() : NULL;
    }
    if (!problem)
        stack_switch(on_our_stack, (void *)function, processors[0].stack_top);
    if (is_borrowed) {
        resume_firmware();
        if (!firmware->return_cpus())
            stay_in_memory();
    }
    return problem;
}
