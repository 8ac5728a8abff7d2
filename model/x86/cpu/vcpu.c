#include "model/x86/cpu/vcpu.h"

#include "model/core/bits.h"

#define VECTOR_GP 13
#define VMEXIT_VMRUN 0x80
#define MMU_DATA_LOAD 0
#define GDB_RIP 16
#define GENERAL_REGISTERS_WITH_APX 32
#define CR0_PE BIT64(0)
#define APIC_BASE_EXTD BIT64(10)
#define APIC_BASE_ADDRESS BITS64(51, 12)
#define APIC_ID 0x20
#define MSI_ADDRESS 0xfee00000U
#define LVT_MODE_AND_VECTOR 0x7ffU

/* The first fields of QEMU's TypeImpl and ObjectClass. */
struct qemu_type {
    const char *name;
    size_t class_size;
    size_t instance_size;
};

struct qemu_class {
    const struct qemu_type *type;
};

FROM_QEMU const struct qemu_class *object_class_by_name(const char *name);
FROM_QEMU void *qemu_get_cpu(int index);
FROM_QEMU int gdb_write_register(void *state, void *value, int number);
FROM_QEMU bool cpu_restore_state(void *state, uintptr_t call_site);
FROM_QEMU _Noreturn void raise_exception_err_ra(void *env, int vector, int code, uintptr_t site);
FROM_QEMU _Noreturn void helper_single_step(void *env);
FROM_QEMU _Noreturn void cpu_loop_exit_noexc(void *state);
FROM_QEMU void helper_rdmsr(void *env);
FROM_QEMU void helper_write_crN(void *env, int number, uint64_t value);
FROM_QEMU void bql_lock_impl(const char *file, int line);
FROM_QEMU void bql_unlock(void);
FROM_QEMU bool cpu_svm_has_intercept(void *env, uint32_t code);
FROM_QEMU int x86_mmu_index_pl(void *env, unsigned cpl);
FROM_QEMU void *tlb_vaddr_to_host(void *env, uint64_t address, int access, int mmu_index);
FROM_QEMU uint64_t cpu_get_tsc(void *env);
FROM_QEMU uint64_t helper_read_eflags(void *env);
FROM_QEMU void cpu_x86_cpuid(void *env, uint32_t leaf, uint32_t subleaf, uint32_t *eax,
                             uint32_t *ebx, uint32_t *ecx, uint32_t *edx);
FROM_QEMU void cpu_svm_check_intercept_param(void *env, uint32_t code, uint64_t info,
                                             uintptr_t call_site);
FROM_QEMU void *cpu_get_current_apic(void);
FROM_QEMU uint64_t cpu_get_apic_base(void *apic);
FROM_QEMU int cpu_set_apic_base(void *apic, uint64_t value);
FROM_QEMU int apic_msr_read(void *apic, int index, uint64_t *value);
FROM_QEMU int apic_msr_write(void *apic, int index, uint64_t value);

const char *vcpu_missing_symbol(void)
{
#define NEED(symbol)                                                                               \
    if (!(symbol))                                                                                 \
    return #symbol
    NEED(object_class_by_name);
    NEED(qemu_get_cpu);
    NEED(gdb_write_register);
    NEED(cpu_restore_state);
    NEED(raise_exception_err_ra);
    NEED(helper_single_step);
    NEED(cpu_loop_exit_noexc);
    NEED(helper_rdmsr);
    NEED(helper_write_crN);
    NEED(bql_lock_impl);
    NEED(bql_unlock);
    NEED(cpu_svm_has_intercept);
    NEED(x86_mmu_index_pl);
    NEED(tlb_vaddr_to_host);
    NEED(cpu_get_tsc);
    NEED(helper_read_eflags);
    NEED(cpu_x86_cpuid);
    NEED(cpu_svm_check_intercept_param);
    NEED(cpu_get_current_apic);
    NEED(cpu_get_apic_base);
    NEED(cpu_set_apic_base);
    NEED(apic_msr_read);
    NEED(apic_msr_write);
    return NULL;
}

