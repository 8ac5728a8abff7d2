/*
 * One set of tables serves EL2 and EL1. Everything is open to EL0, which also gives AP[1] the
 * value that EL2's regime requires. What EL0 can write, no level may execute.
 */
#include "arch/paging.h"

#include "arch/aarch64/state.h"

#define DESCRIPTOR_VALID BIT(0)
#define DESCRIPTOR_TABLE_OR_PAGE BIT(1)
#define DESCRIPTOR_ATTRIBUTE(index) ((uint64_t)(index) << 2)
#define DESCRIPTOR_AP_EL0 BIT(6)
#define DESCRIPTOR_AP_READ_ONLY BIT(7)
#define DESCRIPTOR_INNER_SHAREABLE (UINT64_C(3) << 8)
#define DESCRIPTOR_AF BIT(10)
#define DESCRIPTOR_XN BIT(54)
#define DESCRIPTOR_ADDRESS UINT64_C(0x0000fffffffff000)

/* Write-back, Device-nGnRnE (Apple's buses take no posted write) and non-cacheable. */
#define MAIR_VALUE UINT64_C(0x4400ff)
enum {
    ATTRIBUTE_MEMORY,
    ATTRIBUTE_DEVICE,
    ATTRIBUTE_UNCACHED
};

#define TCR_48_BITS_CACHED_WALKS UINT64_C(0x3510)
#define TCR_EL1_NO_TTBR1 (UINT64_C(16) << 16 | BIT(23) | UINT64_C(2) << 30)
#define TCR_EL2_RES1 (BIT(31) | BIT(23))
#define PARANGE_48_BITS 5

#define SCTLR_MMU_AND_CACHES (BIT(0) | BIT(2) | BIT(12))
/* The bits that are RES1 in Armv8.0, SPAN among them, and WFI and WFE untrapped. */
#define SCTLR_EL1_BASE UINT64_C(0x30d50800)
#define SCTLR_EL2_BASE UINT64_C(0x30c50830)

/* TTBR0 has all of them. */
uint32_t paging_address_bits(void)
{
    return 48;
}

uint32_t paging_top_leaf_level(void)
{
    return 2;
}

uint64_t paging_leaf_entry(uint64_t address, uint32_t level, enum mapping mapping)
{
    static const uint64_t attributes[] = {
        [MAP_MEMORY] = DESCRIPTOR_ATTRIBUTE(ATTRIBUTE_MEMORY) | DESCRIPTOR_XN,
        [MAP_CODE] = DESCRIPTOR_ATTRIBUTE(ATTRIBUTE_MEMORY) | DESCRIPTOR_AP_READ_ONLY,
        [MAP_DEVICE] = DESCRIPTOR_ATTRIBUTE(ATTRIBUTE_DEVICE) | DESCRIPTOR_XN,
        [MAP_FRAMEBUFFER] = DESCRIPTOR_ATTRIBUTE(ATTRIBUTE_UNCACHED) | DESCRIPTOR_XN,
    };

    return address | attributes[mapping] | DESCRIPTOR_VALID | DESCRIPTOR_AP_EL0 | DESCRIPTOR_AF |
           DESCRIPTOR_INNER_SHAREABLE | (level ? 0 : DESCRIPTOR_TABLE_OR_PAGE);
}

uint64_t paging_table_entry(const uint64_t *table)
{
    return (uintptr_t)table | DESCRIPTOR_VALID | DESCRIPTOR_TABLE_OR_PAGE;
}

uint64_t *paging_entry_table(uint64_t entry)
{
    return entry & DESCRIPTOR_TABLE_OR_PAGE ? (uint64_t *)(entry & DESCRIPTOR_ADDRESS) : NULL;
}

uint64_t paging_split_entry(uint64_t leaf, uint32_t level, uint32_t index)
{
    return (leaf | (level == 1 ? DESCRIPTOR_TABLE_OR_PAGE : 0)) + index * paging_span(level - 1);
}

struct translation paging_translation(bool two_privilege_levels)
{
    uint64_t range = MIN(field(sysreg_read(ID_AA64MMFR0_EL1), 3, 0), PARANGE_48_BITS);

    return (struct translation){
        .mair = MAIR_VALUE,
        .tcr = TCR_48_BITS_CACHED_WALKS |
               (two_privilege_levels ? TCR_EL1_NO_TTBR1 | range << 32 : TCR_EL2_RES1 | range << 16),
        .ttbr0 = (uintptr_t)paging_root,
        .sctlr = SCTLR_MMU_AND_CACHES | (two_privilege_levels ? SCTLR_EL1_BASE : SCTLR_EL2_BASE),
    };
}
