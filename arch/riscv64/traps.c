#include "arch/interrupt.h"
#include "arch/riscv64/state.h"

#define SCAUSE_INTERRUPT BIT(63)
#define CAUSE_ILLEGAL_INSTRUCTION 2
#define CAUSE_USER_ECALL 8
#define OPCODE_SYSTEM 0x73
#define REGISTER_A0 10

static enum level level_of(const struct trap_frame *frame)
{
    return frame->status & SSTATUS_SPP ? LEVEL_KERNEL : LEVEL_USER;
}

/* LCOFI is the only one that is ever enabled while interrupts are unmasked. */
static void take_interrupt(struct trap_frame *frame)
{
    struct interruption interruption = {.pc = frame->pc,
                                        .loop = frame->x[REGISTER_A0],
                                        .counter = frame->counter,
                                        .level = level_of(frame)};

    /* Ahead of the handler: firmware clears no OF bit while this is pending. */
    csr_clear(sip, INTERRUPT_LCOFI);
    if (!interrupt_dispatch(cpu_current(), INTERRUPT_OVERFLOW, &interruption))
        csr_write(sie, 0);
    frame->pc = interruption.pc;
}

/* 0 for any other instruction. stval need not hold it, and it may be only 2-byte aligned. */
static uint32_t csr_instruction_at(uint64_t pc)
{
    const uint16_t *parcels = (const uint16_t *)pc;

    if (field(parcels[0], 6, 0) != OPCODE_SYSTEM || !field(parcels[0], 13, 12))
        return 0;
    return (uint32_t)parcels[1] << 16 | parcels[0];
}

static void take_exception(struct trap_frame *frame, struct cpu *cpu)
{
    struct fault fault = {.pc = frame->pc,
                          .cause = frame->cause,
                          .detail = csr_read(stval),
                          .from = level_of(frame),
                          .taken_to = LEVEL_KERNEL};
    uint32_t instruction =
        fault.cause == CAUSE_ILLEGAL_INSTRUCTION ? csr_instruction_at(fault.pc) : 0;

    if (fault.cause == CAUSE_USER_ECALL)
        stack_unwind(cpu->level_stack, 0);
    if (!instruction) {
        csr_write(satp, cpu->state->satp);
        fault_crash(&fault);
    }
    fault.is_access = true;
    fault.detail = field(instruction, 31, 20);
    fault_record_access(&fault);
    frame->x[field(instruction, 11, 7)] = 0;
    frame->pc += 4;
}

void trap_handle(struct trap_frame *frame)
{
    if (frame->cause & SCAUSE_INTERRUPT)
        take_interrupt(frame);
    else
        take_exception(frame, cpu_current());
}

struct phrase fault_describe(const struct fault *fault)
{
    if (fault->is_access)
        return phrase("an access to CSR 0x%03lx in %s was an illegal instruction", fault->detail,
                      level_name(fault->from));
    return phrase("exception in %s at PC 0x%lx, scause=%lu, stval=0x%lx", level_name(fault->from),
                  fault->pc, fault->cause, fault->detail);
}
