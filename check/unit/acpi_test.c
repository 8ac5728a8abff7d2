/* ACPI tables, built here byte by byte, to a platform description. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "boot/tables/platform.h"
#include "lib/random.h"

enum {
    RSDP = 0x10,
    XSDT = 0x100,
    RSDT = 0x200,
    TABLE_SPACING = 0x400,
    HEADER_SIZE = 36,
    MADT_ENTRIES = 44,
};

static uint8_t memory[6 * TABLE_SPACING];
static uint32_t table_count;
static struct platform_cpu cpus[4];
static struct platform platform;

static const void *view(void *context, uint64_t address, uint64_t size)
{
    (void)context;
    return address <= sizeof(memory) && size <= sizeof(memory) - address ? memory + address : NULL;
}

static void put(uint8_t *at, uint64_t value, size_t width)
{
    memcpy(at, &value, width);
}

static uint32_t length_of(const uint8_t *table)
{
    uint32_t length;

    memcpy(&length, table + 4, sizeof(length));
    return length;
}

static uint8_t *extend(uint8_t *table, uint32_t size)
{
    put(table + 4, length_of(table) + size, 4);
    return table + length_of(table) - size;
}

static int start_tables(void **state)
{
    (void)state;
    memset(memory, 0, sizeof(memory));
    table_count = 0;
    memcpy(memory + RSDP, "RSD PTR ", 8);
    memory[RSDP + 15] = 2;
    put(memory + RSDP + 16, RSDT, 4);
    put(memory + RSDP + 24, XSDT, 8);
    memcpy(memory + XSDT, "XSDT", 4);
    memcpy(memory + RSDT, "RSDT", 4);
    extend(memory + XSDT, HEADER_SIZE);
    extend(memory + RSDT, HEADER_SIZE);
    return 0;
}

static uint8_t *add_table(const char *signature, uint32_t size)
{
    uint32_t address = ++table_count * TABLE_SPACING;

    put(extend(memory + XSDT, 8), address, 8);
    put(extend(memory + RSDT, 4), address, 4);
    memcpy(memory + address, signature, 4);
    return extend(memory + address, size);
}

static uint8_t *add_entry(uint8_t *madt, uint8_t type, uint8_t size)
{
    uint8_t *entry = extend(madt, size);

    entry[0] = type;
    entry[1] = size;
    return entry;
}

static void add_apic(uint8_t *madt, uint8_t id, uint8_t flags)
{
    put(add_entry(madt, 0, 8) + 3, id | (uint64_t)flags << 8, 2);
}

static uint8_t *add_gicc(uint8_t *madt, uint64_t mpidr, uint32_t flags, uint32_t interrupt)
{
    uint8_t *gicc = add_entry(madt, 11, 80);

    put(gicc + 12, flags, 4);
    put(gicc + 20, interrupt, 4);
    put(gicc + 68, mpidr, 8);
    return gicc;
}

static void put_address(uint8_t *gas, uint8_t space, uint8_t access_size, uint64_t address)
{
    gas[0] = space;
    gas[3] = access_size;
    put(gas + 4, address, 8);
}

static void balance(uint8_t *bytes, uint32_t size, uint32_t checksum)
{
    bytes[checksum] = 0;
    for (uint32_t i = 0; i < size; i++)
        bytes[checksum] -= i == checksum ? 0 : bytes[i];
}

static void parse_as_is(void)
{
    platform.cpus = cpus;
    platform.cpu_capacity = 4;
    platform_parse_acpi(&platform, RSDP, &(struct memory_reader){view, NULL});
}

static void parse(void)
{
    balance(memory + RSDP, 20, 8);
    balance(memory + XSDT, length_of(memory + XSDT), 9);
    balance(memory + RSDT, length_of(memory + RSDT), 9);
    for (uint32_t i = 1; i <= table_count; i++)
        balance(memory + i * TABLE_SPACING, length_of(memory + i * TABLE_SPACING), 9);
    parse_as_is();
}

static void build_arm_server(void)
{
    uint8_t *madt = add_table("APIC", MADT_ENTRIES);
    uint8_t *gicd = add_entry(madt, 12, 24);
    uint8_t *gicr = add_entry(madt, 14, 16);
    uint8_t *spcr = add_table("SPCR", 80);

    put(gicd + 8, 0x8000000, 8);
    put(gicr + 4, 0x80a0000, 8);
    put(gicr + 12, 0x40000, 4);
    put(add_gicc(madt, 0x100, 1, 23) + 78, 21, 2);
    add_gicc(madt, 0x101, 0, 23);
    put(add_gicc(madt, 0x100000200, 3, 77) + 60, 0x9990000, 8);
    spcr[36] = 0x0e;
    put_address(spcr + 40, 0, 3, 0x9000000);
    add_table("FACP", 276)[129] = 3;
}

static void an_arm_server_is_described(void **state)
{
    (void)state;
    build_arm_server();
    parse();
    assert_int_equal(platform.problem_count, 0);
    assert_int_equal(platform.irqchip, IRQCHIP_GICV3);
    assert_int_equal(platform.gicd_base, 0x8000000);
    assert_int_equal(platform.gicr[0].size, 0x40000);
    assert_int_equal(platform.psci, PSCI_HVC);
    assert_int_equal(platform.uart.kind, UART_PL011);
    assert_int_equal(platform.uart.base, 0x9000000);
    assert_int_equal(platform.cpu_count, 2);
    assert_int_equal(cpus[0].pmu_interrupt, 23);
    assert_false(cpus[0].pmu_interrupt_edge);
    assert_int_equal(cpus[0].spe_interrupt, 21);
    assert_int_equal(cpus[1].spe_interrupt, 0);
    assert_int_equal(cpus[1].hardware_id, 0x100000200);
    assert_int_equal(cpus[1].gicr_base, 0x9990000);
    assert_true(cpus[1].pmu_interrupt_edge);
}

static void apics_are_counted_once_and_past_the_capacity(void **state)
{
    uint8_t *madt = add_table("APIC", MADT_ENTRIES);

    (void)state;
    add_apic(madt, 2, 1);
    add_apic(madt, 3, 0);
    add_apic(madt, 0xff, 1);
    for (uint64_t id = 2; id < 1500; id += 300)
        put(add_entry(madt, 9, 16) + 4, id | UINT64_C(1) << 32, 8);
    memory[RSDP + 15] = 0; /* so there is only an RSDT */
    parse();
    assert_int_equal(platform.irqchip, IRQCHIP_APIC);
    assert_int_equal(platform.cpu_count, 5);
    assert_int_equal(cpus[1].hardware_id, 302);
}

