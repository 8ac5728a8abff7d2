/* Intel's Virtual Machine Extensions, with no EPT: the guest walks the host's own page tables. */
#include "arch/x86_64/virt/vmx.h"

#include "arch/interrupt.h"
#include "arch/x86_64/virtualisation.h"

#define CPUID_1_ECX_VMX BIT(5)
#define CR4_VMXE BIT(13)

#define IA32_FEATURE_CONTROL 0x3a
#define FEATURE_CONTROL_LOCK BIT(0)
#define FEATURE_CONTROL_VMX_OUTSIDE_SMX BIT(2)
#define IA32_DEBUGCTL 0x1d9
#define IA32_LBR_CTL 0x14ce
#define IA32_VMX_BASIC 0x480
#define VMX_BASIC_TRUE_CONTROLS BIT(55)
#define IA32_VMX_PINBASED_CTLS 0x481
#define IA32_VMX_PROCBASED_CTLS 0x482
#define IA32_VMX_EXIT_CTLS 0x483
#define IA32_VMX_ENTRY_CTLS 0x484
#define IA32_VMX_CR0_FIXED0 0x486
#define IA32_VMX_CR4_FIXED0 0x488
/* From each of the four control MSRs to its IA32_VMX_TRUE_ twin. */
#define TRUE_CONTROLS_OFFSET 0xc

#define PIN_EXTERNAL_INTERRUPT_EXITING BIT(0)
#define PIN_NMI_EXITING BIT(3)
#define PROCESSOR_HLT_EXITING BIT(7)
#define PROCESSOR_USE_MSR_BITMAPS BIT(28)
#define EXIT_HOST_64_BIT BIT(9)
#define EXIT_LOAD_PERF_GLOBAL_CTRL BIT(12)
#define EXIT_CLEAR_LBR_CTL BIT(26)
#define ENTRY_LOAD_DEBUG_CONTROLS BIT(2)
#define ENTRY_IA32E_GUEST BIT(9)
#define ENTRY_LOAD_PERF_GLOBAL_CTRL BIT(13)
#define ENTRY_LOAD_LBR_CTL BIT(21)

#define REASON_EXCEPTION_OR_NMI 0
#define REASON_EXTERNAL_INTERRUPT 1
#define REASON_VMCALL 18
#define REASON_ENTRY_FAILURE BIT(31)
#define ATTRIBUTES_UNUSABLE BIT(16)

/* The fields of one kind for ES, CS, SS, DS, FS, GS, LDTR and TR are two apart. */
enum segment {
    ES,
    CS,
    SS,
    DS,
    FS,
    GS,
    LDTR,
    TR,
    SEGMENTS
};

