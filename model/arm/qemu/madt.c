#include "model/arm/qemu/madt.h"

#include <string.h>

#include "model/arm/cpu/decode.h"
#include "model/arm/pmu/firmware.h"
#include "model/core/machine.h"

#define VIRT_RAM_BASE 0x40000000
#define ACPI_LENGTH_OFFSET 4
#define ACPI_CHECKSUM_OFFSET 9
#define MADT_FIRST_ENTRY 44
#define MADT_MAX_LENGTH 0x4000
#define MADT_TYPE_GICC 0x0b
#define GICC_UID_OFFSET 8
#define GICC_PERFORMANCE_GSIV_OFFSET 20

static uint32_t field_at(const uint8_t *bytes)
{
    uint32_t value;

    memcpy(&value, bytes, sizeof(value));
    return value;
}

static bool clear_interrupts(uint8_t *madt, uint32_t length)
{
    bool changed = false;

    for (uint32_t at = MADT_FIRST_ENTRY;
         at + GICC_PERFORMANCE_GSIV_OFFSET + sizeof(uint32_t) <= length && madt[at + 1];
         at += madt[at + 1]) {
        uint8_t *gsiv = &madt[at + GICC_PERFORMANCE_GSIV_OFFSET];

        if (madt[at] != MADT_TYPE_GICC || field_at(gsiv) != VIRT_PMU_INTID ||
            !firmware_omits_interrupt(cpu_type_index(field_at(&madt[at + GICC_UID_OFFSET]))))
            continue;
        *gsiv = 0;
        madt[ACPI_CHECKSUM_OFFSET] += VIRT_PMU_INTID;
        changed = true;
    }
    return changed;
}

/* Firmware reads a table's signature when it installs it, which shows where the MADT is. */
static void on_word_loaded(unsigned vcpu, qemu_plugin_meminfo_t info, uint64_t address,
                           void *unused)
{
    uint8_t madt[MADT_MAX_LENGTH];

    (void)vcpu, (void)unused;
    if (qemu_plugin_mem_get_value(info).low_word != field_at((const uint8_t *)"APIC") ||
        address < VIRT_RAM_BASE || !machine_read_virtual(address, madt, MADT_FIRST_ENTRY))
        return;

    uint32_t length = field_at(&madt[ACPI_LENGTH_OFFSET]);

    if (length <= sizeof(madt) && machine_read_virtual(address, madt, length) &&
        clear_interrupts(madt, length))
        machine_write_virtual(address, madt, length);
}

void madt_instrument(struct qemu_plugin_insn *insn, uint32_t instruction)
{
    if ((firmware_omits_interrupt(0) || firmware_omits_interrupt(1)) &&
        bit_field(instruction, 31, 30) == 2 && decode_packed(instruction) == PACKED(LOAD))
        qemu_plugin_register_vcpu_mem_cb(insn, on_word_loaded, QEMU_PLUGIN_CB_NO_REGS,
                                         QEMU_PLUGIN_MEM_R, NULL);
}