static void a_small_x2apic_id_is_a_cpu_only_without_local_apics(void **state)
{
    uint8_t *madt = add_table("APIC", MADT_ENTRIES);

    (void)state;
    put(add_entry(madt, 9, 16) + 4, 7 | UINT64_C(1) << 32, 8);
    parse();
    assert_int_equal(platform.cpu_count, 1);
    assert_int_equal(cpus[0].hardware_id, 7);

    add_apic(madt, 2, 1);
    platform = (struct platform){0};
    parse();
    assert_int_equal(platform.cpu_count, 1);
    assert_int_equal(cpus[0].hardware_id, 2);
}

static void dbg2_serves_when_spcr_is_off(void **state)
{
    uint8_t *spcr = add_table("SPCR", 80);
    uint8_t *dbg2 = add_table("DBG2", 44);

    (void)state;
    put(dbg2 + 36, 44 | UINT64_C(2) << 32, 8);
    for (uint32_t port_type = 0x8001; port_type >= 0x8000; port_type--) {
        uint8_t *device = extend(dbg2, 34);

        put(device + 1, 34 | 1 << 16, 3);
        put(device + 12, port_type | 0x12 << 16, 4);
        put(device + 18, 22, 2);
        put_address(device + 22, 0, 3, (uint64_t)port_type << 12);
    }
    parse();
    assert_string_equal(platform.uart.source, "DBG2");
    assert_int_equal(platform.uart.base, 0x8000000);
    assert_int_equal(platform.uart.stride, 4);

    put_address(spcr + 40, 1, 1, 0x2f8);
    parse();
    assert_int_equal(platform.uart.kind, UART_16550_PORT);
    assert_int_equal(platform.uart.base, 0x2f8);
}

