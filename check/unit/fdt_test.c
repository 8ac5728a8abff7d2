/* Device trees, built here token by token, to a platform description. */
#include <arpa/inet.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "boot/tables/platform.h"
#include "lib/random.h"

#define CELLS(name, ...)                                                                           \
    cells(name, (const uint32_t[]){__VA_ARGS__}, sizeof((const uint32_t[]){__VA_ARGS__}) / 4)
#define TEXT(name, literal) property(name, literal, sizeof(literal))

enum {
    HEADER_SIZE = 40,
    STRINGS = 4096,
    FIRST_CPU_PHANDLE = 10,
};

static uint8_t blob[2 * STRINGS];
static uint32_t structure_end, strings_end;
static struct platform_cpu cpus[4];
static struct platform platform;

static void emit(const void *bytes, size_t size)
{
    memcpy(blob + structure_end, bytes, size);
    structure_end += ((uint32_t)size + 3) & ~3U;
}

static void emit_word(uint32_t word)
{
    emit(&(uint32_t){htonl(word)}, 4);
}

static void begin(const char *name)
{
    emit_word(1);
    emit(name, strlen(name) + 1);
}

static void end(void)
{
    emit_word(2);
}

static void property(const char *name, const void *value, size_t size)
{
    emit_word(3);
    emit_word((uint32_t)size);
    emit_word(strings_end - STRINGS);
    emit(value, size);
    memcpy(blob + strings_end, name, strlen(name) + 1);
    strings_end += (uint32_t)strlen(name) + 1;
}

static void cells(const char *name, const uint32_t *values, size_t count)
{
    uint32_t swapped[16];

    for (size_t i = 0; i < count; i++)
        swapped[i] = htonl(values[i]);
    property(name, swapped, 4 * count);
}

static int start_tree(void **state)
{
    (void)state;
    memset(blob, 0, sizeof(blob));
    structure_end = HEADER_SIZE;
    strings_end = STRINGS;
    begin("");
    CELLS("#address-cells", 2);
    CELLS("#size-cells", 1);
    return 0;
}

/* From a copy of the exact size, so that the sanitizer sees any read past it. */
static void parse_bytes(size_t size)
{
    void *copy = memcpy(malloc(size + !size), blob, size);

    platform.cpus = cpus;
    platform.cpu_capacity = 4;
    platform_parse_fdt(&platform, copy, size);
    free(copy);
}

static void parse(void)
{
    end();
    emit_word(9);

    const uint32_t header[] = {0xd00dfeed,
                               strings_end,
                               HEADER_SIZE,
                               STRINGS,
                               0,
                               17,
                               16,
                               0,
                               strings_end - STRINGS,
                               structure_end - HEADER_SIZE};

    for (size_t i = 0; i < HEADER_SIZE / 4; i++)
        memcpy(blob + 4 * i, &(uint32_t){htonl(header[i])}, 4);
    parse_bytes(strings_end);
}

static void add_arm_cpus(void)
{
    begin("cpus");
    CELLS("#address-cells", 2);
    begin("cpu-map");
    end();
    for (uint32_t i = 0; i < 4; i++) {
        begin("cpu");
        TEXT("device_type", "cpu");
        CELLS("reg", i / 2, i % 2);
        CELLS("phandle", FIRST_CPU_PHANDLE + i);
        TEXT("enable-method", "spin-table");
        CELLS("cpu-release-addr", 0, 0xd8 + 8 * i);
        end();
    }
    end();
}

static void begin_pmu(const char *compatible)
{
    begin("pmu");
    property("compatible", compatible, strlen(compatible) + 1);
}

static void build_partitioned_board(void)
{
    add_arm_cpus();
    begin("gic");
    TEXT("compatible", "arm,gic-v3");
    property("interrupt-controller", "", 0);
    CELLS("#interrupt-cells", 4);
    CELLS("#redistributor-regions", 2);
    CELLS("reg", 0, 0x1000, 0x100, 0, 0x20000, 0x40000, 1, 0, 0x40000);
    for (uint32_t i = 0; i < 2; i++) {
        begin("partition");
        CELLS("phandle", 1 + i);
        CELLS("affinity", FIRST_CPU_PHANDLE + i, FIRST_CPU_PHANDLE + 2 + i);
        end();
    }
    end();
    begin_pmu("arm,cortex-a53-pmu");
    CELLS("interrupts", 1, 7, 8, 1);
    end();
    begin_pmu("arm,cortex-a72-pmu");
    CELLS("interrupts", 1, 6, 1, 2);
    end();
    begin_pmu("arm,dsu-pmu");
    CELLS("interrupts", 1, 5, 4, 0);
    end();
    begin("psci");
    TEXT("compatible", "arm,psci-1.0\0arm,psci");
    TEXT("method", "smc");
    end();

    begin("aliases");
    TEXT("serial2", "/soc/serial@100");
    end();
    begin("chosen");
    TEXT("stdout-path", "serial2:1500000n8");
    end();
    begin("soc@0");
    CELLS("#address-cells", 1);
    CELLS("#size-cells", 1);
    CELLS("ranges", 0x8000, 0, 0, 0x100, 0, 2, 0x7000, 0x1000);
    begin("serial@100");
    TEXT("compatible", "vendor,uart\0snps,dw-apb-uart");
    CELLS("reg", 0x100, 0x40);
    CELLS("reg-shift", 2);
    CELLS("reg-io-width", 4);
    end();
    end();
}

