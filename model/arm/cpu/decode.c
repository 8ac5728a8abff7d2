#include "model/arm/cpu/decode.h"

#include "model/arm/cpu/cpu.h"

static bool matches(uint32_t instruction, uint32_t mask, uint32_t pattern)
{
    return (instruction & mask) == pattern;
}

static bool is_b_cond(uint32_t instruction)
{
    return matches(instruction, 0xff000000, 0x54000000);
}

static bool is_cbz_or_tbz(uint32_t instruction)
{
    return matches(instruction, 0x7c000000, 0x34000000);
}

enum occurrence decode_branch(uint32_t instruction)
{
    static const enum occurrence by_opc[8] = {OCC_INDIRECT, OCC_INDIRECT_CALL,
                                              OCC_RETURN, [4] = OCC_ERET};
    bool is_cb_cc = matches(instruction, 0x7e000000, 0x74000000);

    if (matches(instruction, 0x7c000000, 0x14000000))
        return instruction & BIT64(31) ? OCC_DIRECT_CALL : OCC_DIRECT;
    if (is_b_cond(instruction) || is_cbz_or_tbz(instruction) || is_cb_cc)
        return OCC_CONDITIONAL_TAKEN;
    if (matches(instruction, 0xfe000000, 0xd6000000))
        return by_opc[bit_field(instruction, 23, 21)];
    return OCC_NO_BRANCH;
}

static uint64_t by_l_bit(uint32_t instruction)
{
    return instruction & BIT64(22) ? PACKED(LOAD) : PACKED(STORE);
}

static uint64_t decode_exclusive_or_ordered(uint32_t instruction)
{
    bool o2 = instruction & BIT64(23);
    bool is_compare_and_swap = (instruction & BIT64(21)) && (o2 || !(instruction & BIT64(31)));

    if (is_compare_and_swap)
        return PACKED(LOAD) | PACKED(STORE);
    return o2 || (instruction & BIT64(22)) ? by_l_bit(instruction) : PACKED(STORE_EXCLUSIVE);
}

static uint64_t decode_single_register(uint32_t instruction)
{
    bool is_ldapr = matches(instruction, 0x3f20fc00, 0x3820c000);
    bool is_ldra = matches(instruction, 0x3f200400, 0x38200400);
    bool is_atomic = matches(instruction, 0x3f200c00, 0x38200000);
    bool is_prefetch = matches(instruction, 0xfec00000, 0xf8800000);

    if (is_ldapr || is_ldra)
        return PACKED(LOAD);
    if (is_atomic)
        return PACKED(LOAD) | PACKED(STORE);
    if (is_prefetch)
        return 0;
    return bit_field(instruction, 23, 22) ? PACKED(LOAD) : PACKED(STORE);
}

uint64_t decode_packed(uint32_t instruction)
{
    bool is_literal = matches(instruction, 0x3b000000, 0x18000000);
    bool is_pair = matches(instruction, 0x3a000000, 0x28000000);
    bool is_simd = instruction & BIT64(26);

    if (matches(instruction, 0xfffff0ff, 0xd50330df))
        return PACKED(ISB);
    if (!matches(instruction, 0x0a000000, 0x08000000))
        return 0;
    if (matches(instruction, 0x3f000000, 0x08000000))
        return decode_exclusive_or_ordered(instruction);
    if (is_literal)
        return matches(instruction, 0xff000000, 0xd8000000) ? 0 : PACKED(LOAD);
    return is_pair || is_simd ? by_l_bit(instruction) : decode_single_register(instruction);
}

bool decode_is_wait(uint32_t instruction)
{
    return matches(instruction, 0xffffffdf, 0xd503205f);
}

bool decode_is_system_access(uint32_t instruction)
{
    return matches(instruction, 0xffc00000, 0xd5000000) && bit_field(instruction, 20, 19) != 0;
}

bool decode_hides_direction(uint32_t instruction)
{
    return (is_b_cond(instruction) || is_cbz_or_tbz(instruction)) &&
           bit_field(instruction, 14, 5) == 1;
}

static bool flags_satisfy(uint64_t condition)
{
    uint64_t pstate = cpu_read(REG_PSTATE);
    bool n = pstate & BIT64(31), z = pstate & BIT64(30);
    bool c = pstate & BIT64(29), v = pstate & BIT64(28);
    const bool results[] = {z, c, n, v, c && !z, n == v, n == v && !z};

    return condition >= 14 || results[condition >> 1] != (condition & 1);
}

bool decode_condition_holds(uint32_t instruction)
{
    if (is_b_cond(instruction))
        return flags_satisfy(instruction & 0xf);

    unsigned rt = instruction & 0x1f;
    uint64_t tested = low_bits(instruction & BIT64(31) ? 64 : 32);

    if (instruction & BIT64(25))
        tested = BIT64(bit_field(instruction, 31, 31) << 5 | bit_field(instruction, 23, 19));

    bool is_nonzero = rt != XZR && (cpu_read(REG_X0 + rt) & tested);

    return is_nonzero == (bool)(instruction & BIT64(24));
}
