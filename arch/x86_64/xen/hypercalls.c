/* The numbers are those of Linux's include/xen/interface. */
#include "arch/x86_64/xen/hypercalls.h"

#include "arch/x86_64/registers.h"
#include "lib/string.h"

#define FIRST_LEAF 0x40000000
/* Where Xen moves when it also poses as Hyper-V. */
#define SECOND_LEAF 0x40000100
#define TIME_LEAF_OFFSET 3

#define HYPERVISOR_SCHED_OP 29
#define HYPERVISOR_EVENT_CHANNEL_OP 32
#define HYPERVISOR_HVM_OP 34
#define SCHEDOP_SHUTDOWN 2
#define EVTCHNOP_SEND 4
#define HVMOP_GET_PARAM 1
#define SHUTDOWN_POWEROFF 0
#define SHUTDOWN_REBOOT 1
#define DOMID_SELF 0x7ff0

static uint32_t base_leaf(void)
{
    if (!(cpuid(1, 0).ecx & CPUID_1_ECX_HYPERVISOR))
        return 0;
    for (uint32_t leaf = FIRST_LEAF; leaf <= SECOND_LEAF; leaf += SECOND_LEAF - FIRST_LEAF) {
        struct cpuid name = raw_cpuid(leaf, 0);

        if (!memcmp((uint32_t[]){name.ebx, name.ecx, name.edx}, "XenVMMXenVMM", 12))
            return leaf;
    }
    return 0;
}

bool xen_is_present(void)
{
    return base_leaf();
}

uint64_t xen_tsc_hz(void)
{
    return raw_cpuid(base_leaf() + TIME_LEAF_OFFSET, 0).ecx * UINT64_C(1000);
}

static int64_t hypercall(int64_t number, uint64_t command, void *argument)
{
    static struct x86_model model;

    if (!model.family)
        model = x86_model();
    if (!strcmp(model.vendor, "AuthenticAMD") || !strcmp(model.vendor, "HygonGenuine"))
        __asm__ volatile("vmmcall" : "+a"(number), "+D"(command), "+S"(argument)::"memory");
    else
        __asm__ volatile("vmcall" : "+a"(number), "+D"(command), "+S"(argument)::"memory");
    return number;
}

uint64_t xen_parameter(uint32_t index)
{
    struct {
        uint16_t domain, padding;
        uint32_t index;
        uint64_t value;
    } request = {.domain = DOMID_SELF, .index = index};

    return hypercall(HYPERVISOR_HVM_OP, HVMOP_GET_PARAM, &request) ? 0 : request.value;
}

void xen_notify(uint32_t event_channel)
{
    hypercall(HYPERVISOR_EVENT_CHANNEL_OP, EVTCHNOP_SEND, &event_channel);
}

void xen_shut_down(bool power_off)
{
    uint32_t reason = power_off ? SHUTDOWN_POWEROFF : SHUTDOWN_REBOOT;

    hypercall(HYPERVISOR_SCHED_OP, SCHEDOP_SHUTDOWN, &reason);
}