enum vmcs_field {
    GUEST_ES_SELECTOR = 0x0800,
    HOST_ES_SELECTOR = 0x0c00,
    HOST_TR_SELECTOR = 0x0c0c,
    MSR_BITMAPS = 0x2004,
    VMCS_LINK_POINTER = 0x2800,
    GUEST_DEBUGCTL = 0x2802,
    GUEST_PERF_GLOBAL_CTRL = 0x2808,
    GUEST_LBR_CTL = 0x2816,
    HOST_PERF_GLOBAL_CTRL = 0x2c04,
    PIN_CONTROLS = 0x4000,
    PROCESSOR_CONTROLS = 0x4002,
    EXCEPTION_BITMAP = 0x4004,
    PAGE_FAULT_MASK = 0x4006,
    PAGE_FAULT_MATCH = 0x4008,
    CR3_TARGET_COUNT = 0x400a,
    EXIT_CONTROLS = 0x400c,
    EXIT_MSR_STORE_COUNT = 0x400e,
    EXIT_MSR_LOAD_COUNT = 0x4010,
    ENTRY_CONTROLS = 0x4012,
    ENTRY_MSR_LOAD_COUNT = 0x4014,
    ENTRY_INTERRUPTION = 0x4016,
    INSTRUCTION_ERROR = 0x4400,
    EXIT_REASON = 0x4402,
    EXIT_INTERRUPTION = 0x4404,
    GUEST_ES_LIMIT = 0x4800,
    GUEST_GDTR_LIMIT = 0x4810,
    GUEST_IDTR_LIMIT = 0x4812,
    GUEST_ES_ATTRIBUTES = 0x4814,
    GUEST_INTERRUPTIBILITY = 0x4824,
    GUEST_ACTIVITY = 0x4826,
    GUEST_SYSENTER_CS = 0x482a,
    HOST_SYSENTER_CS = 0x4c00,
    CR0_GUEST_HOST_MASK = 0x6000,
    CR4_GUEST_HOST_MASK = 0x6002,
    EXIT_QUALIFICATION = 0x6400,
    GUEST_CR0 = 0x6800,
    GUEST_CR3 = 0x6802,
    GUEST_CR4 = 0x6804,
    GUEST_ES_BASE = 0x6806,
    GUEST_GDTR_BASE = 0x6816,
    GUEST_IDTR_BASE = 0x6818,
    GUEST_DR7 = 0x681a,
    GUEST_RSP = 0x681c,
    GUEST_RIP = 0x681e,
    GUEST_RFLAGS = 0x6820,
    GUEST_PENDING_DEBUG = 0x6822,
    GUEST_SYSENTER_ESP = 0x6824,
    GUEST_SYSENTER_EIP = 0x6826,
    HOST_CR0 = 0x6c00,
    HOST_CR3 = 0x6c02,
    HOST_CR4 = 0x6c04,
    HOST_FS_BASE = 0x6c06,
    HOST_GS_BASE = 0x6c08,
    HOST_TR_BASE = 0x6c0a,
    HOST_GDTR_BASE = 0x6c0c,
    HOST_IDTR_BASE = 0x6c0e,
    HOST_SYSENTER_ESP = 0x6c10,
    HOST_SYSENTER_EIP = 0x6c12,
};

/* Each yields whether it succeeded: carry or zero set means that it did not. */
#define VMX_ON_REGION(instruction, region)                                                         \
    ({                                                                                             \
        uint64_t address = (uintptr_t)(region);                                                    \
        bool succeeded;                                                                            \
        __asm__ volatile(instruction " %1" : "=@cca"(succeeded) : "m"(address) : "memory");        \
        succeeded;                                                                                 \
    })

static uint64_t vmcs_read(uint64_t field)
{
    uint64_t value = 0;

    __asm__ volatile("vmread %1, %0" : "+r"(value) : "r"(field) : "cc");
    return value;
}

/* A field that is refused shows when the entry fails. */
static void vmcs_write(uint64_t field, uint64_t value)
{
    __asm__ volatile("vmwrite %1, %0" ::"r"(field), "r"(value) : "cc");
}

/* The low half has the bits that must be set, and the high half those that may be. */
static uint64_t allowed_controls(uint32_t msr)
{
    return msr_read(
        msr + (msr_read(IA32_VMX_BASIC) & VMX_BASIC_TRUE_CONTROLS ? TRUE_CONTROLS_OFFSET : 0));
}

static bool offers(uint32_t msr, uint64_t controls)
{
    return (allowed_controls(msr) >> 32 & controls) == controls;
}

static void write_controls(uint64_t field, uint32_t msr, uint64_t wanted)
{
    uint64_t allowed = allowed_controls(msr);

    vmcs_write(field, (wanted | (uint32_t)allowed) & allowed >> 32);
}

bool vmx_can_load_global_control(void)
{
    return cpuid(1, 0).ecx & CPUID_1_ECX_VMX &&
           offers(IA32_VMX_ENTRY_CTLS, ENTRY_LOAD_PERF_GLOBAL_CTRL) &&
           offers(IA32_VMX_EXIT_CTLS, EXIT_LOAD_PERF_GLOBAL_CTRL);
}

void vmx_load_global_control(uint64_t in_host, uint64_t in_guest)
{
    struct cpu_state *state = cpu_current()->state;

    state->global_control_in_host = in_host;
    state->global_control_in_guest = in_guest;
}

