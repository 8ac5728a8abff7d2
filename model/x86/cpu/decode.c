#include "model/x86/cpu/decode.h"

#include <Zydis/Zydis.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "model/x86/cpu/signals.h"

#define BUCKET_COUNT 65536

static struct instruction *buckets[BUCKET_COUNT];
static pthread_mutex_t buckets_lock = PTHREAD_MUTEX_INITIALIZER;

static uint32_t branch_signals(const ZydisDecodedInstruction *decoded)
{
    bool relative = decoded->raw.imm[0].is_relative;

    if (decoded->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR)
        return SIG_FAR;
    switch (decoded->meta.category) {
    case ZYDIS_CATEGORY_COND_BR:
        return relative ? SIG_COND : 0;
    case ZYDIS_CATEGORY_UNCOND_BR:
        return relative ? SIG_REL_JUMP : SIG_IND_JUMP;
    case ZYDIS_CATEGORY_CALL:
        return relative ? SIG_REL_CALL : SIG_IND_CALL;
    case ZYDIS_CATEGORY_RET:
        return decoded->mnemonic == ZYDIS_MNEMONIC_RET ? SIG_RETURN : SIG_FAR;
    case ZYDIS_CATEGORY_SYSCALL:
    case ZYDIS_CATEGORY_SYSRET:
    case ZYDIS_CATEGORY_INTERRUPT:
        return SIG_FAR;
    default:
        return 0;
    }
}

static uint32_t memory_signals(const ZydisDecodedInstruction *decoded,
                               const ZydisDecodedOperand *operands)
{
    uint32_t signals = 0;

    for (unsigned i = 0; i < decoded->operand_count; i++) {
        if (operands[i].type != ZYDIS_OPERAND_TYPE_MEMORY ||
            operands[i].mem.type != ZYDIS_MEMOP_TYPE_MEM)
            continue;
        if (operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_READ)
            signals |= SIG_LOAD;
        if (operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
            signals |= SIG_STORE;
    }
    return signals;
}

static const struct {
    ZydisMnemonic mnemonic;
    uint32_t signals;
    enum operation operation;
} notable[] = {
    {ZYDIS_MNEMONIC_CPUID, SIG_HYPERVISOR_TRAP | SIG_CPUID | SIG_FENCE, OP_CPUID},
    {ZYDIS_MNEMONIC_RDMSR, SIG_HYPERVISOR_TRAP, OP_RDMSR},
    {ZYDIS_MNEMONIC_WRMSR, SIG_HYPERVISOR_TRAP | SIG_FENCE, OP_WRMSR},
    {ZYDIS_MNEMONIC_RDPMC, SIG_HYPERVISOR_TRAP, OP_RDPMC},
    {ZYDIS_MNEMONIC_IN, SIG_HYPERVISOR_TRAP, OP_ORDINARY},
    {ZYDIS_MNEMONIC_OUT, SIG_HYPERVISOR_TRAP, OP_ORDINARY},
    {ZYDIS_MNEMONIC_VMRUN, SIG_MODE_CHANGE, OP_VMRUN},
    {ZYDIS_MNEMONIC_HLT, 0, OP_HLT},
    {ZYDIS_MNEMONIC_INT, 0, OP_SOFTWARE_INTERRUPT},
    {ZYDIS_MNEMONIC_INT1, 0, OP_SOFTWARE_INTERRUPT},
    {ZYDIS_MNEMONIC_INT3, 0, OP_SOFTWARE_INTERRUPT},
    {ZYDIS_MNEMONIC_MUL, SIG_MULTIPLY, OP_ORDINARY},
    {ZYDIS_MNEMONIC_IMUL, SIG_MULTIPLY, OP_ORDINARY},
    {ZYDIS_MNEMONIC_MULX, SIG_MULTIPLY, OP_ORDINARY},
    {ZYDIS_MNEMONIC_DIV, SIG_DIVIDE, OP_ORDINARY},
    {ZYDIS_MNEMONIC_IDIV, SIG_DIVIDE, OP_ORDINARY},
    {ZYDIS_MNEMONIC_LFENCE, SIG_FENCE, OP_ORDINARY},
    {ZYDIS_MNEMONIC_MFENCE, SIG_FENCE, OP_ORDINARY},
    {ZYDIS_MNEMONIC_NOP, SIG_NOP, OP_ORDINARY},
    {ZYDIS_MNEMONIC_CLFLUSH, SIG_CACHE_FLUSH, OP_ORDINARY},
    {ZYDIS_MNEMONIC_CLFLUSHOPT, SIG_CACHE_FLUSH, OP_ORDINARY},
    {ZYDIS_MNEMONIC_WBINVD, SIG_CACHE_FLUSH, OP_ORDINARY},
};

/* QEMU does not tell the mode, but it does tell the length, which settles nearly every case. */
static bool decode_in_any_mode(const struct instruction *instruction,
                               ZydisDecodedInstruction *decoded, ZydisDecodedOperand *operands)
{
    static const struct {
        ZydisMachineMode mode;
        ZydisStackWidth stack;
    } modes[] = {
        {ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64},
        {ZYDIS_MACHINE_MODE_LEGACY_32, ZYDIS_STACK_WIDTH_32},
        {ZYDIS_MACHINE_MODE_LEGACY_16, ZYDIS_STACK_WIDTH_16},
    };

    for (size_t i = 0; i < ZYAN_ARRAY_LENGTH(modes); i++) {
        ZydisDecoder decoder;

        ZydisDecoderInit(&decoder, modes[i].mode, modes[i].stack);
        if (ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, instruction->bytes, instruction->length,
                                                decoded, operands)) &&
            decoded->length == instruction->length)
            return true;
    }
    return false;
}

