/* The parts of a device tree that have a file of their own. */
#pragma once

#include "boot/tables/fdt_tree.h"
#include "boot/tables/platform_builder.h"

void fdt_parse_console(struct platform *platform, const struct fdt *fdt);

/* Needs the platform's CPUs, and the GIC that their PMUs are wired to. */
void fdt_parse_pmu_interrupts(struct platform *platform, const struct fdt *fdt, fdt_node gic);

/* The usable CPU after `previous` (FDT_NONE for the first), in the order of platform.cpus[]. */
fdt_node fdt_next_cpu(const struct fdt *fdt, fdt_node previous);