static void describe_segments(const struct cpu *cpu)
{
    static const uint16_t selectors[SEGMENTS] = {
        [CS] = KERNEL_CS, [SS] = KERNEL_SS, [TR] = TSS_SELECTOR};
    static const uint32_t attributes[SEGMENTS] = {
        [CS] = ATTRIBUTES_CODE, [SS] = ATTRIBUTES_DATA, [TR] = ATTRIBUTES_BUSY_TSS};
    uint64_t bases[SEGMENTS] = {[GS] = (uintptr_t)cpu, [TR] = (uintptr_t)&cpu->state->tss};
    struct table_pointer idt;

    for (uint64_t segment = 0; segment < SEGMENTS; segment++) {
        vmcs_write(GUEST_ES_SELECTOR + 2 * segment, selectors[segment]);
        vmcs_write(GUEST_ES_BASE + 2 * segment, bases[segment]);
        vmcs_write(GUEST_ES_LIMIT + 2 * segment,
                   segment == TR ? sizeof(struct tss) - 1 : UINT32_MAX);
        vmcs_write(GUEST_ES_ATTRIBUTES + 2 * segment,
                   attributes[segment] ? attributes[segment] : ATTRIBUTES_UNUSABLE);
        if (segment <= GS)
            vmcs_write(HOST_ES_SELECTOR + 2 * segment, selectors[segment]);
    }
    __asm__ volatile("sidt %0" : "=m"(idt));
    vmcs_write(HOST_TR_SELECTOR, TSS_SELECTOR);
    vmcs_write(HOST_GS_BASE, bases[GS]);
    vmcs_write(HOST_TR_BASE, bases[TR]);
    vmcs_write(HOST_GDTR_BASE, (uintptr_t)cpu->state->gdt);
    vmcs_write(HOST_IDTR_BASE, idt.base);
}

static void describe_machine(const struct guest *guest)
{
    /* The guest takes no exception itself, so it needs neither a GDT nor an IDT. */
    static const uint16_t zero[] = {
        PAGE_FAULT_MASK,     PAGE_FAULT_MATCH,     CR3_TARGET_COUNT,   EXIT_MSR_STORE_COUNT,
        EXIT_MSR_LOAD_COUNT, ENTRY_MSR_LOAD_COUNT, ENTRY_INTERRUPTION, GUEST_GDTR_BASE,
        GUEST_GDTR_LIMIT,    GUEST_IDTR_BASE,      GUEST_IDTR_LIMIT,   GUEST_INTERRUPTIBILITY,
        GUEST_ACTIVITY,      GUEST_SYSENTER_CS,    GUEST_SYSENTER_ESP, GUEST_SYSENTER_EIP,
        HOST_SYSENTER_CS,    HOST_SYSENTER_ESP,    HOST_SYSENTER_EIP,  CR0_GUEST_HOST_MASK,
        CR4_GUEST_HOST_MASK, HOST_FS_BASE,
    };

    for (size_t at = 0; at < ARRAY_SIZE(zero); at++)
        vmcs_write(zero[at], 0);
    describe_segments(cpu_current());
    vmcs_write(VMCS_LINK_POINTER, UINT64_MAX);
    vmcs_write(EXCEPTION_BITMAP, UINT32_MAX);
    vmcs_write(MSR_BITMAPS, (uintptr_t)guest->pages + 2 * PAGE_SIZE);
    vmcs_write(GUEST_DR7, DR7_IDLE);
    vmcs_write(GUEST_CR0, cr0_read());
    vmcs_write(HOST_CR0, cr0_read());
    vmcs_write(GUEST_CR3, cr3_read());
    vmcs_write(HOST_CR3, cr3_read());
    vmcs_write(GUEST_CR4, cr4_read());
    vmcs_write(HOST_CR4, cr4_read());
    write_controls(PROCESSOR_CONTROLS, IA32_VMX_PROCBASED_CTLS,
                   PROCESSOR_HLT_EXITING | PROCESSOR_USE_MSR_BITMAPS);
}

