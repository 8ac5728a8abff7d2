#include "model/arm/qemu/tables.h"

#include <libfdt.h>
#include <stdlib.h>
#include <string.h>

#include "model/arm/cpu/decode.h"
#include "model/arm/pmu/firmware.h"
#include "model/arm/spe/spe.h"
#include "model/core/config.h"
#include "model/core/machine.h"

#define VIRT_RAM_BASE 0x40000000
#define ACPI_LENGTH_OFFSET 4
#define ACPI_CHECKSUM_OFFSET 9
#define MADT_FIRST_ENTRY 44
#define MADT_MAX_LENGTH 0x4000
#define MADT_TYPE_GICC 0x0b
#define GICC_UID_OFFSET 8
#define GICC_PERFORMANCE_GSIV_OFFSET 20
#define GICC_SPE_INTERRUPT_OFFSET 78

/* With -kernel, RAM starts with a stub that has the tree's address here. Otherwise with the tree.
 */
#define STUB_TREE_ADDRESS_OFFSET 0x18
#define TREE_GROWTH 256
#define PPI_TYPE 1
#define FIRST_PPI 16
#define LEVEL_HIGH 4

static uint32_t field_at(const uint8_t *bytes)
{
    uint32_t value;

    memcpy(&value, bytes, sizeof(value));
    return value;
}

static void set_byte(uint8_t *madt, uint32_t at, uint8_t value)
{
    madt[ACPI_CHECKSUM_OFFSET] += (uint8_t)(madt[at] - value);
    madt[at] = value;
}

static bool amend_interrupts(uint8_t *madt, uint32_t length)
{
    bool changed = false;

    for (uint32_t at = MADT_FIRST_ENTRY;
         at + GICC_SPE_INTERRUPT_OFFSET + sizeof(uint16_t) <= length && madt[at + 1];
         at += madt[at + 1]) {
        if (madt[at] != MADT_TYPE_GICC ||
            field_at(&madt[at + GICC_PERFORMANCE_GSIV_OFFSET]) != VIRT_PMU_INTID)
            continue;
        if (firmware_omits_interrupt(cpu_type_index(field_at(&madt[at + GICC_UID_OFFSET]))))
            set_byte(madt, at + GICC_PERFORMANCE_GSIV_OFFSET, 0);
        if (arm_features.spe)
            set_byte(madt, at + GICC_SPE_INTERRUPT_OFFSET, SPE_INTID);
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
        amend_interrupts(madt, length))
        machine_write_virtual(address, madt, length);
}

void tables_instrument(struct qemu_plugin_insn *insn, uint32_t instruction)
{
    if ((arm_features.spe || firmware_omits_interrupt(0) || firmware_omits_interrupt(1)) &&
        bit_field(instruction, 31, 30) == 2 && decode_packed(instruction) == PACKED(LOAD))
        qemu_plugin_register_vcpu_mem_cb(insn, on_word_loaded, QEMU_PLUGIN_CB_NO_REGS,
                                         QEMU_PLUGIN_MEM_R, NULL);
}

static bool add_spe_node(void *tree, size_t room)
{
    const fdt32_t interrupt[] = {cpu_to_fdt32(PPI_TYPE), cpu_to_fdt32(SPE_INTID - FIRST_PPI),
                                 cpu_to_fdt32(LEVEL_HIGH)};
    int node = fdt_open_into(tree, tree, (int)room) ?: fdt_add_subnode(tree, 0, "spe");

    return node >= 0 &&
           !fdt_setprop_string(tree, node, "compatible",
                               "arm,statistical-profiling-extension-v1") &&
           !fdt_setprop(tree, node, "interrupts", interrupt, sizeof(interrupt));
}

/* QEMU leaves free memory after the tree. */
void tables_amend_device_tree(void)
{
    uint64_t address = VIRT_RAM_BASE;
    struct fdt_header header = {0};

    if (!arm_features.spe)
        return;
    machine_read_physical(address, &header, sizeof(header));
    if (fdt_magic(&header) != FDT_MAGIC) {
        machine_read_physical(address + STUB_TREE_ADDRESS_OFFSET, &address, sizeof(address));
        machine_read_physical(address, &header, sizeof(header));
    }
    if (fdt_magic(&header) != FDT_MAGIC)
        return;

    size_t used = fdt_off_dt_strings(&header) + fdt_size_dt_strings(&header) + TREE_GROWTH;
    size_t room = used > fdt_totalsize(&header) ? used : fdt_totalsize(&header);
    void *tree = malloc(room);

    if (tree && machine_read_physical(address, tree, room) && add_spe_node(tree, room))
        machine_write_physical(address, tree, room);
    free(tree);
}
