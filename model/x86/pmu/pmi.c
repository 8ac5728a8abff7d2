#include "model/x86/pmu/pmi.h"

#include "model/x86/cpu/noise.h"
#include "model/x86/lbr/recorder.h"
#include "model/x86/pmu/counters.h"
#include "model/x86/pmu/siblings.h"

#define APIC_SVR 0xf0
#define APIC_SVR_ENABLE 0x100U
#define APIC_LVT_PERFORMANCE 0x340
#define LVT_MASKED 0x10000U
#define LVT_MODE_NMI 4

#define RARE_INTERVAL 97
#define SLOW_PMI_DELAY 200
#define SELDOM_INTERVAL 100000
#define REPEAT_DELAY 300
#define FREEZING "intel-* amd-zen4"

MODEL_DEFECT(never_masks, "kvm-lvtpc-not-masked", "intel-*", "A PMI leaves LVTPC unmasked");
MODEL_DEFECT(always_masks, "kvm-lvtpc-masked-amd", "amd-*", "A PMI masks LVTPC");
MODEL_DEFECT(never_sent, "kvm-no-lapic-no-pmi", EVERY_X86, "No PMI is ever delivered");
MODEL_DEFECT(pmi_adds_one, "xen-pmi-overcount", "intel-*",
             "A counter gains 1 when its overflow interrupts");
MODEL_DEFECT(last_lost, "x86-lost-pmi", EVERY_X86, "The last general counter never interrupts");
MODEL_DEFECT(fixed_lost, "intel-fixed-lost-pmi", "intel-*", "Fixed counters never interrupt");
MODEL_DEFECT(nmi_lost, "x86-lost-nmi", EVERY_X86, "A PMI in NMI mode is not delivered");
MODEL_DEFECT(nmi_maskable, "x86-nmi-waits-for-sti", EVERY_X86,
             "A PMI in NMI mode is held back while RFLAGS.IF is clear");
MODEL_DEFECT(rarely_lost, "x86-rarely-lost-pmi", EVERY_X86, "Every 97th PMI is not delivered");
MODEL_DEFECT_WITH(seldom_lost, "x86-seldom-lost-pmi", EVERY_X86,
                  "+run=skid.instructions +repeat=100",
                  "One PMI in 100,000 is lost, as decided by the last four periods written");
MODEL_DEFECT_WITH(slow, "x86-slow-pmi", EVERY_X86, "+max-skid=100",
                  "Each PMI comes 200 instructions later than the profile's skid");
MODEL_DEFECT(doubled, "x86-double-pmi", EVERY_X86,
             "Each PMI comes again 300 instructions later, masked or not");
MODEL_DEFECT(rarely_doubled, "x86-rarely-double-pmi", EVERY_X86,
             "Every 97th PMI comes again 300 instructions later, masked or not");
MODEL_DEFECT(mask_ignored, "x86-lvtpc-mask-ignored", EVERY_X86, "A masked LVTPC still delivers");
MODEL_DEFECT(freeze_ignored, "x86-freeze-ignored", FREEZING,
             "Counters go on counting although freeze-on-PMI is accepted");
MODEL_DEFECT(lbr_freeze_ignored, "x86-lbr-freeze-ignored", FREEZING,
             "Branches go on being recorded although freeze-on-PMI is accepted");

void pmi_reset(struct cpu *cpu)
{
    cpu->pmi.due = cpu->pmi.freeze_due = cpu->pmi.repeat_due = cpu->pmi.ipi_due = NEVER;
    cpu->pmi.sample_due = NEVER;
    cpu->pmi.skid_random = random_stream(model_config.seed, cpu->index, "skid");
}

static void schedule(struct cpu *cpu, const struct counter *cause, uint64_t skid)
{
    struct pmi_state *pmi = &cpu->pmi;

    if (cpu->debugctl & (DEBUGCTL_FREEZE_LBRS_ON_PMI | DEBUGCTL_FREEZE_PERFMON_ON_PMI)) {
        pmi->freeze_due = smaller(pmi->freeze_due, cpu->clock + model_config.freeze_delay);
        /* The handler always finds the freeze in force. */
        if (skid < model_config.freeze_delay)
            skid = model_config.freeze_delay;
    }
    if (pmi->due != NEVER)
        return;
    pmi->due = cpu->clock + skid;
    pmi->overflow_clock = cpu->clock;
    pmi->awaiting_entry = false;
    pmi->delivery = (struct delivery){
        .cpu = cpu->index,
        .counter = cause->bit,
        .event = cause->select & ~(EVTSEL_USR | EVTSEL_OS | EVTSEL_INT | EVTSEL_EN),
    };
}

/* It depends on what software did, and not on time, so the same seed meets it again. */
static bool is_unlucky(const struct counter *cause)
{
    struct random random = random_stream(cause->recent_periods, 0, "seldom");

    return random_one_in(&random, SELDOM_INTERVAL);
}

void pmi_request(struct cpu *cpu, const struct counter *cause)
{
    struct pmi_state *pmi = &cpu->pmi;

    if ((seldom_lost.active && is_unlucky(cause)) ||
        (last_lost.active && cause->bit + 1 == cpu->type->general_counters) ||
        (fixed_lost.active && cause->bit >= FIRST_FIXED_BIT))
        return;

    uint64_t skid = skid_draw(&model_config.skid[cpu->type_index], &pmi->skid_random);

    skid += slow.active ? SLOW_PMI_DELAY : 0;
    /* Overflows within one skid share an interrupt, except where AMD sends a late second one. */
    if (pmi->due != NEVER && noise_sends_late_nmi(cpu))
        pmi->repeat_due = pmi->due + skid + 1;
    schedule(cpu, cause, skid + cause->late_by);
}

