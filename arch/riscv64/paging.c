/* S-mode's identity map. Whether a range is cached is the platform's business, not the table's. */
#include "arch/paging.h"

#include "arch/riscv64/state.h"

#define PTE_V BIT(0)
#define PTE_R BIT(1)
#define PTE_W BIT(2)
#define PTE_X BIT(3)
#define PTE_A BIT(6)
#define PTE_D BIT(7)
#define PTE_PPN(address) ((address) / PAGE_SIZE << 10)

#define SATP_SV39 (UINT64_C(8) << 60)
#define SATP_SV48 (UINT64_C(9) << 60)
#define LOWER_HALF_ENTRIES 256

/* Addresses with bit 47 set are sign-extended. */
uint32_t paging_address_bits(void)
{
    return 47;
}

uint32_t paging_top_leaf_level(void)
{
    return 2;
}

uint64_t paging_leaf_entry(uint64_t address, uint32_t level, enum mapping mapping)
{
    (void)level;
    return PTE_PPN(address) | PTE_V | PTE_R | PTE_A | (mapping == MAP_CODE ? PTE_X : PTE_W | PTE_D);
}

uint64_t paging_table_entry(const uint64_t *table)
{
    return PTE_PPN((uintptr_t)table) | PTE_V;
}

uint64_t *paging_entry_table(uint64_t entry)
{
    return (entry & (PTE_V | PTE_R)) == PTE_V ? (uint64_t *)((entry >> 10) * PAGE_SIZE) : NULL;
}

uint64_t paging_split_entry(uint64_t leaf, uint32_t level, uint32_t index)
{
    return leaf + PTE_PPN(index * paging_span(level - 1));
}

/* Sv39, which every hart with an MMU has, unless something lies beyond its reach. */
uint64_t paging_satp(void)
{
    const uint64_t *first = paging_entry_table(paging_root[0]);
    bool fits = first;

    /* T-Head's cores can take cacheability from PTE bits that the architecture reserves. */
    if (sbi_base(SBI_GET_MVENDORID) == MVENDORID_THEAD)
        return 0;
    for (uint32_t index = 0; fits && index < LOWER_HALF_ENTRIES; index++)
        fits = !paging_root[1 + index] && !first[LOWER_HALF_ENTRIES + index];
    return fits ? SATP_SV39 | (uintptr_t)first / PAGE_SIZE
                : SATP_SV48 | (uintptr_t)paging_root / PAGE_SIZE;
}
