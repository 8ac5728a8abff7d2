#include "model/x86/qemu/extended_lvt.h"

#include "model/x86/pmu/retire.h"

#define XAPIC_BASE 0xfee00000U
#define X2APIC_FIRST_ENTRY (0x800 + EXTENDED_LVT_OFFSET / 16)
/* The vector, the message type and the mask. */
#define ENTRY_BITS 0x107ffU

enum msr_result extended_lvt_msr(struct cpu *cpu, struct msr_access *access)
{
    uint32_t entry = access->index - X2APIC_FIRST_ENTRY;

    if (!x86.ibs || entry >= EXTENDED_LVT_ENTRIES)
        return MSR_UNKNOWN;
    if (access->write)
        cpu->ibs.extended_lvt[entry] = access->value & ENTRY_BITS;
    access->value = cpu->ibs.extended_lvt[entry];
    return MSR_DONE;
}

void extended_lvt_note_access(struct cpu *cpu, qemu_plugin_meminfo_t info, uint64_t address)
{
    if (!x86.ibs || (qemu_plugin_hwaddr_phys_addr(qemu_plugin_get_hwaddr(info, address)) &
                     ~(uint64_t)PAGE_OFFSET_MASK) != XAPIC_BASE)
        return;

    uint32_t *entry = &cpu->ibs.extended_lvt[address / 16 % EXTENDED_LVT_ENTRIES];

    if (qemu_plugin_mem_is_store(info)) {
        *entry = qemu_plugin_mem_get_value(info).low_word & ENTRY_BITS;
    } else if (cpu->running && cpu->running->loads_register) {
        cpu->ibs.lvt_reader = cpu->running;
        cpu->ibs.lvt_read = *entry;
        /* With no budget left, the next instruction takes the slow path. */
        retire_catch_up(cpu);
    }
}

void extended_lvt_finish_read(struct cpu *cpu)
{
    vcpu_write(&cpu->vcpu, cpu->ibs.lvt_reader->general_register, cpu->ibs.lvt_read);
    cpu->ibs.lvt_reader = NULL;
}