static void partitions_aliases_and_ranges_are_followed(void **state)
{
    (void)state;
    build_partitioned_board();
    parse();
    assert_int_equal(platform.problem_count, 0);
    assert_int_equal(platform.irqchip, IRQCHIP_GICV3);
    assert_int_equal(platform.gicr_count, 2);
    assert_int_equal(platform.gicr[1].base, 0x100000000);
    assert_int_equal(platform.psci, PSCI_SMC);
    assert_int_equal(platform.uart.kind, UART_16550_MMIO);
    assert_int_equal(platform.uart.base, 0x200007100);
    assert_int_equal(platform.uart.stride, 4);
    assert_int_equal(platform.uart.access_bytes, 4);
    assert_int_equal(platform.cpu_count, 4);
    assert_int_equal(cpus[3].hardware_id, 0x100000001);
    assert_int_equal(cpus[3].release_address, 0xf0);
    for (uint32_t i = 0; i < 4; i++) {
        assert_int_equal(cpus[i].pmu_interrupt, i % 2 ? 22 : 23);
        assert_int_equal(cpus[i].pmu_interrupt_edge, i % 2);
    }
}

static void spis_go_by_affinity_or_else_by_order(void **state)
{
    (void)state;
    add_arm_cpus();
    begin("gic");
    TEXT("compatible", "arm,gic-400");
    property("interrupt-controller", "", 0);
    CELLS("reg", 0, 0x1000, 0x1000, 0, 0x2000, 0x2000);
    end();
    begin_pmu("arm,armv8-pmuv3");
    CELLS("interrupts", 0, 1, 4);
    end();
    begin_pmu("arm,cortex-a57-pmu");
    CELLS("interrupts", 0, 8, 4, 0, 9, 4);
    CELLS("interrupt-affinity", FIRST_CPU_PHANDLE + 3, FIRST_CPU_PHANDLE + 2);
    end();
    begin_pmu("arm,statistical-profiling-extension-v1");
    CELLS("interrupts", 1, 5, 4);
    end();
    parse();
    assert_int_equal(cpus[1].spe_interrupt, 21);
    assert_int_equal(platform.irqchip, IRQCHIP_GICV2);
    assert_int_equal(platform.gicc_base, 0x2000);
    assert_int_equal(cpus[0].pmu_interrupt, 33);
    assert_int_equal(cpus[1].pmu_interrupt, 0);
    assert_int_equal(cpus[2].pmu_interrupt, 41);
    assert_int_equal(cpus[3].pmu_interrupt, 40);
}

static void apple_has_its_own_controller_and_uart(void **state)
{
    (void)state;
    add_arm_cpus();
    begin("aic");
    TEXT("compatible", "apple,t8103-aic\0apple,aic");
    property("interrupt-controller", "", 0);
    end();
    begin("aliases");
    TEXT("serial0", "/serial");
    end();
    begin("serial@235200000");
    TEXT("compatible", "apple,s5l-uart");
    CELLS("reg", 2, 0x35200000, 0x1000);
    end();
    parse();
    assert_int_equal(platform.irqchip, IRQCHIP_AIC);
    assert_int_equal(platform.uart.kind, UART_APPLE);
    assert_int_equal(platform.uart.base, 0x235200000);
}

static void a_disabled_hart_is_left_out(void **state)
{
    (void)state;
    begin("cpus");
    CELLS("#address-cells", 1);
    CELLS("timebase-frequency", 4000000);
    for (uint32_t hart = 0; hart < 3; hart++) {
        begin("cpu");
        TEXT("device_type", "cpu");
        CELLS("reg", hart);
        if (hart == 0)
            TEXT("status", "disabled");
        else if (hart == 1)
            TEXT("riscv,isa", "rv64imafdc_smctr_sscofpmf");
        else
            TEXT("riscv,isa-extensions", "i\0m\0sscofpmf\0ssctr");
        end();
    }
    end();
    begin("chosen");
    TEXT("stdout-path", "/no\nwhere");
    end();
    parse();
    assert_int_equal(platform.cpu_count, 2);
    assert_int_equal(cpus[0].hardware_id, 1);
    assert_int_equal(platform.timebase_hz, 4000000);
    assert_true(platform.sscofpmf);
    assert_true(platform.ssctr);
    assert_string_equal(platform.problems[0],
                        "device tree: /no?where is the stdout-path, but there is no such node");
}

static void a_cut_or_damaged_tree_is_survived(void **state)
{
    uint64_t seed = 1;

    (void)state;
    build_partitioned_board();
    parse();
    for (size_t size = 0; size < strings_end; size += 7) {
        parse_bytes(size);
        assert_int_equal(platform.problem_count, 1);
        assert_int_equal(platform.cpu_count, 0);
    }
    for (uint32_t round = 0; round < 5000; round++) {
        uint8_t *byte = &blob[random_next(&seed) % structure_end];
        uint8_t original = *byte;

        *byte = (uint8_t)random_next(&seed);
        parse_bytes(strings_end);
        assert_true(platform.cpu_count > 0 || platform.problem_count > 0);
        *byte = original;
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(partitions_aliases_and_ranges_are_followed, start_tree),
        cmocka_unit_test_setup(spis_go_by_affinity_or_else_by_order, start_tree),
        cmocka_unit_test_setup(apple_has_its_own_controller_and_uart, start_tree),
        cmocka_unit_test_setup(a_disabled_hart_is_left_out, start_tree),
        cmocka_unit_test_setup(a_cut_or_damaged_tree_is_survived, start_tree),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
