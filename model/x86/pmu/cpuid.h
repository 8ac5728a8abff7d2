#pragma once

#include "model/x86/cpu/cpu.h"

/* QEMU's answer, with the PMU added. */
struct cpuid cpuid_query(const struct cpu *cpu, uint32_t leaf, uint32_t subleaf);