static void classify(struct instruction *instruction)
{
    ZydisDecodedInstruction decoded;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    uint32_t signals = SIG_EVERY_INSTRUCTION;

    instruction->signals = signals;
    if (!decode_in_any_mode(instruction, &decoded, operands))
        return;
    for (size_t i = 0; i < ZYAN_ARRAY_LENGTH(notable); i++) {
        if (notable[i].mnemonic == decoded.mnemonic) {
            signals |= notable[i].signals;
            instruction->operation = notable[i].operation;
        }
    }
    if (decoded.mnemonic == ZYDIS_MNEMONIC_MOV && operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER &&
        operands[0].reg.value == ZYDIS_REGISTER_CR8) {
        instruction->operation = OP_WRITE_CR8;
        instruction->general_register = (uint8_t)ZydisRegisterGetId(operands[1].reg.value);
    }
    if (decoded.mnemonic == ZYDIS_MNEMONIC_MOV && operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER &&
        operands[1].type == ZYDIS_OPERAND_TYPE_MEMORY &&
        ZydisRegisterGetClass(operands[0].reg.value) == ZYDIS_REGCLASS_GPR32) {
        instruction->loads_register = true;
        instruction->general_register = (uint8_t)ZydisRegisterGetId(operands[0].reg.value);
    }
    signals |= branch_signals(&decoded);
    if (signals & SIG_FAR)
        signals |= SIG_MODE_CHANGE;
    if (!(signals & (SIG_NOP | SIG_CACHE_FLUSH)))
        signals |= memory_signals(&decoded, operands);
    if (decoded.attributes & ZYDIS_ATTRIB_HAS_LOCK)
        signals |= SIG_LOCKED;
    if (decoded.raw.imm[0].is_relative)
        instruction->displacement = (int32_t)decoded.raw.imm[0].value.s;
    instruction->opcode = decoded.opcode;
    instruction->signals = signals;
}

static struct instruction *find_or_add(const struct instruction *key)
{
    uint32_t hash = key->offset;

    for (unsigned i = 0; i < key->length; i++)
        hash = hash * 4099 + key->bytes[i];

    struct instruction **link = &buckets[hash % BUCKET_COUNT];

    for (; *link; link = &(*link)->next_in_bucket) {
        if ((*link)->offset == key->offset && (*link)->length == key->length &&
            memcmp((*link)->bytes, key->bytes, key->length) == 0)
            return *link;
    }
    *link = malloc(sizeof(**link));
    if (!*link)
        abort();
    **link = *key;
    classify(*link);
    return *link;
}

const struct instruction *decode(const struct qemu_plugin_insn *insn)
{
    struct instruction key = {.offset = qemu_plugin_insn_vaddr(insn) & PAGE_OFFSET_MASK};

    key.length = (uint8_t)qemu_plugin_insn_data(insn, key.bytes, sizeof(key.bytes));
    pthread_mutex_lock(&buckets_lock);

    const struct instruction *instruction = find_or_add(&key);

    pthread_mutex_unlock(&buckets_lock);
    return instruction;
}

bool decode_is_register_access(const struct qemu_plugin_insn *insn)
{
    uint8_t bytes[4];
    size_t size = qemu_plugin_insn_size(insn);

    if (size < 2 || size > sizeof(bytes))
        return false;
    qemu_plugin_insn_data(insn, bytes, size);
    if (size == 3)
        return memcmp(bytes, "\x0f\x01\xd8", size) == 0; /* VMRUN */
    if (size == 4)
        return (bytes[0] & 0xf4) == 0x44 && bytes[1] == 0x0f && bytes[2] == 0x22; /* MOV to CR8 */
    return bytes[0] == 0x0f &&
           (bytes[1] == 0xa2 || bytes[1] == 0x30 || bytes[1] == 0x32 || bytes[1] == 0x33);
}

bool decode_jcc_is_taken(uint8_t opcode, uint64_t rflags)
{
    bool carry = rflags & ZYDIS_CPUFLAG_CF, zero = rflags & ZYDIS_CPUFLAG_ZF;
    bool sign = rflags & ZYDIS_CPUFLAG_SF, overflow = rflags & ZYDIS_CPUFLAG_OF;
    bool parity = rflags & ZYDIS_CPUFLAG_PF, less = sign != overflow;
    const bool conditions[] = {overflow, carry,  zero, carry || zero,
                               sign,     parity, less, less || zero};

    return conditions[opcode >> 1 & 7] != (opcode & 1);
}
