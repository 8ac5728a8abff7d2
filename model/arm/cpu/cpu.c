#include "model/arm/cpu/cpu.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model/core/config.h"
#include "model/core/machine.h"

#define MDSCR_EL1_SS BIT64(0)
#define MDSCR_EL1_KDE BIT64(13)
#define OSLSR_EL1_OSLK BIT64(1)

const struct block no_block = {.packed_before = {0}};
struct arm_cpu *arm_cpus;
unsigned arm_cpu_count;

/* QEMU's CPUs are all alike, so their registers have the same handles. */
static struct qemu_plugin_register *handles[REG_COUNT];

static void find_registers(void)
{
    static const char *const names[REG_COUNT] = {
        [REG_PC] = "pc",
        [REG_PSTATE] = "cpsr",
        [REG_HCR_EL2] = "HCR_EL2",
        [REG_MDCR_EL2] = "MDCR_EL2",
        [REG_MDSCR_EL1] = "MDSCR_EL1",
        [REG_OSLSR_EL1] = "OSLSR_EL1",
        [REG_ESR_EL1] = "ESR_EL1",
        [REG_ESR_EL2] = "ESR_EL2",
        [REG_SPSR_EL1] = "SPSR_EL1",
        [REG_SPSR_EL2] = "SPSR_EL2",
        [REG_ID_AA64DFR0_EL1] = "ID_AA64DFR0_EL1",
        [REG_ID_AA64DFR1_EL1] = "ID_AA64DFR1_EL1",
        [REG_ID_AA64MMFR0_EL1] = "ID_AA64MMFR0_EL1",
    };

    for (unsigned i = 0; i < REG_COUNT; i++) {
        char general[8];

        snprintf(general, sizeof(general), "x%u", i);
        handles[i] = machine_find_register(names[i] ? names[i] : general);
        if (!handles[i] && !(names[i] && strstr(names[i], "_EL2"))) {
            model_refuse("QEMU's CPU does not show register %s to a plugin",
                         names[i] ? names[i] : general);
            _Exit(EXIT_FAILURE);
        }
    }
}

void cpu_find_registers(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, find_registers);
}

bool cpu_has_el2(void)
{
    return handles[REG_HCR_EL2] != NULL;
}

uint64_t cpu_read(enum cpu_register name)
{
    return handles[name] ? machine_read_register(handles[name]) : 0;
}

void cpu_write(enum cpu_register name, uint64_t value)
{
    machine_write_register(handles[name], value);
}

/* The first cluster, rounded up to half of the CPUs, is of the first type. */
unsigned cpu_type_index(unsigned index)
{
    return arm_features.type_count > 1 && index >= (arm_cpu_count + 1) / 2;
}

unsigned cpu_current_el(void)
{
    return (unsigned)bit_field(cpu_read(REG_PSTATE), 3, 2);
}

void cpu_set_el(struct arm_cpu *cpu, unsigned el)
{
    cpu->el = el;
    cpu->in_host = el == 2 || (el == 0 && (cpu_read(REG_HCR_EL2) & HCR_EL2_TGE));
    cpu->attention &= ~(unsigned)ATTEND_LEVEL;
}

bool cpu_redirects_el1_names(const struct arm_cpu *cpu)
{
    return cpu->el == 2 && (cpu_read(REG_HCR_EL2) & HCR_EL2_E2H);
}

bool cpu_is_stepping(void)
{
    uint64_t mdscr = cpu_read(REG_MDSCR_EL1);

    if (!(mdscr & MDSCR_EL1_SS) || (cpu_read(REG_OSLSR_EL1) & OSLSR_EL1_OSLK))
        return false;

    bool to_el2 = (cpu_read(REG_MDCR_EL2) & MDCR_EL2_TDE) || (cpu_read(REG_HCR_EL2) & HCR_EL2_TGE);
    unsigned debug_el = to_el2 ? 2 : 1;
    unsigned el = cpu_current_el();

    if (el != debug_el)
        return el < debug_el;
    return (mdscr & MDSCR_EL1_KDE) && !(cpu_read(REG_PSTATE) & PSTATE_D);
}

void cpu_jump(struct arm_cpu *cpu, uint64_t pc)
{
    cpu->block = &no_block;
    cpu->cursor = 0;
    cpu->interrupt.needs_exit = false;
    qemu_plugin_set_pc(pc);
}
