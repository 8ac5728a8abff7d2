/* Taking an x86 CPU over and handing it back. */
#include "arch/fault.h"
#include "arch/interrupt.h"
#include "arch/io.h"
#include "arch/paging.h"
#include "arch/window.h"
#include "arch/x86_64/apic.h"
#include "arch/x86_64/state.h"
#include "arch/x86_64/xen/hypercalls.h"
#include "lib/string.h"

#define STACK_SIZE (4 * PAGE_SIZE)
#define IST_NMI 1
#define IST_DOUBLE_FAULT 2
#define TSS_BUSY BIT(41)
#define TDX_LEAF 0x21
#define SEV_LEAF 0x8000001f
#define SEV_LEAF_EAX_SEV BIT(1)
#define SEV_STATUS 0xc0010131
#define SEV_STATUS_ENABLED BIT(0)
#define DESCRIPTOR_AVAILABLE_TSS UINT64_C(0x89)
#define DESCRIPTOR_INTERRUPT_GATE UINT64_C(0x8e)

static uint64_t idt[256][2] __attribute__((aligned(16)));
static uint64_t our_cr3;

static void set_gate(uint32_t vector, const uint8_t *entry, uint64_t ist, uint64_t privilege)
{
    uint64_t address = (uintptr_t)entry;

    idt[vector][0] = (address & 0xffff) | KERNEL_CS << 16 | ist << 32 |
                     DESCRIPTOR_INTERRUPT_GATE << 40 | privilege << 45 |
                     (address >> 16 & 0xffff) << 48;
    idt[vector][1] = address >> 32;
}

/* As Linux's tdx_early_init() and sme_enable() find out. */
static bool is_confidential_guest(void)
{
    struct cpuid name = cpuid(TDX_LEAF, 0);

    if (!memcmp((uint32_t[]){name.ebx, name.edx, name.ecx}, "IntelTDX    ", 12))
        return true;
    return cpuid(1, 0).ecx & CPUID_1_ECX_HYPERVISOR && cpuid(SEV_LEAF, 0).eax & SEV_LEAF_EAX_SEV &&
           msr_read(SEV_STATUS) & SEV_STATUS_ENABLED;
}

const char *machine_prepare(void)
{
    uint64_t *root = paging_root;

    if (is_confidential_guest())
        return "this is an SEV or TDX guest, whose encrypted memory and #VC or #VE exceptions the "
               "image does not handle";
    for (size_t vector = 0; vector < ARRAY_SIZE(idt); vector++)
        set_gate((uint32_t)vector, vector_stubs + vector * VECTOR_STUB_SIZE,
                 vector == VECTOR_DOUBLE_FAULT ? IST_DOUBLE_FAULT : 0, 0);
    set_gate(VECTOR_NMI, vector_nmi, IST_NMI, 0);
    set_gate(VECTOR_PMI, vector_pmi, 0, 0);
    set_gate(VECTOR_LEVEL_RETURN, vector_level_return, 0, 3);
    if (!apic_map())
        return "no memory to map the local APIC";
    /* Five-level paging cannot be left in long mode, so give it a fifth level. */
    if (cr4_read() & CR4_LA57) {
        root = pool_take(&machine.pool, PAGE_SIZE, PAGE_SIZE);
        if (!root)
            return "no memory for page tables";
        root[0] = paging_table_entry(paging_root);
    }
    our_cr3 = (uintptr_t)root;
    return NULL;
}

struct cpu *cpu_create(uint32_t index, const struct platform_cpu *description)
{
    struct cpu *cpu = pool_take(&machine.pool, sizeof(*cpu), 64);
    struct cpu_state *state = pool_take(&machine.pool, sizeof(*state), 64);
    uint64_t stacks = (uintptr_t)pool_take_raw(&machine.pool, 4 * STACK_SIZE, PAGE_SIZE);
    uint64_t tss;

    if (!cpu || !state || !stacks)
        return NULL;
    *cpu = (struct cpu){.self = cpu, .index = index, .description = description, .state = state};
    state->tss.ist[IST_NMI - 1] = stacks + STACK_SIZE;
    state->tss.ist[IST_DOUBLE_FAULT - 1] = stacks + 2 * STACK_SIZE;
    state->tss.rsp[0] = stacks + 3 * STACK_SIZE;
    state->user_stack = stacks + 4 * STACK_SIZE;
    state->tss.io_map = sizeof(state->tss);
    tss = (uintptr_t)&state->tss;
    state->gdt[KERNEL_CS / 8] = 0x00af9b000000ffff;
    state->gdt[KERNEL_SS / 8] = 0x00cf93000000ffff;
    state->gdt[USER_SS / 8] = 0x00cff3000000ffff;
    state->gdt[USER_CS / 8] = 0x00affb000000ffff;
    state->gdt[TSS_SELECTOR / 8] = (sizeof(state->tss) - 1) | (tss & 0xffffff) << 16 |
                                   DESCRIPTOR_AVAILABLE_TSS << 40 | (tss >> 24 & 0xff) << 56;
    state->gdt[TSS_SELECTOR / 8 + 1] = tss >> 32;
    return cpu;
}

#define SEGMENT_READ(name, target) __asm__ volatile("mov %%" #name ", %0" : "=r"(target))
#define SEGMENT_WRITE(name, value) __asm__ volatile("mov %0, %%" #name ::"r"((uint16_t)(value)))

static void task_register_load(uint64_t gdt, uint16_t selector)
{
    ((uint64_t *)gdt)[selector / 8] &= ~TSS_BUSY;
    __asm__ volatile("ltr %0" ::"r"(selector) : "memory");
}

