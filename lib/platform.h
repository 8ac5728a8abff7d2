/* What firmware's tables say about the machine, whether they are ACPI or a device tree. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define PLATFORM_GICR_REGIONS 1024
#define PLATFORM_NAME_SIZE 48
#define PLATFORM_PROBLEMS 4
#define PLATFORM_PROBLEM_SIZE 120

enum uart_kind {
    UART_NONE,
    UART_16550_PORT,
    UART_16550_MMIO,
    UART_PL011,
    UART_APPLE,
    UART_SAMSUNG,
    UART_IMX,
    UART_LPUART,
    UART_IMX_LPUART,
    UART_MESON,
    UART_CADENCE,
    UART_SIFIVE,
    UART_MVEBU,
    UART_SCIF,
    UART_RZ_SCIF,
    UART_GENI,
    UART_UARTDM,
    UART_SBI,
    UART_XEN,
    UART_KINDS
};

struct uart_description {
    enum uart_kind kind;
    uint64_t base;
    uint8_t stride;       /* bytes from one register to the next */
    uint8_t access_bytes; /* width of one access */
    const char *source;
};

extern const struct uart_kind_names {
    const char *keyword; /* for console= */
    const char *title;
} uart_kinds[UART_KINDS];

/* The keyword, with a 16550's width: mmio32. */
const char *uart_keyword(const struct uart_description *uart);

enum irqchip_kind {
    IRQCHIP_NONE,
    IRQCHIP_APIC,
    IRQCHIP_GICV2,
    IRQCHIP_GICV3,
    IRQCHIP_AIC
};

enum psci_conduit {
    PSCI_NONE,
    PSCI_SMC,
    PSCI_HVC
};

struct platform_cpu {
    uint64_t hardware_id;   /* APIC id, MPIDR affinity or hart id */
    uint32_t pmu_interrupt; /* GIC INTID, 0 for none */
    bool pmu_interrupt_edge;
    bool pmu_interrupt_was_probed; /* because the tables name none */
    uint32_t spe_interrupt;        /* likewise, of the profiling buffer */
    uint64_t gicr_base;            /* 0 when the redistributor is in one of platform.gicr[] */
    uint64_t release_address;      /* spin table, 0 for none */
};

/* The write that enters ACPI's S5 state. */
struct power_off_write {
    uint64_t address; /* 0 for none */
    bool is_port;
    uint8_t bytes;
    uint16_t value;
};

enum watchdog_kind {
    WATCHDOG_NONE,
    WATCHDOG_APPLE,
    WATCHDOG_IMX,
    WATCHDOG_OTHER
};

struct watchdog_description {
    enum watchdog_kind kind;
    uint64_t base;
};

struct platform {
    const char *source;
    struct uart_description uart;
    char unsupported_uart[PLATFORM_NAME_SIZE]; /* the tables' console, where no driver fits */
    struct watchdog_description watchdog;

    enum irqchip_kind irqchip;
    uint64_t gicd_base, gicc_base;
    struct {
        uint64_t base, size;
    } gicr[PLATFORM_GICR_REGIONS];
    uint32_t gicr_count;
    uint64_t gicr_stride;      /* 0 unless firmware overrides the architectural spacing */
    bool gicr_waker_is_secure; /* and touching it resets the machine */
    /* A controller between the PMU and the GIC, which the image does not program; or empty. */
    char pmu_interrupt_behind[PLATFORM_NAME_SIZE];

    enum psci_conduit psci;
    struct power_off_write power_off;
    uint64_t timebase_hz;
    bool sscofpmf, smcntrpmf, ssctr; /* on every hart */

    /* Enabled CPUs. cpu_count may exceed the capacity: then parse again with more room. */
    struct platform_cpu *cpus;
    uint32_t cpu_capacity, cpu_count;

    /* The first things found wrong, as printable text. problem_count never exceeds the array. */
    char problems[PLATFORM_PROBLEMS][PLATFORM_PROBLEM_SIZE];
    uint32_t problem_count;
};