static void add_isa(uint8_t *rhct, const char *isa)
{
    uint32_t size = (uint32_t)strlen(isa) + 1;
    uint8_t *node = extend(rhct, 8 + size);

    put(node + 2, 8 + size, 2);
    put(node + 6, size, 2);
    memcpy(node + 8, isa, size);
    rhct[48]++;
}

static void sscofpmf_must_be_on_every_hart(void **state)
{
    uint8_t *rintc = add_entry(add_table("APIC", MADT_ENTRIES), 24, 36);
    uint8_t *rhct = add_table("RHCT", 56);

    (void)state;
    rintc[4] = 1;
    rintc[8] = 5;
    put(rhct + 40, 10000000, 8);
    rhct[52] = 56;
    add_isa(rhct, "rv64imac_zicsr_Sscofpmf_ssctr_sstc");
    add_isa(rhct, "rv64imacsscofpmf1p0_smctr");
    parse();
    assert_int_equal(cpus[0].hardware_id, 5);
    assert_int_equal(platform.timebase_hz, 10000000);
    assert_true(platform.sscofpmf);
    assert_true(platform.ssctr);

    add_isa(rhct, "rv64imac_xsscofpmf_sscofpmfx");
    parse();
    assert_false(platform.sscofpmf);
    assert_false(platform.ssctr);
}

static void damage_is_named_and_the_rest_is_used(void **state)
{
    uint8_t *madt = add_table("APIC", MADT_ENTRIES);

    (void)state;
    add_gicc(madt, 0, 1, 7);
    add_entry(madt, 11, 40);
    extend(madt, 2);
    put(extend(memory + XSDT, 8), 0xdead0000, 8);
    parse();
    assert_int_equal(platform.cpu_count, 1);
    assert_int_equal(cpus[0].pmu_interrupt, 0);
    assert_int_equal(platform.problem_count, 4);
    assert_non_null(strstr(platform.problems[0], "neither a PPI nor an SPI"));
    assert_string_equal(platform.problems[1], "ACPI: MADT GICC entry is too short");
    assert_string_equal(platform.problems[2], "ACPI: MADT has an entry with an impossible length");
    assert_string_equal(platform.problems[3], "ACPI: a table pointer leads outside memory");
}

static void any_changed_byte_of_a_table_is_noticed(void **state)
{
    uint64_t seed = 1;

    for (uint32_t round = 0; round < 2000; round++) {
        uint8_t *table = memory + (1 + round % 3) * TABLE_SPACING;

        start_tables(state);
        build_arm_server();
        parse();
        /* Past the signature and length, the checksum must give it away. */
        table[8 + random_next(&seed) % (length_of(table) - 8)] ^=
            (uint8_t)(1 + random_next(&seed) % 255);
        parse_as_is();
        assert_in_range(platform.problem_count, 1, PLATFORM_PROBLEMS);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(an_arm_server_is_described, start_tables),
        cmocka_unit_test_setup(apics_are_counted_once_and_past_the_capacity, start_tables),
        cmocka_unit_test_setup(a_small_x2apic_id_is_a_cpu_only_without_local_apics, start_tables),
        cmocka_unit_test_setup(dbg2_serves_when_spcr_is_off, start_tables),
        cmocka_unit_test_setup(sscofpmf_must_be_on_every_hart, start_tables),
        cmocka_unit_test_setup(damage_is_named_and_the_rest_is_used, start_tables),
        cmocka_unit_test(any_changed_byte_of_a_table_is_noticed),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
