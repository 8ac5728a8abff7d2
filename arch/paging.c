#include "arch/paging.h"

#define ENTRIES 512

uint64_t *paging_root;

static uint64_t *table_below(uint64_t *entry, uint32_t level)
{
    uint64_t *table = paging_entry_table(*entry);

    if (table)
        return table;
    table = pool_take(&machine.pool, PAGE_SIZE, PAGE_SIZE);
    if (!table)
        return NULL;
    for (uint32_t index = 0; *entry && index < ENTRIES; index++)
        table[index] = paging_split_entry(*entry, level, index);
    *entry = paging_table_entry(table);
    return table;
}

bool paging_map(uint64_t base, uint64_t size, enum mapping mapping)
{
    uint64_t limit = BIT(paging_address_bits());
    uint64_t end = align_up(base + size, PAGE_SIZE);
    uint32_t top_leaf = paging_top_leaf_level();

    if (!paging_root)
        paging_root = pool_take(&machine.pool, PAGE_SIZE, PAGE_SIZE);
    if (base >= limit || size > limit - base)
        return false;
    for (uint64_t at = base & ~(PAGE_SIZE - 1); at < end;) {
        uint64_t *table = paging_root;

        for (uint32_t level = PAGING_LEVELS - 1;; level--) {
            uint64_t span = paging_span(level);
            uint64_t *entry;

            if (!table)
                return false;
            entry = &table[at / span % ENTRIES];
            if (level <= top_leaf && at % span == 0 && end - at >= span) {
                *entry = paging_leaf_entry(at, level, mapping);
                at += span;
                break;
            }
            table = table_below(entry, level);
        }
    }
    return true;
}