void pmi_request_now(struct cpu *cpu, const struct counter *cause)
{
    schedule(cpu, cause, 0);
}

void pmi_request_for_sample(struct cpu *cpu)
{
    struct pmi_state *pmi = &cpu->pmi;

    pmi->sample_due =
        smaller(pmi->sample_due, cpu->clock + skid_draw(&model_config.skid[0], &pmi->skid_random));
}

uint64_t pmi_next_deadline(const struct cpu *cpu)
{
    return smaller(smaller(cpu->pmi.due, smaller(cpu->pmi.ipi_due, cpu->pmi.sample_due)),
                   smaller(cpu->pmi.freeze_due, cpu->pmi.repeat_due));
}

void pmi_freeze_if_due(struct cpu *cpu)
{
    bool streamlined = x86.vendor == VENDOR_AMD || x86.version >= 4;

    if (cpu->clock < cpu->pmi.freeze_due)
        return;
    cpu->pmi.freeze_due = NEVER;
    if ((cpu->debugctl & DEBUGCTL_FREEZE_PERFMON_ON_PMI) && !freeze_ignored.active) {
        if (streamlined)
            cpu->global_status |= STATUS_CTR_FRZ;
        else
            cpu->global_ctrl = 0;
    }
    if ((cpu->debugctl & DEBUGCTL_FREEZE_LBRS_ON_PMI) && !lbr_freeze_ignored.active) {
        if (streamlined)
            cpu->global_status |= STATUS_LBR_FRZ;
        else
            recorder_switch_off(cpu);
    }
    counters_reconsider(cpu);
}

static bool send(struct cpu *cpu, bool through_mask)
{
    const struct vcpu *vcpu = &cpu->vcpu;
    uint32_t lvt = vcpu_apic_read(vcpu, APIC_LVT_PERFORMANCE);
    bool nmi = bit_field(lvt, 10, 8) == LVT_MODE_NMI;

    if (((lvt & LVT_MASKED) && !through_mask) ||
        !(vcpu_apic_read(vcpu, APIC_SVR) & APIC_SVR_ENABLE))
        return false;
    if (never_sent.active || (nmi && nmi_lost.active))
        return false;
    if (x86.vendor == VENDOR_INTEL ? !never_masks.active : always_masks.active)
        vcpu_apic_write(vcpu, APIC_LVT_PERFORMANCE, lvt | LVT_MASKED);
    vcpu_apic_send(vcpu, lvt);
    siblings_note_pmi(cpu, lvt);
    cpu->pmi.delivery.route = nmi ? "nmi" : "irq";
    cpu->pmi.awaiting_entry = true;
    return true;
}

static bool send_ipi(struct cpu *cpu)
{
    if (cpu->pmi.ipi_due == NEVER)
        return false;
    cpu->pmi.ipi_due = NEVER;
    vcpu_apic_send(&cpu->vcpu, cpu->pmi.ipi_command);
    return true;
}

static bool send_for_sample(struct cpu *cpu)
{
    uint32_t lvt = cpu->ibs.extended_lvt[IBS_LVT_ENTRY];
    bool sends = cpu->pmi.sample_due != NEVER && !(lvt & LVT_MASKED);

    cpu->pmi.sample_due = NEVER;
    if (sends)
        vcpu_apic_send(&cpu->vcpu, lvt);
    return sends;
}

void pmi_delay_self_ipi(struct cpu *cpu, uint32_t command)
{
    send_ipi(cpu);
    cpu->pmi.ipi_command = command;
    cpu->pmi.ipi_due = cpu->clock + 1 + delay_draw(DELAY_IPI, &cpu->noise.delays);
}

bool pmi_send_if_due(struct cpu *cpu)
{
    struct pmi_state *pmi = &cpu->pmi;

    if (cpu->clock >= pmi->ipi_due)
        return send_ipi(cpu);
    if (cpu->clock >= pmi->sample_due && send_for_sample(cpu))
        return true;
    if (cpu->clock >= pmi->repeat_due) {
        pmi->repeat_due = NEVER;
        return send(cpu, doubled.active || rarely_doubled.active);
    }
    if (cpu->clock < pmi->due || (nmi_maskable.active && !(vcpu_rflags(&cpu->vcpu) & RFLAGS_IF)))
        return false;
    pmi->due = NEVER;

    bool rare = ++pmi->sent_count % RARE_INTERVAL == 0;

    if ((rare && rarely_lost.active) || !send(cpu, mask_ignored.active))
        return false;
    if (doubled.active || (rare && rarely_doubled.active))
        pmi->repeat_due = cpu->clock + REPEAT_DELAY;
    if (pmi_adds_one.active) {
        struct counter *cause = counter_for_bit(cpu, pmi->delivery.counter);

        counter_write(cpu, cause, cause->value + 1);
    }
    return true;
}

void pmi_send_before_halt(struct cpu *cpu)
{
    send_ipi(cpu);
    send_for_sample(cpu);
    if (cpu->pmi.due == NEVER)
        return;
    cpu->pmi.due = cpu->clock;
    if (cpu->pmi.freeze_due != NEVER)
        cpu->pmi.freeze_due = cpu->clock;
    pmi_freeze_if_due(cpu);
    pmi_send_if_due(cpu);
}

void pmi_note_entry(struct cpu *cpu, uint64_t pc)
{
    struct pmi_state *pmi = &cpu->pmi;

    if (!pmi->awaiting_entry)
        return;
    pmi->awaiting_entry = false;
    pmi->delivery.skid = cpu->clock - pmi->overflow_clock;
    pmi->delivery.pc = pc;
    pmi->delivery.retired = cpu->clock;
    delivery_log_write(&pmi->delivery);
}