/*
 * Names say nothing of layouts, so each guess is tried on a CPU that has not run yet. Everything
 * that is changed is put back.
 */
const char *vcpu_wrong_guess(const struct vcpu *vcpu)
{
    uint64_t mark = 0x1234, rax = 0, rip = 0;
    bool found;

    for (unsigned i = 0; i < VCPU_REGISTER_COUNT; i++) {
        if (!vcpu->registers[i])
            return "the names of its registers";
    }
    /* The general registers come first in QEMU's state, and RIP next. */
    rax = vcpu_read(vcpu, RAX);
    machine_write_register(vcpu->registers[RAX], mark);
    found = *(const uint64_t *)vcpu->env == mark;
    vcpu_write(vcpu, RAX, rax);
    if (!found)
        return "where a CPU keeps its state";

    rip = vcpu_read(vcpu, RIP);
    gdb_write_register(vcpu->state, &mark, GDB_RIP);
    found = vcpu_read(vcpu, RIP) == mark;
    gdb_write_register(vcpu->state, &rip, GDB_RIP);
    if (!found)
        return "where it keeps RIP, or the debugger's number for it";
    if (vcpu_rflags(vcpu) > UINT32_MAX || vcpu_is_in_guest(vcpu))
        return "how it reports flags and intercepts";
    if (!vcpu_cpuid(vcpu, 0, 0).ebx || vcpu_cpuid(vcpu, 0, 0).eax > UINT8_MAX)
        return "how it answers CPUID";
    if (!vcpu->apic || (cpu_get_apic_base(vcpu->apic) & APIC_BASE_ADDRESS) != MSI_ADDRESS)
        return "how its APIC is reached";
    return NULL;
}

void vcpu_attach(struct vcpu *vcpu, unsigned index)
{
    static const char *const names[VCPU_REGISTER_COUNT] = {
        "rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi", "r8",  "r9",   "r10",
        "r11", "r12", "r13", "r14", "r15", "rip", "cs",  "cr0", "cr4", "efer",
    };

    vcpu->state = qemu_get_cpu((int)index);
    /* QEMU places the architecture's state directly after the generic part. */
    vcpu->env = (char *)vcpu->state + object_class_by_name("cpu")->type->instance_size;
    vcpu->apic = cpu_get_current_apic();
    for (unsigned i = 0; i < VCPU_REGISTER_COUNT; i++)
        vcpu->registers[i] = machine_find_register(names[i]);
    vcpu->rip = (const uint64_t *)vcpu->env + GENERAL_REGISTERS_WITH_APX;
}

uint64_t vcpu_read(const struct vcpu *vcpu, enum vcpu_register name)
{
    /* The plugin interface takes a hundred times as long. */
    if (name <= R15)
        return ((const uint64_t *)vcpu->env)[name];
    return name == RIP ? *vcpu->rip : machine_read_register(vcpu->registers[name]);
}

void vcpu_write(const struct vcpu *vcpu, enum vcpu_register name, uint64_t value)
{
    if (name <= R15)
        ((uint64_t *)vcpu->env)[name] = value;
    else
        machine_write_register(vcpu->registers[name], value);
}

uint64_t vcpu_rflags(const struct vcpu *vcpu)
{
    return helper_read_eflags(vcpu->env);
}

uint64_t vcpu_tsc(const struct vcpu *vcpu)
{
    return cpu_get_tsc(vcpu->env);
}

unsigned vcpu_cpl(const struct vcpu *vcpu)
{
    unsigned rpl = vcpu_read(vcpu, CS) & 3;

    return rpl && (vcpu_read(vcpu, CR0) & CR0_PE) ? rpl : 0;
}

struct cpuid vcpu_cpuid(const struct vcpu *vcpu, uint32_t leaf, uint32_t subleaf)
{
    struct cpuid out;

    cpu_x86_cpuid(vcpu->env, leaf, subleaf, &out.eax, &out.ebx, &out.ecx, &out.edx);
    return out;
}

void vcpu_run_rdmsr(const struct vcpu *vcpu)
{
    helper_rdmsr(vcpu->env);
}

