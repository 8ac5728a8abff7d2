#include "arch/aarch64/apple.h"
#include "arch/aarch64/gic.h"
#include "arch/aarch64/smp.h"
#include "arch/fault.h"
#include "arch/interrupt.h"

/* MRS, MSR and SYS share the top ten bits; op0 = 0 is the hints and barriers. */
#define IS_SYSTEM_ACCESS(instruction)                                                              \
    (field(instruction, 31, 22) == 0x354 && field(instruction, 20, 19))
#define SYSTEM_ACCESS_READS BIT(21)

static enum level level_of(const struct trap_frame *frame)
{
    return (enum level)field(frame->pstate, 3, 2);
}

static struct interruption interruption_of(const struct trap_frame *frame, const struct cpu *cpu)
{
    return (struct interruption){.pc = frame->pc,
                                 .loop = frame->x[0],
                                 .counter = frame->counter,
                                 .level = level_of(frame),
                                 .stepping = cpu->state->stepping};
}

static inline void resume_as(struct trap_frame *frame, const struct interruption *interruption,
                             struct cpu_state *state)
{
    frame->pc = interruption->pc;
    if (interruption->stepping)
        frame->pstate = (frame->pstate | PSTATE_SS) & ~PSTATE_D;
    else
        frame->pstate = (frame->pstate | PSTATE_D) & ~PSTATE_SS;
    /* With MDSCR_EL1.SS left set, every later return to EL0 would trap. */
    if (interruption->stepping != state->stepping)
        set_stepping(state, interruption->stepping);
}

static void take_irq(struct trap_frame *frame, struct cpu *cpu)
{
    uint32_t acknowledged = gic_acknowledge();
    struct interruption interruption = interruption_of(frame, cpu);
    uint32_t intid;

    if (acknowledged == GIC_NMI_IS_PENDING && cpu->state->overflow_is_nmi) {
        acknowledged = gic_acknowledge_nmi();
        interruption.route = ROUTE_NMI;
    }
    intid = gic_intid_of(acknowledged);
    if (gic_is_special(intid))
        return;
    if (intid >= GIC_FIRST_PPI && intid == cpu->description->pmu_interrupt) {
        overflow_take(cpu, &interruption);
    } else if (intid >= GIC_FIRST_PPI && intid == cpu->description->spe_interrupt) {
        sample_take(cpu, &interruption);
    } else if (!sleep_claims_interrupt(intid)) {
        cpu->stray_interrupts++;
        gic_silence(intid);
    }
    resume_as(frame, &interruption, cpu->state);
    gic_finish(acknowledged);
}

static void take_fiq(struct trap_frame *frame, struct cpu *cpu)
{
    struct interruption interruption = interruption_of(frame, cpu);

    if (!fiq_take(&interruption))
        frame->pstate |= PSTATE_F;
    resume_as(frame, &interruption, cpu->state);
}

static void take_step(struct trap_frame *frame, struct cpu *cpu)
{
    struct interruption interruption = interruption_of(frame, cpu);

    cpu->step_handler(&interruption, cpu->step_context);
    resume_as(frame, &interruption, cpu->state);
}

/* Looks through EL1's forwarding vectors, to the exception that they took. */
static struct fault fault_of(struct trap_frame *frame)
{
    struct fault fault = {.cause = own_read(ESR), .detail = own_read(FAR), .taken_to = cpu_level()};

    if (frame->pc > (uintptr_t)vectors_forwarding &&
        frame->pc <= (uintptr_t)vectors_forwarding_end) {
        frame->pc = el1_read(ELR);
        frame->pstate = el1_read(SPSR);
        fault = (struct fault){
            .cause = el1_read(ESR), .detail = el1_read(FAR), .taken_to = LEVEL_KERNEL};
    }
    fault.pc = frame->pc;
    fault.from = level_of(frame);
    return fault;
}

static void take_exception(struct trap_frame *frame, struct cpu *cpu)
{
    struct fault fault = fault_of(frame);
    uint32_t class = ESR_EC(fault.cause);
    uint32_t instruction;

    if (class == ESR_EC_SVC64)
        stack_unwind(cpu->level_stack, 0);
    if ((class == ESR_EC_STEP_LOWER || class == ESR_EC_STEP_CURRENT) && cpu->step_handler) {
        take_step(frame, cpu);
        return;
    }
    if (class != ESR_EC_UNKNOWN && class != ESR_EC_SYS64)
        fault_crash(&fault);
    instruction = *(const uint32_t *)frame->pc;
    if (!IS_SYSTEM_ACCESS(instruction))
        fault_crash(&fault);
    fault.is_access = true;
    fault.detail = instruction;
    fault_record_access(&fault);
    if (instruction & SYSTEM_ACCESS_READS)
        frame->x[field(instruction, 4, 0)] = 0;
    frame->pc += 4;
}

void trap_handle(struct trap_frame *frame, uint64_t kind)
{
    struct cpu *cpu = cpu_current();

    if (kind == TRAP_IRQ && cpu->state->gic.private_base) {
        take_irq(frame, cpu);
    } else if (kind == TRAP_IRQ) {
        /* From a controller that we do not drive, such as Apple's. */
        cpu->stray_interrupts++;
        frame->pstate |= PSTATE_I;
    } else if (kind == TRAP_FIQ && cpu->state->fiq.from_pmu) {
        take_fiq(frame, cpu);
    } else if (kind == TRAP_SYNC) {
        take_exception(frame, cpu);
    } else {
        struct fault fault = fault_of(frame);

        fault_crash(&fault);
    }
}

struct phrase fault_describe(const struct fault *fault)
{
    uint64_t instruction = fault->detail;

    if (!fault->is_access)
        return phrase("exception in %s at PC 0x%lx, ESR=0x%lx, FAR=0x%lx", level_name(fault->from),
                      fault->pc, fault->cause, fault->detail);
    return phrase("%s S%u_%u_C%u_C%u_%u in %s %s to %s (ESR=0x%lx)",
                  instruction & SYSTEM_ACCESS_READS ? "MRS" : "MSR", field(instruction, 20, 19),
                  field(instruction, 18, 16), field(instruction, 15, 12), field(instruction, 11, 8),
                  field(instruction, 7, 5), level_name(fault->from),
                  ESR_EC(fault->cause) == ESR_EC_SYS64 ? "trapped" : "was UNDEFINED, taken",
                  level_name(fault->taken_to), fault->cause);
}