/* U-Boot leaves a selector in FS from an earlier GDT, and loading it again would fault. */
static uint16_t loadable_or_null(uint16_t selector)
{
    bool readable;

    __asm__ volatile("verr %1" : "=@ccz"(readable) : "r"(selector));
    return readable ? selector : 0;
}

static void save_firmware_state(struct cpu_state *state)
{
    state->firmware.rflags = rflags_read();
    interrupts_mask();
    __asm__ volatile("sgdt %0; sidt %1; str %2"
                     : "=m"(state->firmware.gdt), "=m"(state->firmware.idt),
                       "=r"(state->firmware.tr));
    SEGMENT_READ(cs, state->firmware.cs);
    SEGMENT_READ(ss, state->firmware.ss);
    SEGMENT_READ(ds, state->firmware.ds);
    SEGMENT_READ(es, state->firmware.es);
    SEGMENT_READ(fs, state->firmware.fs);
    SEGMENT_READ(gs, state->firmware.gs);
    state->firmware.cr0 = cr0_read();
    state->firmware.cr3 = cr3_read();
    state->firmware.cr4 = cr4_read();
    state->firmware.fs_base = msr_read(IA32_FS_BASE);
    state->firmware.gs_base = msr_read(IA32_GS_BASE);
}

void cpu_enter(struct cpu *cpu)
{
    struct cpu_state *state = cpu->state;
    struct table_pointer gdt_pointer = {sizeof(state->gdt) - 1, (uintptr_t)state->gdt};
    struct table_pointer idt_pointer = {sizeof(idt) - 1, (uintptr_t)idt};
    uint64_t user_page_guards = CR4_SMEP | CR4_SMAP | CR4_LASS;

    save_firmware_state(state);
    /*
     * First, because CET would check the far return below, and FRED would bypass the IDT. Clearing
     * PGE also drops firmware's global translations.
     */
    cr4_write((state->firmware.cr4 & ~(user_page_guards | CR4_CET | CR4_FRED | CR4_PGE)) | CR4_PCE);
    __asm__ volatile("lgdt %0" ::"m"(gdt_pointer) : "memory");
    code_segment_load(KERNEL_CS);
    SEGMENT_WRITE(ss, KERNEL_SS);
    /* Null selectors survive a return to ring 3, and so does the GS base. */
    SEGMENT_WRITE(ds, 0);
    SEGMENT_WRITE(es, 0);
    SEGMENT_WRITE(fs, 0);
    SEGMENT_WRITE(gs, 0);
    msr_write(IA32_GS_BASE, (uintptr_t)cpu);
    task_register_load(gdt_pointer.base, TSS_SELECTOR);
    __asm__ volatile("lidt %0" ::"m"(idt_pointer) : "memory");
    cr3_write(our_cr3);
    apic_enter(state);
}

void cpu_leave(void)
{
    struct cpu_state *state = cpu_current()->state;

    interrupts_disconnect_all();
    apic_leave(state);
    cr3_write(state->firmware.cr3);
    /* Runtime services need no more. Loading a segment from a GDT in ROM would hang under KVM. */
    if (!machine.borrowed)
        return;
    /* Firmware may have made its GDT read-only, and loading a descriptor writes to it. */
    cr0_write(state->firmware.cr0 & ~CR0_WP);
    __asm__ volatile("lgdt %0" ::"m"(state->firmware.gdt) : "memory");
    code_segment_load(state->firmware.cs);
    SEGMENT_WRITE(ss, state->firmware.ss);
    SEGMENT_WRITE(ds, state->firmware.ds);
    SEGMENT_WRITE(es, state->firmware.es);
    SEGMENT_WRITE(fs, loadable_or_null(state->firmware.fs));
    SEGMENT_WRITE(gs, state->firmware.gs);
    /* Firmware with no task register, or one left by an earlier run, never uses it. */
    if (state->firmware.tr && state->firmware.tr < state->firmware.gdt.limit)
        task_register_load(state->firmware.gdt.base, state->firmware.tr);
    __asm__ volatile("lidt %0" ::"m"(state->firmware.idt) : "memory");
    msr_write(IA32_FS_BASE, state->firmware.fs_base);
    msr_write(IA32_GS_BASE, state->firmware.gs_base);
    cr0_write(state->firmware.cr0);
    cr4_write(state->firmware.cr4);
    if (state->firmware.rflags & RFLAGS_IF)
        interrupts_unmask();
}

void(level_run)(const struct work *work)
{
    struct cpu *cpu;
    uint64_t frame[4];

    if (work->level != LEVEL_USER) {
        work->entry(work->argument);
        return;
    }
    cpu = cpu_current();
    frame[0] = (uintptr_t)work->entry;
    frame[1] = work->argument;
    frame[2] = cpu->state->user_stack;
    frame[3] = rflags_read();
    stack_call(user_enter, frame, &cpu->level_stack);
    if (frame[3] & RFLAGS_IF)
        interrupts_unmask();
}

static void enter_s5(const struct power_off_write *write)
{
    if (write->is_port && write->bytes == 2)
        __asm__ volatile("outw %0, %w1" ::"a"(write->value), "d"(write->address));
    else if (write->is_port)
        port_write((uint16_t)write->address, (uint8_t)write->value);
    else if (cr3_read() != our_cr3 || paging_map(write->address, 1, MAP_DEVICE))
        mmio_write8(write->address, (uint8_t)write->value);
}

void machine_reset(bool power_off)
{
    /* With no IDT an exception is a triple fault. */
    struct table_pointer none = {0, 0};

    if (xen_is_present())
        xen_shut_down(power_off);
    if (!power_off)
        __asm__ volatile("lidt %0; int3" ::"m"(none));
    else if (machine.platform.power_off.address)
        enter_s5(&machine.platform.power_off);
}