bool vcpu_is_current(const struct vcpu *vcpu)
{
    return vcpu->apic == cpu_get_current_apic();
}

/* Every guest has VMRUN intercepted. */
bool vcpu_is_in_guest(const struct vcpu *vcpu)
{
    return cpu_svm_has_intercept(vcpu->env, VMEXIT_VMRUN);
}

uint64_t vcpu_load(const struct vcpu *vcpu, uint64_t address)
{
    const uint64_t *word =
        tlb_vaddr_to_host(vcpu->env, address, MMU_DATA_LOAD, x86_mmu_index_pl(vcpu->env, 0));

    return word ? *word : 0;
}

void vcpu_write_virtual_tpr(const struct vcpu *vcpu, uint64_t value)
{
    bql_lock_impl(__FILE__, __LINE__);
    helper_write_crN(vcpu->env, 8, value);
    bql_unlock();
}

void vcpu_check_intercept(const struct vcpu *vcpu, uint32_t exit_code, uint64_t exit_info)
{
    cpu_svm_check_intercept_param(vcpu->env, exit_code, exit_info, vcpu->call_site);
}

void vcpu_raise_gp(const struct vcpu *vcpu)
{
    raise_exception_err_ra(vcpu->env, VECTOR_GP, 0, vcpu->call_site);
}

void vcpu_drop_exception(const struct vcpu *vcpu)
{
    cpu_loop_exit_noexc(vcpu->state);
}

void vcpu_restart_instruction(const struct vcpu *vcpu)
{
    cpu_restore_state(vcpu->state, vcpu->call_site);
    qemu_plugin_set_pc(vcpu_read(vcpu, RIP));
}

void vcpu_skip_instruction(const struct vcpu *vcpu, unsigned length)
{
    cpu_restore_state(vcpu->state, vcpu->call_site);

    uint64_t next = vcpu_read(vcpu, RIP) + length;

    if (vcpu_rflags(vcpu) & RFLAGS_TF) {
        /* The plugin interface changes RIP only by leaving the block, without the trap. */
        gdb_write_register(vcpu->state, &next, GDB_RIP);
        helper_single_step(vcpu->env);
    }
    qemu_plugin_set_pc(next);
}

static bool is_x2apic(const struct vcpu *vcpu)
{
    return cpu_get_apic_base(vcpu->apic) & APIC_BASE_EXTD;
}

static uint64_t xapic_address(const struct vcpu *vcpu, unsigned offset)
{
    return (cpu_get_apic_base(vcpu->apic) & APIC_BASE_ADDRESS) + offset;
}

uint32_t vcpu_apic_read(const struct vcpu *vcpu, unsigned offset)
{
    uint64_t value = 0;

    if (is_x2apic(vcpu))
        apic_msr_read(vcpu->apic, (int)offset >> 4, &value);
    else
        machine_read_physical(xapic_address(vcpu, offset), &value, sizeof(uint32_t));
    return (uint32_t)value;
}

void vcpu_apic_write(const struct vcpu *vcpu, unsigned offset, uint32_t value)
{
    if (is_x2apic(vcpu))
        apic_msr_write(vcpu->apic, (int)offset >> 4, value);
    else
        machine_write_physical(xapic_address(vcpu, offset), &value, sizeof(value));
}

/* A message-signalled interrupt works in both modes and leaves the ICR alone. */
void vcpu_apic_send_to(uint32_t id, uint32_t lvt)
{
    uint32_t message = lvt & LVT_MODE_AND_VECTOR;

    machine_write_physical(MSI_ADDRESS | id << 12, &message, sizeof(message));
}

void vcpu_apic_send(const struct vcpu *vcpu, uint32_t lvt)
{
    vcpu_apic_send_to(vcpu_apic_read(vcpu, APIC_ID) >> (is_x2apic(vcpu) ? 0 : 24), lvt);
}

void vcpu_apic_enable_x2apic(const struct vcpu *vcpu)
{
    cpu_set_apic_base(vcpu->apic, cpu_get_apic_base(vcpu->apic) | APIC_BASE_EXTD);
}
