/* AMD's Secure Virtual Machine. FS, GS and TR stay the host's, since only VMLOAD changes them. */
#include "arch/fault.h"
#include "arch/x86_64/virtualisation.h"

#define VM_CR 0xc0010114
#define VM_CR_SVMDIS BIT(4)
#define VM_HSAVE_PA 0xc0010117
#define EFER_SVME BIT(12)
#define CPUID_8000000A_EDX_LBR_VIRT BIT(1)

/* In the fourth and fifth intercept vectors. */
#define INTERCEPT_INTR BIT(0)
#define INTERCEPT_NMI BIT(1)
#define INTERCEPT_HLT BIT(24)
#define INTERCEPT_SHUTDOWN BIT(31)
#define INTERCEPT_VMRUN BIT(0)
#define INTERCEPT_VMMCALL BIT(1)

#define V_INTR_MASKING BIT(24)
#define TLB_CONTROL_FLUSH_ALL 1
#define LBR_VIRTUALIZATION_ENABLE BIT(0)
#define DEBUGCTL_LBR BIT(0)
#define GUEST_ASID 1

#define VMEXIT_DB 0x41
#define VMEXIT_INTR 0x60
#define VMEXIT_SMI 0x62
#define VMEXIT_VMMCALL 0x81

struct vmcb_segment {
    uint16_t selector, attributes;
    uint32_t limit;
    uint64_t base;
};

struct vmcb {
    uint32_t intercept_cr, intercept_dr, intercept_exceptions, intercept3, intercept4;
    uint8_t unused_014[0x058 - 0x014];
    uint32_t asid, tlb_control;
    uint64_t virtual_interrupt, interrupt_shadow, exitcode, exitinfo1, exitinfo2;
    uint8_t unused_088[0x0b8 - 0x088];
    uint64_t virtualization_enables;
    uint8_t unused_0c0[0x400 - 0x0c0];
    struct vmcb_segment es, cs, ss, ds, fs, gs, gdtr, ldtr, idtr, tr;
    uint8_t unused_4a0[0x4cb - 0x4a0];
    uint8_t cpl, unused_4cc[4];
    uint64_t efer;
    uint8_t unused_4d8[0x548 - 0x4d8];
    uint64_t cr4, cr3, cr0, dr7, dr6, rflags, rip;
    uint8_t unused_580[0x5d8 - 0x580];
    uint64_t rsp, unused_5e0[3], rax;
    uint8_t unused_600[0x668 - 0x600];
    uint64_t g_pat, dbgctl, br_from, br_to;
};

_Static_assert(offsetof(struct vmcb, exitcode) == 0x70, "the VMCB's control area");
_Static_assert(offsetof(struct vmcb, br_to) == 0x680, "the VMCB's state save area");

static struct vmcb *vmcb_of(const struct guest *guest)
{
    return (struct vmcb *)guest->pages;
}

/* The VMCB leaves out the four limit bits in the middle of the attributes. */
static struct vmcb_segment flat_segment(uint16_t selector, uint32_t attributes)
{
    return (struct vmcb_segment){
        selector, (uint16_t)((attributes & 0xff) | (attributes >> 4 & 0xf00)), UINT32_MAX, 0};
}

