/* The identity map, shared by all CPUs: four levels of 4 KiB tables on every instruction set. */
#pragma once

#include "arch/cpu.h"

#define PAGING_LEVELS 4

/* NULL until something is mapped. */
extern uint64_t *paging_root;

/* How far an identity map reaches. */
uint32_t paging_address_bits(void);

/* Each instruction set's entry format. Level 0 maps 4 KiB, level 1 2 MiB and level 2 1 GiB. */
uint32_t paging_top_leaf_level(void);
uint64_t paging_leaf_entry(uint64_t address, uint32_t level, enum mapping mapping);
uint64_t paging_table_entry(const uint64_t *table);

/* The table that an entry above level 0 points to, or NULL for a leaf or an empty one. */
uint64_t *paging_entry_table(uint64_t entry);

/* The index-th part of a leaf at `level`, as a leaf of the level below. */
uint64_t paging_split_entry(uint64_t leaf, uint32_t level, uint32_t index);

static inline uint64_t paging_span(uint32_t level)
{
    return PAGE_SIZE << (9 * level);
}
