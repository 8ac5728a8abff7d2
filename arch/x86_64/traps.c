#include "arch/fault.h"
#include "arch/interrupt.h"
#include "arch/x86_64/apic.h"
#include "arch/x86_64/state.h"

/* The second byte, after 0x0f. */
#define OPCODE_WRMSR 0x30
#define OPCODE_RDMSR 0x32
#define OPCODE_RDPMC 0x33

static struct interruption interruption_of(const struct trap_frame *frame)
{
    return (struct interruption){
        .pc = frame->rip,
        .loop = frame->rdi,
        .counter = frame->counter_high << 32 | (uint32_t)frame->counter_low,
        .level = frame->cs & 3 ? LEVEL_USER : LEVEL_KERNEL,
        .route = frame->vector == VECTOR_NMI ? ROUTE_NMI : ROUTE_IRQ,
        .stepping = frame->rflags & RFLAGS_TF,
    };
}

static void resume_as(struct trap_frame *frame, const struct interruption *interruption)
{
    frame->rip = interruption->pc;
    frame->rflags = (frame->rflags & ~RFLAGS_TF) | (interruption->stepping ? RFLAGS_TF : 0);
}

static void take_pmi(struct trap_frame *frame, struct cpu *cpu)
{
    struct interruption interruption = interruption_of(frame);
    struct cpu_state *state = cpu->state;
    bool handled;

    if (state->in_guest)
        guest_show(&interruption);
    handled = interrupt_dispatch(cpu, INTERRUPT_OVERFLOW, &interruption);
    if (state->in_guest)
        guest_resume_as(&interruption);
    else
        resume_as(frame, &interruption);
    if (!state->apic_usable)
        return;
    if (!handled) {
        apic_write(APIC_LVTPC, APIC_LVT_MASKED | VECTOR_PMI);
        interruption.leave_masked = true;
    }
    apic_finish_pmi(state, &interruption);
}

static void take_sample(struct trap_frame *frame, struct cpu *cpu)
{
    struct interruption interruption = interruption_of(frame);

    if (!interrupt_dispatch(cpu, INTERRUPT_SAMPLE, &interruption) && cpu->state->extended_lvt)
        apic_write(cpu->state->extended_lvt, APIC_LVT_MASKED | VECTOR_SAMPLE);
    resume_as(frame, &interruption);
    if (frame->vector != VECTOR_NMI)
        apic_write(APIC_EOI, 0);
}

static void take_step(struct trap_frame *frame, const struct cpu *cpu)
{
    struct interruption interruption = interruption_of(frame);

    dr6_write(DR6_IDLE);
    cpu->step_handler(&interruption, cpu->step_context);
    resume_as(frame, &interruption);
}

static void take_exception(struct trap_frame *frame)
{
    const uint8_t *code = (const uint8_t *)frame->rip;
    struct fault fault = {.pc = frame->rip,
                          .cause = frame->vector,
                          .detail = cr2_read(),
                          .from = frame->cs & 3 ? LEVEL_USER : LEVEL_KERNEL,
                          .taken_to = LEVEL_KERNEL};

    fault.is_access =
        (frame->vector == VECTOR_GENERAL_PROTECTION || frame->vector == VECTOR_INVALID_OPCODE) &&
        code[0] == 0x0f &&
        (code[1] == OPCODE_WRMSR || code[1] == OPCODE_RDMSR || code[1] == OPCODE_RDPMC);
    if (!fault.is_access)
        fault_crash(&fault);
    fault.detail = (uint32_t)frame->rcx;
    /* The vectors read a counter whether or not anyone wants it. */
    if (code != vector_pmi_read && code != vector_nmi_read)
        fault_record_access(&fault);
    if (code[1] != OPCODE_WRMSR)
        frame->rax = frame->rdx = 0;
    frame->rip += 2;
}

void trap_handle(struct trap_frame *frame)
{
    struct cpu *cpu = cpu_current();

    if (frame->vector == VECTOR_PMI ||
        (frame->vector == VECTOR_NMI && !cpu->state->sample_by_nmi)) {
        take_pmi(frame, cpu);
    } else if (frame->vector == VECTOR_SAMPLE || frame->vector == VECTOR_NMI) {
        take_sample(frame, cpu);
    } else if (frame->vector == VECTOR_DEBUG && cpu->step_handler) {
        take_step(frame, cpu);
    } else if (frame->vector < VECTOR_FIRST_INTERRUPT) {
        take_exception(frame);
    } else if (frame->vector != VECTOR_SPURIOUS) {
        cpu->stray_interrupts += frame->vector != VECTOR_WAKE;
        apic_write(APIC_EOI, 0);
    }
}

struct phrase fault_describe(const struct fault *fault)
{
    static const char names[VECTOR_FIRST_INTERRUPT][3] = {
        "DE", "DB", "",   "BP", "OF", "BR", "UD", "NM", "DF", "",   "TS",
        "NP", "SS", "GP", "PF", "",   "MF", "AC", "MC", "XM", "VE", "CP"};
    const char *name = names[fault->cause % VECTOR_FIRST_INTERRUPT];
    uint8_t opcode;

    if (!fault->is_access)
        return phrase("exception %lu (#%s) in %s at RIP 0x%lx, CR2=0x%lx", fault->cause, name,
                      level_name(fault->from), fault->pc, fault->detail);
    opcode = ((const uint8_t *)fault->pc)[1];
    return phrase("%s 0x%lx raised #%s in %s",
                  opcode == OPCODE_WRMSR   ? "WRMSR"
                  : opcode == OPCODE_RDMSR ? "RDMSR"
                                           : "RDPMC",
                  fault->detail, name, level_name(fault->from));
}