static const char *allow_vmx(void)
{
    uint64_t control = msr_read(IA32_FEATURE_CONTROL);

    if (control & FEATURE_CONTROL_LOCK)
        return control & FEATURE_CONTROL_VMX_OUTSIDE_SMX
                   ? NULL
                   : "firmware has locked VMX off (IA32_FEATURE_CONTROL)";
    /* The lock holds until reset, so this cannot be handed back. */
    if (machine.borrowed)
        return "VMX needs IA32_FEATURE_CONTROL locked, which firmware has not done and which "
               "cannot "
               "be undone before returning to it";
    msr_write(IA32_FEATURE_CONTROL,
              control | FEATURE_CONTROL_LOCK | FEATURE_CONTROL_VMX_OUTSIDE_SMX);
    return NULL;
}

static void restore_control_registers(const struct guest *guest)
{
    cr4_write(guest->cr4_before);
    cr0_write(guest->cr0_before);
}

static void vmx_close(struct guest *guest)
{
    VMX_ON_REGION("vmclear", guest->pages + PAGE_SIZE);
    __asm__ volatile("vmxoff" ::: "cc", "memory");
    restore_control_registers(guest);
}

static const char *vmx_open(struct guest *guest)
{
    uint32_t *vmxon_region = (uint32_t *)guest->pages;
    uint32_t *vmcs = (uint32_t *)(guest->pages + PAGE_SIZE);
    const char *problem = allow_vmx();

    if (problem)
        return problem;
    guest->cr0_before = cr0_read();
    guest->cr4_before = cr4_read();
    cr0_write(guest->cr0_before | msr_read(IA32_VMX_CR0_FIXED0));
    cr4_write(guest->cr4_before | msr_read(IA32_VMX_CR4_FIXED0) | CR4_VMXE);
    *vmxon_region = *vmcs = field(msr_read(IA32_VMX_BASIC), 30, 0);
    if (!VMX_ON_REGION("vmxon", vmxon_region)) {
        restore_control_registers(guest);
        guest_fail(guest, "VMXON failed");
    }
    if (!VMX_ON_REGION("vmclear", vmcs) || !VMX_ON_REGION("vmptrld", vmcs)) {
        vmx_close(guest);
        guest_fail(guest, "the VMCS cannot be loaded");
    }
    describe_machine(guest);
    return NULL;
}

static void choose_ring(bool user)
{
    uint64_t ring = user ? ATTRIBUTES_RING_3 : 0;

    vmcs_write(GUEST_ES_SELECTOR + 2 * CS, user ? USER_CS : KERNEL_CS);
    vmcs_write(GUEST_ES_ATTRIBUTES + 2 * CS, ATTRIBUTES_CODE | ring);
    vmcs_write(GUEST_ES_SELECTOR + 2 * SS, user ? USER_SS : KERNEL_SS);
    vmcs_write(GUEST_ES_ATTRIBUTES + 2 * SS, ATTRIBUTES_DATA | ring);
}

