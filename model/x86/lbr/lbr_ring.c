/* What the recorders share: the ring of entries, LBR_SELECT and the last-event pair. */
#include "model/x86/lbr/recorder.h"

#define MSR_LER_FROM_IP 0x1dd
#define MSR_LER_TO_IP 0x1de

MODEL_DEFECT(wraps_early, "x86-lbr-wraps-early", "intel-* amd-zen4",
             "Only half of the entries keep a record");
MODEL_DEFECT(never_pops, "intel-lbr-call-stack-keeps", "intel-*",
             "In call-stack mode a return leaves its call on the stack");
MODEL_DEFECT(swaps_filters, "x86-lbr-select-swapped", "intel-haswell intel-skylake amd-zen4",
             "The filter bits for indirect calls and indirect jumps are swapped");
MODEL_DEFECT(ignores_ring, "x86-lbr-ring-ignored", "intel-haswell intel-skylake amd-zen4",
             "Ring 0 is recorded although the filter suppresses it");

struct lbr_entry *ring_entry(struct cpu *cpu, uint64_t age)
{
    return &cpu->lbr.entries[(cpu->lbr.top - age) & (cpu->lbr.depth - 1)];
}

void ring_push(struct cpu *cpu, struct lbr_entry entry)
{
    cpu->lbr.top = (cpu->lbr.top + 1) & (cpu->lbr.depth - 1);
    cpu->lbr.last_insert_clock = cpu->clock;
    *ring_entry(cpu, 0) = entry;
    if (wraps_early.active)
        *ring_entry(cpu, cpu->lbr.depth / 2) = (struct lbr_entry){0};
}

void ring_pop(struct cpu *cpu)
{
    if (never_pops.active)
        return;
    *ring_entry(cpu, 0) = (struct lbr_entry){0};
    cpu->lbr.top = (cpu->lbr.top - 1) & (cpu->lbr.depth - 1);
}

uint64_t ring_elapsed_cycles(const struct cpu *cpu)
{
    return smaller(cpu->clock - cpu->lbr.last_insert_clock, UINT16_MAX);
}

bool lbr_select_suppresses(uint64_t select, const struct branch *branch)
{
    /* Bits 0 and 1 are for the ring in which the branch ends. These are bits 2 to 8. */
    static const uint32_t kinds[] = {SIG_COND_TAKEN, SIG_REL_CALL, SIG_IND_CALL, SIG_RETURN,
                                     SIG_IND_JUMP,   SIG_REL_JUMP, SIG_FAR};

    if (swaps_filters.active && bit_field(select, 4, 4) != bit_field(select, 6, 6))
        select ^= BIT64(4) | BIT64(6);
    if (ignores_ring.active)
        select &= ~BIT64(0);
    for (unsigned i = 0; i < COUNT_OF(kinds); i++) {
        if ((branch->signals & kinds[i]) && (select & BIT64(2 + i)))
            return true;
    }
    return select & BIT64(branch->to_cpl != 0);
}

void track_last_branch(struct cpu *cpu, const struct branch *branch)
{
    if (branch->is_event)
        cpu->lbr.last_event = cpu->lbr.last_branch;
    cpu->lbr.last_branch = (struct lbr_entry){.from = branch->from, .to = branch->to};
}

enum msr_result last_event_msr(struct cpu *cpu, struct msr_access *access)
{
    struct lbr_entry *entry = &cpu->lbr.last_event;

    if (access->index != MSR_LER_FROM_IP && access->index != MSR_LER_TO_IP)
        return MSR_UNKNOWN;

    uint64_t *address = access->index == MSR_LER_FROM_IP ? &entry->from : &entry->to;

    return x86.vendor == VENDOR_AMD ? msr_read_only(access, *address)
                                    : msr_address(access, address);
}