static const char *svm_open(struct guest *guest)
{
    struct vmcb *vmcb = vmcb_of(guest);

    if (msr_read(VM_CR) & VM_CR_SVMDIS)
        return "firmware has disabled SVM (VM_CR.SVMDIS)";
    access_faulted(NULL);
    guest->efer_before = msr_read(IA32_EFER);
    msr_write(IA32_EFER, guest->efer_before | EFER_SVME);
    if (access_faulted(NULL) || !(msr_read(IA32_EFER) & EFER_SVME))
        return "EFER.SVME cannot be set";
    guest->save_area_before = msr_read(VM_HSAVE_PA);
    msr_write(VM_HSAVE_PA, (uintptr_t)guest->pages + PAGE_SIZE);

    /* The guest takes no exception itself, so it needs neither a GDT nor an IDT. */
    vmcb->intercept_exceptions = UINT32_MAX;
    vmcb->intercept3 = INTERCEPT_INTR | INTERCEPT_NMI | INTERCEPT_HLT | INTERCEPT_SHUTDOWN;
    vmcb->intercept4 = INTERCEPT_VMRUN | INTERCEPT_VMMCALL;
    vmcb->asid = GUEST_ASID;
    vmcb->tlb_control = TLB_CONTROL_FLUSH_ALL;
    /* The host's RFLAGS.IF then decides whether an interrupt exits. */
    vmcb->virtual_interrupt = V_INTR_MASKING;
    vmcb->efer = guest->efer_before | EFER_SVME;
    vmcb->cr0 = cr0_read();
    vmcb->cr3 = cr3_read();
    vmcb->cr4 = cr4_read();
    vmcb->dr7 = DR7_IDLE;
    vmcb->dr6 = DR6_IDLE;
    vmcb->g_pat = msr_read(IA32_PAT);
    return NULL;
}

static void svm_close(struct guest *guest)
{
    msr_write(VM_HSAVE_PA, guest->save_area_before);
    msr_write(IA32_EFER, guest->efer_before);
}

static enum guest_exit svm_run(struct guest *guest)
{
    struct vmcb *vmcb = vmcb_of(guest);
    bool user = guest->level == LEVEL_USER;
    uint32_t ring = user ? ATTRIBUTES_RING_3 : 0;

    __asm__ volatile("clgi" ::: "memory");
    vmcb->cpl = user ? 3 : 0;
    vmcb->cs = flat_segment(user ? USER_CS : KERNEL_CS, ATTRIBUTES_CODE | ring);
    vmcb->ss = vmcb->ds = vmcb->es =
        flat_segment(user ? USER_SS : KERNEL_SS, ATTRIBUTES_DATA | ring);
    vmcb->rax = guest->rax;
    vmcb->rip = guest->rip;
    vmcb->rsp = guest->rsp;
    vmcb->rflags = guest->rflags;
    if (guest->recorder.selector) {
        vmcb->virtualization_enables = LBR_VIRTUALIZATION_ENABLE;
        vmcb->dbgctl = DEBUGCTL_LBR;
    }
    svm_enter(guest, vmcb);
    vmcb->tlb_control = 0;
    guest->rax = vmcb->rax;
    guest->rip = vmcb->rip;
    guest->rsp = vmcb->rsp;
    guest->rflags = vmcb->rflags;
    /* The interrupt that caused an exit is still pending, and comes here. */
    __asm__ volatile("stgi" ::: "memory");

    if (vmcb->exitcode == VMEXIT_VMMCALL)
        return EXIT_DONE;
    if (vmcb->exitcode == VMEXIT_DB)
        return EXIT_STEP;
    if (vmcb->exitcode >= VMEXIT_INTR && vmcb->exitcode <= VMEXIT_SMI)
        return EXIT_INTERRUPT;
    /* Some hypervisors set only the low half of a negative code. */
    if ((int32_t)vmcb->exitcode < 0)
        guest_fail(guest, "VM entry failed: VMRUN gave EXITCODE %d (-1 is VMEXIT_INVALID)",
                   (int32_t)vmcb->exitcode);
    guest_fail(guest, "the guest exited at RIP 0x%lx with EXITCODE 0x%lx, EXITINFO1 0x%lx",
               vmcb->rip, vmcb->exitcode, vmcb->exitinfo1);
}

static enum guest_recording svm_recording(const struct toggle *toggle)
{
    (void)toggle;
    return cpuid(0x8000000a, 0).edx & CPUID_8000000A_EDX_LBR_VIRT ? GUEST_RECORDS_APART
                                                                  : GUEST_RECORDS_NOTHING;
}

void svm_last_branch(const struct guest *guest, uint64_t addresses[2])
{
    /* With LbrExtV2 the bits above the address are flags. */
    addresses[0] = vmcb_of(guest)->br_from & low_bits(57);
    addresses[1] = vmcb_of(guest)->br_to & low_bits(57);
}

const struct hypervisor svm_hypervisor = {"SVM", svm_open, svm_close, svm_run, svm_recording};
