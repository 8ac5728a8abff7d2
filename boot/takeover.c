#include "boot/takeover.h"

#include "arch/smp.h"
#include "boot/console/console.h"
#include "boot/discover.h"
#include "boot/memory.h"
#include "boot/uefi/processors.h"
#include "lib/string.h"
#include "tests/framework/cpus.h"
#include "tests/framework/results.h"
#include "tests/framework/settings.h"

struct takeover {
    void (*function)(void *);
    void *argument;
};

static void on_our_stack(void *context)
{
    const struct takeover *takeover = context;

    cpu_enter(processors[0].cpu);
    smp_start();
    takeover->function(takeover->argument);
    smp_release();
    cpu_leave();
}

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
    if (others_wanted)
        processors_reserve();
    return smp_prepare(cpus_wanted) ? NULL : "no memory for the CPUs' stacks";
}

/* Returning would free the image under a CPU that still runs in it. */
static void stay_in_memory(void)
{
    run_note("a CPU is not back with firmware, so the image will not return");
    if (settings.after == AFTER_DEFAULT)
        settings.after = AFTER_HALT;
}

const char *takeover_run(void (*function)(void *), void *argument)
{
    struct takeover takeover = {.function = function, .argument = argument};
    const char *problem = memory_prepare();
    EFI_TPL priority = TPL_APPLICATION;

    if (!problem)
        problem = console_map() ? machine_prepare() : "the console's address cannot be mapped";
    if (!problem)
        problem = prepare_cpus();
    if (problem)
        return problem;

    if (machine.borrowed)
        processors_borrow();
    console_use_firmware(false);
    if (machine.borrowed)
        priority = boot_services->RaiseTPL(TPL_HIGH_LEVEL);
    else
        problem = memory_exit_boot_services();
    if (!problem)
        stack_switch(on_our_stack, &takeover, processors[0].stack_top);
    if (machine.borrowed)
        boot_services->RestoreTPL(priority);
    console_use_firmware(true);
    if (machine.borrowed && !processors_return())
        stay_in_memory();
    return problem;
}