static void prepare_entry(const struct guest *guest, uint64_t debugctl)
{
    const struct cpu_state *state = cpu_current()->state;
    uint64_t entry = ENTRY_IA32E_GUEST | ENTRY_LOAD_DEBUG_CONTROLS;
    uint64_t exit = EXIT_HOST_64_BIT;

    if (state->global_control_in_host != state->global_control_in_guest) {
        entry |= ENTRY_LOAD_PERF_GLOBAL_CTRL;
        exit |= EXIT_LOAD_PERF_GLOBAL_CTRL;
        vmcs_write(GUEST_PERF_GLOBAL_CTRL, state->global_control_in_guest);
        vmcs_write(HOST_PERF_GLOBAL_CTRL, state->global_control_in_host);
    }
    if (guest->recorder.selector == IA32_LBR_CTL) {
        entry |= ENTRY_LOAD_LBR_CTL;
        exit |= EXIT_CLEAR_LBR_CTL;
        vmcs_write(GUEST_LBR_CTL, guest->recorder.open);
    }
    vmcs_write(GUEST_DEBUGCTL,
               guest->recorder.selector == IA32_DEBUGCTL ? guest->recorder.open : debugctl);
    /* An interrupt exits whatever RFLAGS.IF is, and would do so for ever if it were not taken. */
    write_controls(PIN_CONTROLS, IA32_VMX_PINBASED_CTLS,
                   PIN_NMI_EXITING | (guest->interruptible ? PIN_EXTERNAL_INTERRUPT_EXITING : 0));
    write_controls(ENTRY_CONTROLS, IA32_VMX_ENTRY_CTLS, entry);
    write_controls(EXIT_CONTROLS, IA32_VMX_EXIT_CTLS, exit);
    choose_ring(guest->level == LEVEL_USER);
    vmcs_write(GUEST_PENDING_DEBUG, 0);
    vmcs_write(GUEST_RIP, guest->rip);
    vmcs_write(GUEST_RSP, guest->rsp);
    vmcs_write(GUEST_RFLAGS, guest->rflags);
}

static enum guest_exit classify_exit(const struct guest *guest)
{
    uint64_t reason = vmcs_read(EXIT_REASON);
    uint32_t vector = field(vmcs_read(EXIT_INTERRUPTION), 7, 0);

    if (reason & REASON_ENTRY_FAILURE)
        guest_fail(guest, "VM entry failed: exit reason %u, qualification 0x%lx",
                   field(reason, 15, 0), vmcs_read(EXIT_QUALIFICATION));
    reason = field(reason, 15, 0);
    if (reason == REASON_VMCALL)
        return EXIT_DONE;
    if (reason == REASON_EXTERNAL_INTERRUPT)
        return EXIT_INTERRUPT;
    if (reason == REASON_EXCEPTION_OR_NMI && vector == VECTOR_DEBUG)
        return EXIT_STEP;
    if (reason != REASON_EXCEPTION_OR_NMI || vector != VECTOR_NMI)
        guest_fail(guest, "the guest exited at RIP 0x%lx with reason %lu, interruption 0x%lx",
                   guest->rip, reason, vmcs_read(EXIT_INTERRUPTION));
    /* The exit has consumed the NMI. */
    __asm__ volatile("int $2" ::: "memory");
    return EXIT_INTERRUPT;
}

static enum guest_exit vmx_run(struct guest *guest)
{
    uint64_t debugctl = msr_read(IA32_DEBUGCTL);
    enum guest_exit exit;

    interrupts_mask();
    prepare_entry(guest, debugctl);
    if (!vmx_enter(guest, guest->launched))
        guest_fail(guest, "VM entry failed: %s gave VM-instruction error %lu",
                   guest->launched ? "VMRESUME" : "VMLAUNCH", vmcs_read(INSTRUCTION_ERROR));
    guest->launched = true;
    guest->rip = vmcs_read(GUEST_RIP);
    guest->rsp = vmcs_read(GUEST_RSP);
    guest->rflags = vmcs_read(GUEST_RFLAGS);
    /* Every exit clears it. */
    msr_write(IA32_DEBUGCTL, debugctl);
    exit = classify_exit(guest);
    /* The interrupt that caused an exit is still pending, and comes here. */
    if (guest->interruptible)
        __asm__ volatile("sti; nop" ::: "memory");
    return exit;
}

static enum guest_recording vmx_recording(const struct toggle *toggle)
{
    bool switched =
        toggle->selector == IA32_DEBUGCTL ||
        (toggle->selector == IA32_LBR_CTL && offers(IA32_VMX_ENTRY_CTLS, ENTRY_LOAD_LBR_CTL) &&
         offers(IA32_VMX_EXIT_CTLS, EXIT_CLEAR_LBR_CTL));

    return switched ? GUEST_RECORDS_BY_ENTRY : GUEST_RECORDS_NOTHING;
}

const struct hypervisor vmx_hypervisor = {"VMX", vmx_open, vmx_close, vmx_run, vmx_recording};
