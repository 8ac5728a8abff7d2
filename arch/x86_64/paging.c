/* Every page is open to ring 3, so that the same workloads run there. MTRRs set the caching. */
#include "arch/paging.h"

#include "arch/x86_64/registers.h"

#define PTE_PRESENT_WRITABLE_USER UINT64_C(7)
#define PTE_PWT BIT(3)
#define PTE_PCD BIT(4)
/* Preset, because PEBS cannot take the assist that would set them. */
#define PTE_ACCESSED BIT(5)
#define PTE_DIRTY BIT(6)
#define PTE_PS BIT(7)
#define PTE_ADDRESS UINT64_C(0x000ffffffffff000)
#define CPUID_80000001_EDX_PAGE1GB BIT(26)

/* Addresses with bit 47 set are sign-extended. */
uint32_t paging_address_bits(void)
{
    return 47;
}

uint32_t paging_top_leaf_level(void)
{
    return cpuid(0x80000001, 0).edx & CPUID_80000001_EDX_PAGE1GB ? 2 : 1;
}

uint64_t paging_leaf_entry(uint64_t address, uint32_t level, enum mapping mapping)
{
    return address | PTE_PRESENT_WRITABLE_USER | PTE_ACCESSED | PTE_DIRTY | (level ? PTE_PS : 0) |
           (mapping == MAP_DEVICE ? PTE_PCD | PTE_PWT : 0);
}

uint64_t paging_table_entry(const uint64_t *table)
{
    return (uintptr_t)table | PTE_PRESENT_WRITABLE_USER | PTE_ACCESSED;
}

uint64_t *paging_entry_table(uint64_t entry)
{
    return entry & PTE_PS ? NULL : (uint64_t *)(entry & PTE_ADDRESS);
}

uint64_t paging_split_entry(uint64_t leaf, uint32_t level, uint32_t index)
{
    return (leaf & ~(level == 1 ? PTE_PS : 0)) + index * paging_span(level - 1);
}
