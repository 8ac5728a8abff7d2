/* The leaks write to the next CPU's state without a lock, so they suit one busy CPU at a time. */
#include "model/x86/pmu/siblings.h"

#include "model/x86/pmu/counters.h"

MODEL_DEFECT_WITH(odd_one_out, "x86-odd-sibling", "intel-hybrid amd-zen4", "--smp=4",
                  "The last of several CPUs has one general counter fewer than its type");
MODEL_DEFECT_WITH(
    counts_leak, "x86-counts-reach-sibling", EVERY_X86, "--smp=2",
    "What a general counter counts is added to the same one on the next CPU, if enabled");
MODEL_DEFECT_WITH(writes_leak, "x86-write-reaches-sibling", EVERY_X86, "--smp=2",
                  "A write to a counter also writes the same one on the next CPU");
MODEL_DEFECT_WITH(pmi_leaks, "x86-pmi-reaches-sibling", EVERY_X86, "--smp=2",
                  "A PMI with fixed delivery also goes to the next CPU");
MODEL_DEFECT_WITH(halt_clears, "x86-halt-clears-counters", EVERY_X86, "--smp=2",
                  "The general counters are lost in HLT");
MODEL_DEFECT_WITH(hangs, "x86-cpu-hangs", EVERY_X86, "--smp=2", "RDPMC never completes on CPU 1");

void siblings_join(struct cpu *cpu, struct cpu *cpus, unsigned cpu_count)
{
    static struct core_type odd_type;

    cpu->sibling = cpu_count > 1 ? &cpus[(cpu->index + 1) % cpu_count] : NULL;
    if (odd_one_out.active && cpu->sibling == cpus) {
        odd_type = *cpu->type;
        odd_type.general_counters--;
        cpu->type = &odd_type;
    }
}

void siblings_note_count(const struct cpu *cpu, const struct counter *counter, uint64_t events)
{
    if (!counts_leak.active || !cpu->sibling || counter->bit >= FIRST_FIXED_BIT)
        return;

    struct counter *twin = &cpu->sibling->general[counter->bit];

    if ((twin->select & EVTSEL_EN) && (cpu->sibling->global_ctrl & BIT64(counter->bit)))
        twin->value = (twin->value + events) & low_bits(x86.width);
}

void siblings_note_write(const struct cpu *cpu, const struct counter *counter)
{
    if (writes_leak.active && cpu->sibling)
        counter_for_bit(cpu->sibling, counter->bit)->value = counter->value;
}

void siblings_note_pmi(const struct cpu *cpu, uint32_t lvt)
{
    /* QEMU's APIC ids are the CPUs' numbers unless -smp asks for an uneven topology. */
    if (pmi_leaks.active && cpu->sibling && !bit_field(lvt, 10, 8))
        vcpu_apic_send_to(cpu->sibling->index, lvt);
}

void siblings_note_halt(struct cpu *cpu)
{
    for (unsigned i = 0; halt_clears.active && i < MAX_GENERAL_COUNTERS; i++)
        cpu->general[i].value = 0;
}

void siblings_note_rdpmc(const struct cpu *cpu)
{
    if (hangs.active && cpu->index == 1)
        vcpu_restart_instruction(&cpu->vcpu);
}
