/* What the ACPI and device-tree parsers share. */
#pragma once

#include "boot/tables/platform.h"

void platform_begin(struct platform *platform, const char *source);

/* Records "SOURCE: SUBJECT TEXT", once. `subject` may come from the table itself. */
void platform_add_problem(struct platform *platform, const char *subject, const char *text);

/* Keeps a name from a table, which may be NULL, as printable text. */
void platform_copy_name(char name[PLATFORM_NAME_SIZE], const char *text);

void platform_add_cpu(struct platform *platform, const struct platform_cpu *cpu);
void platform_add_redistributors(struct platform *platform, uint64_t base, uint64_t size);

/* Whether a GIC INTID is a PPI or an SPI, extended ranges included. */
bool gic_is_wired_interrupt(uint32_t intid);

/* Whether a RISC-V ISA string of at most `limit` bytes names a multi-letter extension. */
bool riscv_isa_has_extension(const char *isa, size_t limit, const char *extension);
