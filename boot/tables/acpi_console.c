/* The serial port, from SPCR or DBG2. The two share their port types and address format. */
#include "boot/tables/acpi_table.h"
#include "lib/format.h"

enum {
    SPCR_INTERFACE_TYPE = 36,
    SPCR_BASE_ADDRESS = 40,

    DBG2_DEVICE_OFFSET = 36,
    DBG2_DEVICE_COUNT = 40,
    DEVICE_LENGTH = 1,
    DEVICE_REGISTER_COUNT = 3,
    DEVICE_PORT_TYPE = 12,
    DEVICE_PORT_SUBTYPE = 14,
    DEVICE_BASE_ADDRESS_OFFSET = 18,
    DEVICE_SIZE = 22,
    PORT_TYPE_SERIAL = 0x8000,

    SERIAL_16550 = 0x00,
    SERIAL_16550_SUBSET = 0x01,
    SERIAL_PL011 = 0x03,
    SERIAL_16550_NVIDIA = 0x05,
    SERIAL_MSM8974 = 0x09,
    SERIAL_SAM5250 = 0x0a,
    SERIAL_IMX6 = 0x0c,
    SERIAL_SBSA_32BIT = 0x0d,
    SERIAL_SBSA = 0x0e,
    SERIAL_BCM2835 = 0x10,
    SERIAL_SDM845_SLOW = 0x11,
    SERIAL_16550_WITH_GAS = 0x12,
    SERIAL_SDM845_FAST = 0x13,
    SERIAL_SBI = 0x15,
};

/* The BCM2835's mini UART is given by its auxiliary block; its 16550 registers start here. */
#define BCM2835_AUX_MU_IO 0x40

static struct uart_description describe_uart(uint64_t subtype, struct acpi_bytes gas)
{
    uint64_t space = acpi_field(gas, GAS_SPACE, 1);
    uint64_t access_size = acpi_field(gas, GAS_ACCESS_SIZE, 1);
    uint64_t base = acpi_field(gas, GAS_ADDRESS, 8);
    uint8_t width = access_size == 3 ? 4 : access_size == 2 ? 2 : 1;
    /* Marvell's firmware asks for byte accesses to registers that are 32 bits apart. */
    uint64_t bits = acpi_field(gas, GAS_BIT_WIDTH, 1);
    uint8_t stride = (bits == 16 || bits == 32) && bits / 8 > width ? (uint8_t)(bits / 8) : width;
    struct uart_description uart = {.base = base, .stride = 4, .access_bytes = 4};

    switch (subtype) {
    case SERIAL_16550:
    case SERIAL_16550_SUBSET:
    case SERIAL_16550_WITH_GAS:
        if (space == SPACE_IO && base <= UINT16_MAX)
            return (struct uart_description){UART_16550_PORT, base, 1, 1, NULL};
        uart = (struct uart_description){UART_16550_MMIO, base, stride, width, NULL};
        break;
    case SERIAL_BCM2835:
        if (base % 0x1000 == 0)
            uart.base += BCM2835_AUX_MU_IO;
        uart.kind = UART_16550_MMIO;
        break;
    case SERIAL_16550_NVIDIA:
        uart.kind = UART_16550_MMIO;
        break;
    case SERIAL_PL011:
    case SERIAL_SBSA_32BIT:
    case SERIAL_SBSA:
        uart.kind = UART_PL011;
        break;
    case SERIAL_MSM8974:
        uart.kind = UART_UARTDM;
        break;
    case SERIAL_SAM5250:
        uart.kind = UART_SAMSUNG;
        break;
    case SERIAL_IMX6:
        uart.kind = UART_IMX;
        break;
    case SERIAL_SDM845_SLOW:
    case SERIAL_SDM845_FAST:
        uart.kind = UART_GENI;
        break;
    case SERIAL_SBI:
        return (struct uart_description){.kind = UART_SBI};
    default:
        break;
    }
    if (space != SPACE_MEMORY || base % uart.access_bytes)
        uart.kind = UART_NONE;
    return uart;
}

static void use_port(struct platform *platform, const char *table, uint64_t subtype,
                     struct acpi_bytes gas)
{
    struct uart_description uart = describe_uart(subtype, gas);

    if (!gas.data) {
        platform_add_problem(platform, table, "ends before its port's address");
    } else if (!acpi_field(gas, GAS_ADDRESS, 8) && uart.kind != UART_SBI) {
        return; /* how firmware says that console redirection is off */
    } else if (uart.kind == UART_NONE) {
        platform_copy_name(platform->unsupported_uart,
                           phrase("%s port type 0x%lx", table, subtype).text);
    } else {
        platform->uart = uart;
        platform->uart.source = table;
    }
}

void acpi_parse_spcr(struct platform *platform, struct acpi_bytes spcr)
{
    use_port(platform, "SPCR", acpi_field(spcr, SPCR_INTERFACE_TYPE, 1),
             acpi_slice(spcr, SPCR_BASE_ADDRESS, GAS_SIZE));
}

void acpi_parse_dbg2(struct platform *platform, struct acpi_bytes dbg2)
{
    uint32_t at = (uint32_t)acpi_field(dbg2, DBG2_DEVICE_OFFSET, 4);
    uint64_t left = acpi_field(dbg2, DBG2_DEVICE_COUNT, 4);

    for (; left && platform->uart.kind == UART_NONE; left--) {
        struct acpi_bytes device = acpi_slice(dbg2, at, acpi_field(dbg2, at + DEVICE_LENGTH, 2));

        if (device.size < DEVICE_SIZE) {
            platform_add_problem(platform, "DBG2", "has a device with an impossible length");
            return;
        }
        if (acpi_field(device, DEVICE_PORT_TYPE, 2) == PORT_TYPE_SERIAL &&
            acpi_field(device, DEVICE_REGISTER_COUNT, 1))
            use_port(
                platform, "DBG2", acpi_field(device, DEVICE_PORT_SUBTYPE, 2),
                acpi_slice(device, acpi_field(device, DEVICE_BASE_ADDRESS_OFFSET, 2), GAS_SIZE));
        at += device.size;
    }
}
