/*
 * The PMI is an edge: each overflow with INT set sends one through LVTPC, unless that is masked.
 * Several that wait for the CPU merge. On Intel, delivery masks LVTPC.
 */
#include "tests/explore/x86_64/x86.h"

enum mask {
    OPEN,
    MAYBE_MASKED,
    MASKED,
};

static struct pmi {
    enum mask lvtpc; /* when it was last written, or interrupts were last counted */
    uint64_t owed;   /* counters whose PMI has to arrive */
    uint64_t most;
    uint64_t in_most; /* straddling counters that `most` already allows for */
    uint64_t masking; /* those of `owed` that came after the last write to LVTPC */
    bool may_have_masked;
    uint64_t topics;
} pmi;

void pmi_reset(void)
{
    pmi = (struct pmi){OPEN, .most = 0};
}

bool pmi_may_be_masked(void)
{
    return pmi.lvtpc != OPEN || pmi.may_have_masked;
}

static void allow_one(void)
{
    if (pmi.lvtpc == MASKED)
        return;
    pmi.most++;
    pmi.may_have_masked = !x86_layout.amd;
}

static uint64_t interrupting(const struct reference *reference, uint64_t counters)
{
    uint64_t found = 0;

    for_each_bit(index, counters & reference->subject->counters)
        found |= reference->counters[index].controls.interrupts ? BIT(index) : 0;
    return found;
}

void pmi_allow(struct reference *reference, uint64_t counters)
{
    for_each_bit(index, interrupting(reference, counters & reference->maybe_flags))
        allow_one();
}

void pmi_disturb(struct reference *reference, uint64_t counters)
{
    pmi.owed &= ~(counters & reference->young);
    pmi.masking &= pmi.owed;
    pmi.in_most &= ~counters;
}

void pmi_overflow(struct reference *reference, uint32_t counter, enum overflow overflow)
{
    bool may_be_lost = reference->enabled & ~BIT(counter) &&
                       pmu_erratum(reference->subject->pmu, SYMPTOM_LOST_SHARED_INTERRUPT);
    bool certain = overflow == OVERFLOW_CERTAIN && pmi.lvtpc == OPEN && !may_be_lost;

    if (!reference->counters[counter].controls.interrupts)
        return;
    if (x86_controls.debugctl & DEBUGCTL_FREEZE_PERFMON_ON_PMI)
        reference_set_flags(reference, GLOBAL_STATUS_CTR_FRZ, certain && !pmi.may_have_masked);
    if (!(pmi.in_most & BIT(counter)))
        allow_one();
    pmi.in_most =
        (pmi.in_most & ~BIT(counter)) | (overflow == OVERFLOW_POSSIBLE ? BIT(counter) : 0);
    if (certain) {
        pmi.owed |= BIT(counter);
        pmi.masking |= x86_layout.amd ? 0 : BIT(counter);
    }
}

struct interrupt_bounds pmi_bounds(const struct reference *reference)
{
    (void)reference;
    return (struct interrupt_bounds){pmi.owed != 0, pmi.most, pmi.topics};
}

void pmi_unmasked(struct reference *reference, const struct interrupt_bounds *counted)
{
    /* A counter whose INT has been cleared since may have one on its way too. */
    uint64_t late = pmi.most ? count_bits(reference->young) : 0;

    if (!counted)
        return;
    if (pmi.masking & ~reference->young)
        pmi.lvtpc = MASKED;
    else if (pmi.may_have_masked && pmi.lvtpc == OPEN)
        pmi.lvtpc = MAYBE_MASKED;
    pmi = (struct pmi){pmi.lvtpc, .most = late, .topics = pmi.topics};
    reference_undate(reference, UINT64_MAX);
}

static void write_lvtpc(struct reference *reference, bool masked)
{
    bool was_closed = pmi_may_be_masked();
    bool on_its_way = pmi.most && reference->young;

    pmi_disturb(reference, UINT64_MAX);
    reference_undate(reference, UINT64_MAX);
    pmi.lvtpc = masked ? MASKED : OPEN;
    pmi.masking = 0;
    pmi.may_have_masked = false;
    pmi.topics |= masked ? ON(LVTPC_MASKED) : 0;
    if (on_its_way)
        allow_one();
    /* Haswell sends another PMI if LVTPC is unmasked before the overflow is dealt with. */
    if (was_closed)
        pmi_allow(reference, UINT64_MAX);
}

void pmi_access_lvtpc(struct reference *reference, struct statement *statement,
                      struct prediction *prediction)
{
    bool masked = pmi.lvtpc == MASKED || pmi.masking & ~reference->young;

    if (statement->verb == VERB_WRITE) {
        write_lvtpc(reference, statement->value & APIC_LVT_MASKED);
    } else if (masked || !pmi_may_be_masked()) {
        predict_bits(statement, masked ? APIC_LVT_MASKED : 0, APIC_LVT_MASKED);
        prediction->check_topics = ON(LVTPC_AFTER_PMI);
    }
}
