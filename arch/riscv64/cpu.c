/* Taking a hart over in S-mode, and handing it back. U-Boot keeps its state in gp: never touch. */
#include "arch/interrupt.h"
#include "arch/riscv64/state.h"
#include "arch/window.h"

#define START_STACK_SIZE PAGE_SIZE
#define SBI_SYSTEM_RESET 0
#define RESET_SHUTDOWN 0
#define RESET_COLD_REBOOT 1

uint64_t boot_hart_id;

const char *machine_prepare(void)
{
    return NULL;
}

struct cpu *cpu_create(uint32_t index, const struct platform_cpu *description)
{
    struct cpu *cpu = pool_take(&machine.pool, sizeof(*cpu), 64);
    uint8_t *block = pool_take(&machine.pool, START_STACK_SIZE + sizeof(*cpu->state), 64);

    if (!cpu || !block)
        return NULL;
    cpu->self = cpu;
    cpu->entry_reader = (uintptr_t)reader_none;
    cpu->index = index;
    cpu->description = description;
    cpu->state = (struct cpu_state *)(block + START_STACK_SIZE);
    cpu->state->start_stack = (uintptr_t)cpu->state;
    return cpu;
}

/* By way of Bare, which is also what remains when the hart lacks the mode that is asked for. */
static void mmu_switch(uint64_t satp)
{
    csr_write(satp, 0);
    __asm__ volatile("sfence.vma" ::: "memory");
    csr_write(satp, satp);
    __asm__ volatile("sfence.vma" ::: "memory");
}

void cpu_enter(struct cpu *cpu)
{
    struct cpu_state *state = cpu->state;

    state->firmware.sstatus = csr_read(sstatus);
    interrupts_mask();
    state->firmware.sie = csr_read(sie);
    state->firmware.stvec = csr_read(stvec);
    state->firmware.sscratch = csr_read(sscratch);
    state->firmware.satp = csr_read(satp);
    csr_write(sie, 0);
    csr_write(sscratch, cpu);
    csr_write(stvec, trap_vector);
    mmu_switch(paging_satp());
    state->satp = csr_read(satp);
}

void cpu_leave(void)
{
    const struct cpu_state *state = cpu_current()->state;

    interrupts_disconnect_all();
    /* Firmware's deadline cannot be read back. An early tick makes it set the next one. */
    if (state->firmware.sie & INTERRUPT_STI)
        sbi_set_timer(clock_now());
    mmu_switch(state->firmware.satp);
    csr_write(stvec, state->firmware.stvec);
    csr_write(sscratch, state->firmware.sscratch);
    csr_write(sie, state->firmware.sie);
    csr_write(sstatus, state->firmware.sstatus);
}

uint64_t cpu_hardware_id(void)
{
    bool entered = csr_read(stvec) == (uintptr_t)trap_vector;

    return entered ? cpu_current()->description->hardware_id : boot_hart_id;
}

struct phrase cpu_identity(void)
{
    return phrase("mvendorid 0x%lx marchid 0x%lx mimpid 0x%lx", sbi_base(SBI_GET_MVENDORID),
                  sbi_base(SBI_GET_MARCHID), sbi_base(SBI_GET_MIMPID));
}

struct cpu_model cpu_model(void)
{
    struct cpu_model result = {0};

    format(result.id, sizeof(result.id), "0x%lx-0x%lx-0x%lx", sbi_base(SBI_GET_MVENDORID),
           sbi_base(SBI_GET_MARCHID), sbi_base(SBI_GET_MIMPID));
    return result;
}

/*
 * No page can be executable in both modes, so U-mode gets its own view of the code: translation
 * is off while it runs. Nor does sstatus.SIE mask anything there, so sie has to.
 */
void(level_run)(const struct work *work)
{
    struct cpu *cpu;
    uint64_t unmasked;
    uint64_t held_back;

    if (work->level != LEVEL_USER) {
        work->entry(work->argument);
        return;
    }
    cpu = cpu_current();
    unmasked = csr_read(sstatus) & SSTATUS_SIE;
    csr_clear(sstatus, SSTATUS_SIE | SSTATUS_SPIE);
    csr_clear(sstatus, SSTATUS_SPP);
    held_back = unmasked ? 0 : csr_read(sie);
    csr_clear(sie, held_back);
    csr_write(sepc, user_start);
    csr_write(satp, 0);
    stack_call(user_enter, (void *)work, &cpu->level_stack);
    csr_write(satp, cpu->state->satp);
    csr_set(sie, held_back);
    csr_set(sstatus, unmasked);
}

void machine_reset(bool power_off)
{
    sbi_call(SBI_EXT_SRST, SBI_SYSTEM_RESET, power_off ? RESET_SHUTDOWN : RESET_COLD_REBOOT);
    if (power_off)
        sbi_call(SBI_EXT_LEGACY_SHUTDOWN, 0, 0);
}
