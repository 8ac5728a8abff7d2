/* The part of a guest that does not depend on the vendor. */
#include "arch/interrupt.h"
#include "arch/x86_64/virtualisation.h"
#include "lib/string.h"

#define CPUID_1_ECX_VMX BIT(5)
#define CPUID_80000001_ECX_SVM BIT(2)

/* CALL and the work's RET. The hypercall exits before it retires. */
#define OWN_INSTRUCTIONS 2

static struct guest *this_guest(void)
{
    return cpu_current()->state->guest;
}

const char *guest_open(guest_failure *on_failure)
{
    struct cpu_state *state = cpu_current()->state;
    const struct hypervisor *hypervisor = cpuid(1, 0).ecx & CPUID_1_ECX_VMX ? &vmx_hypervisor
                                          : cpuid(0x80000001, 0).ecx & CPUID_80000001_ECX_SVM
                                              ? &svm_hypervisor
                                              : NULL;
    const char *problem;
    uint8_t *pages;

    if (!hypervisor)
        return "CPUID offers neither VMX nor SVM";
    if (!state->guest)
        state->guest = pool_take(&machine.pool, (1 + GUEST_PAGES) * PAGE_SIZE, PAGE_SIZE);
    if (!state->guest)
        return "no memory for a guest";
    pages = memset((uint8_t *)state->guest + PAGE_SIZE, 0, GUEST_PAGES * PAGE_SIZE);
    *state->guest =
        (struct guest){.hypervisor = hypervisor, .on_failure = on_failure, .pages = pages};
    problem = hypervisor->open(state->guest);
    state->guest->open = !problem;
    return problem;
}

void guest_close(void)
{
    struct guest *guest = this_guest();

    cpu_current()->state->in_guest = false;
    if (guest && guest->open) {
        guest->open = false;
        guest->hypervisor->close(guest);
    }
}

void guest_fail(const struct guest *guest, const char *pattern, ...)
{
    char reason[200];
    va_list arguments;

    va_start(arguments, pattern);
    format_list(reason, sizeof(reason), pattern, arguments);
    va_end(arguments);
    guest->on_failure(reason);
    cpu_halt();
}

const char *guest_mechanism(void)
{
    return this_guest()->hypervisor->name;
}

uint32_t guest_levels(void)
{
    return level_bit(LEVEL_USER) | level_bit(LEVEL_KERNEL);
}

void guest_show(struct interruption *interruption)
{
    const struct guest *guest = this_guest();

    interruption->pc = guest->rip;
    interruption->loop = guest->rdi;
    interruption->level = guest->level;
    interruption->stepping = guest->rflags & RFLAGS_TF;
}

void guest_resume_as(const struct interruption *interruption)
{
    struct guest *guest = this_guest();

    guest->rip = interruption->pc;
    guest->rflags = (guest->rflags & ~RFLAGS_TF) | (interruption->stepping ? RFLAGS_TF : 0);
}

static void take_step(const struct cpu *cpu, const struct guest *guest)
{
    struct interruption interruption = {0};

    if (!cpu->step_handler)
        guest_fail(guest, "the guest took a debug exception at RIP 0x%lx", guest->rip);
    guest_show(&interruption);
    cpu->step_handler(&interruption, cpu->step_context);
    guest_resume_as(&interruption);
}

void guest_run(const struct work *work)
{
    struct cpu *cpu = cpu_current();
    struct guest *guest = cpu->state->guest;
    enum guest_exit exit;

    guest->interruptible = rflags_read() & RFLAGS_IF;
    guest->level = work->level;
    guest->rax = (uintptr_t)work->entry;
    guest->rdi = work->argument;
    guest->rip =
        (uintptr_t)(guest->hypervisor == &svm_hypervisor ? svm_guest_start : vmx_guest_start);
    guest->rsp = cpu->state->user_stack;
    guest->rflags = RFLAGS_FIXED | (guest->interruptible ? RFLAGS_IF : 0);
    cpu->state->in_guest = true;
    do {
        exit = guest->hypervisor->run(guest);
        if (exit == EXIT_STEP)
            take_step(cpu, guest);
    } while (exit != EXIT_DONE);
    cpu->state->in_guest = false;
}

uint32_t guest_own_instructions(void)
{
    return OWN_INSTRUCTIONS;
}

bool guest_owns_code(uint64_t address)
{
    return address >= (uintptr_t)svm_guest_start && address < (uintptr_t)guest_code_end;
}

enum guest_recording guest_record_branches(const struct toggle *toggle)
{
    struct guest *guest = this_guest();
    enum guest_recording recording = guest->hypervisor->recording(toggle);

    if (recording != GUEST_RECORDS_NOTHING)
        guest->recorder = *toggle;
    return recording;
}

void guest_last_branch(uint64_t addresses[2])
{
    svm_last_branch(this_guest(), addresses);
}
