#include "boot/info/image.h"

/* Elf64_Rela. A static position-independent link leaves only RELATIVE ones, and empty ones. */
struct relocation {
    uint64_t offset, type, addend;
};

extern const struct relocation relocations_start[], relocations_end[];

void image_relocate(void)
{
    for (const struct relocation *at = relocations_start; at < relocations_end; at++) {
        if (at->type)
            *(uint64_t *)(image_base + at->offset) = (uintptr_t)image_base + at->addend;
    }
    __asm__ volatile("" ::: "memory");
}
