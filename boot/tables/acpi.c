/* Finds ACPI's tables from the RSDP, and reads the small ones: FADT and RHCT. */
#include "boot/tables/acpi_table.h"
#include "lib/bits.h"
#include "lib/string.h"

enum {
    RSDP_REVISION = 15,
    RSDP_RSDT_ADDRESS = 16,
    RSDP_V1_SIZE = 20,
    RSDP_XSDT_ADDRESS = 24,
    RSDP_V2_SIZE = 36,

    SIGNATURE_SIZE = 4,
    HEADER_LENGTH = 4,
    HEADER_SIZE = 36,
    LARGEST_TABLE = 16 << 20,

    FADT_DSDT = 40,
    FADT_PM1A_CONTROL = 64,
    FADT_ARM_BOOT_ARCH = 129,
    FADT_X_DSDT = 140,
    FADT_SLEEP_CONTROL = 244,
    PM1_SLP_TYP_SHIFT = 10,
    PM1_SLP_EN = 1 << 13,
    SLEEP_CONTROL_SLP_TYP_SHIFT = 2,
    SLEEP_CONTROL_SLP_EN = 1 << 5,
    AML_BYTE_PREFIX = 0x0a,
    AML_PACKAGE = 0x12,
    FADT_PSCI_COMPLIANT = 1 << 0,
    FADT_PSCI_USE_HVC = 1 << 1,

    RHCT_TIME_BASE_FREQUENCY = 40,
    RHCT_NODE_COUNT = 48,
    RHCT_NODE_OFFSET = 52,
    RHCT_NODE_LENGTH = 2,
    RHCT_NODE_HEADER_SIZE = 6,
    RHCT_NODE_ISA_STRING = 0,
    RHCT_ISA_LENGTH = 6,
    RHCT_ISA = 8,
};

struct acpi {
    struct platform *platform;
    const struct memory_reader *memory;
    struct acpi_bytes root; /* the XSDT or the RSDT */
    uint32_t pointer_size;
};

static struct acpi_bytes view(const struct acpi *acpi, uint64_t address, uint32_t size)
{
    const uint8_t *data = NULL;

    if (address && address + size > address)
        data = acpi->memory->view(acpi->memory->context, address, size);
    return (struct acpi_bytes){data, data ? size : 0};
}

/* Shipping firmware has wrong checksums over good contents, so the table is still used. */
static void verify_checksum(const struct acpi *acpi, struct acpi_bytes table, const char *name)
{
    uint8_t sum = 0;

    for (uint32_t i = 0; i < table.size; i++)
        sum = (uint8_t)(sum + table.data[i]);
    if (sum)
        platform_add_problem(acpi->platform, name, "has a wrong checksum");
}

/* Empty unless a whole table with this signature is at the address. */
static struct acpi_bytes table_at(const struct acpi *acpi, uint64_t address, const char *signature,
                                  const char *name)
{
    struct acpi_bytes table = view(acpi, address, HEADER_SIZE);
    uint32_t length = (uint32_t)acpi_field(table, HEADER_LENGTH, 4);

    if (!table.data) {
        platform_add_problem(acpi->platform, "a table pointer", "leads outside memory");
        return table;
    }
    if (memcmp(table.data, signature, SIGNATURE_SIZE) != 0)
        return (struct acpi_bytes){0};

    table = length >= HEADER_SIZE && length <= LARGEST_TABLE ? view(acpi, address, length)
                                                             : (struct acpi_bytes){0};
    if (table.data)
        verify_checksum(acpi, table, name);
    else
        platform_add_problem(acpi->platform, name, "has an impossible length");
    return table;
}

static struct acpi_bytes find_table(const struct acpi *acpi, const char *signature,
                                    const char *name)
{
    struct acpi_bytes table = {0};

    for (uint32_t at = HEADER_SIZE; at < acpi->root.size && !table.data; at += acpi->pointer_size) {
        uint64_t address = acpi_field(acpi->root, at, acpi->pointer_size);

        if (address)
            table = table_at(acpi, address, signature, name);
    }
    return table;
}

static bool find_root(struct acpi *acpi, uint64_t rsdp_address)
{
    struct acpi_bytes rsdp = view(acpi, rsdp_address, RSDP_V1_SIZE);
    uint64_t rsdt = acpi_field(rsdp, RSDP_RSDT_ADDRESS, 4);
    uint64_t xsdt = 0;

    if (!rsdp.data || memcmp(rsdp.data, "RSD PTR ", 8) != 0) {
        platform_add_problem(acpi->platform, "RSDP", "is not at the address that firmware gave");
        return false;
    }
    verify_checksum(acpi, rsdp, "RSDP");
    if (acpi_field(rsdp, RSDP_REVISION, 1) >= 2)
        xsdt = acpi_field(view(acpi, rsdp_address, RSDP_V2_SIZE), RSDP_XSDT_ADDRESS, 8);

    if (xsdt) {
        acpi->root = table_at(acpi, xsdt, "XSDT", "XSDT");
        acpi->pointer_size = 8;
    }
    if (!acpi->root.data && rsdt) {
        acpi->root = table_at(acpi, rsdt, "RSDT", "RSDT");
        acpi->pointer_size = 4;
    }
    if (!acpi->root.data)
        platform_add_problem(acpi->platform, "RSDP", "leads to neither an XSDT nor an RSDT");
    return acpi->root.data != NULL;
}

static void parse_fadt(struct platform *platform, struct acpi_bytes fadt)
{
    uint64_t flags = acpi_field(fadt, FADT_ARM_BOOT_ARCH, 2);

    if (flags & FADT_PSCI_COMPLIANT)
        platform->psci = flags & FADT_PSCI_USE_HVC ? PSCI_HVC : PSCI_SMC;
}

/* SLP_TYPa: the first element of the package _S5_, which is found without interpreting AML. */
static bool find_s5_type(struct acpi_bytes dsdt, uint32_t *type)
{
    for (uint32_t at = HEADER_SIZE; at + SIGNATURE_SIZE < dsdt.size; at++) {
        if (dsdt.data[at + SIGNATURE_SIZE] != AML_PACKAGE ||
            memcmp(dsdt.data + at, "_S5_", SIGNATURE_SIZE) != 0)
            continue;
        /* Past the opcode, a length of one to four bytes, and the number of elements. */
        at += SIGNATURE_SIZE + 3 + (uint32_t)(acpi_field(dsdt, at + SIGNATURE_SIZE + 1, 1) >> 6);
        *type = acpi_field(dsdt, at + (acpi_field(dsdt, at, 1) == AML_BYTE_PREFIX), 1) & 7;
        return true;
    }
    return false;
}

static void find_power_off(const struct acpi *acpi, struct acpi_bytes fadt)
{
    uint64_t wide = acpi_field(fadt, FADT_X_DSDT, 8);
    uint64_t dsdt = wide ? wide : acpi_field(fadt, FADT_DSDT, 4);
    uint64_t length = acpi_field(view(acpi, dsdt, HEADER_SIZE), HEADER_LENGTH, 4);
    uint64_t port = acpi_field(fadt, FADT_PM1A_CONTROL, 4);
    uint32_t type;

    if (!find_s5_type(view(acpi, dsdt, (uint32_t)MIN(length, LARGEST_TABLE)), &type))
        return;
    if (port)
        acpi->platform->power_off = (struct power_off_write){
            port, true, 2, (uint16_t)(type << PM1_SLP_TYP_SHIFT | PM1_SLP_EN)};
    else
        acpi->platform->power_off = (struct power_off_write){
            acpi_field(fadt, FADT_SLEEP_CONTROL + GAS_ADDRESS, 8),
            acpi_field(fadt, FADT_SLEEP_CONTROL + GAS_SPACE, 1) == SPACE_IO, 1,
            (uint16_t)(type << SLEEP_CONTROL_SLP_TYP_SHIFT | SLEEP_CONTROL_SLP_EN)};
}

static bool isa_has(struct acpi_bytes isa, const char *extension)
{
    return isa.data && riscv_isa_has_extension((const char *)isa.data, isa.size, extension);
}

static void parse_rhct(struct platform *platform, struct acpi_bytes rhct)
{
    uint32_t at = (uint32_t)acpi_field(rhct, RHCT_NODE_OFFSET, 4);
    bool first = true;

    platform->timebase_hz = acpi_field(rhct, RHCT_TIME_BASE_FREQUENCY, 8);
    for (uint64_t left = acpi_field(rhct, RHCT_NODE_COUNT, 4); left; left--) {
        struct acpi_bytes node = acpi_slice(rhct, at, acpi_field(rhct, at + RHCT_NODE_LENGTH, 2));

        if (node.size < RHCT_NODE_HEADER_SIZE) {
            platform_add_problem(platform, "RHCT", "has a node with an impossible length");
            return;
        }
        if (acpi_field(node, 0, 2) == RHCT_NODE_ISA_STRING) {
            struct acpi_bytes isa =
                acpi_slice(node, RHCT_ISA, acpi_field(node, RHCT_ISA_LENGTH, 2));

            platform->sscofpmf = (first || platform->sscofpmf) && isa_has(isa, "sscofpmf");
            platform->smcntrpmf = (first || platform->smcntrpmf) && isa_has(isa, "smcntrpmf");
            platform->ssctr =
                (first || platform->ssctr) && (isa_has(isa, "ssctr") || isa_has(isa, "smctr"));
            first = false;
        }
        at += node.size;
    }
}

void platform_parse_acpi(struct platform *platform, uint64_t rsdp,
                         const struct memory_reader *memory)
{
    /* SPCR comes before DBG2: it names the console, where DBG2 names any debug port. */
    static const struct {
        const char *signature, *name;
        void (*parse)(struct platform *, struct acpi_bytes);
        bool required;
    } tables[] = {
        {"APIC", "MADT", acpi_parse_madt, true},  {"FACP", "FADT", parse_fadt, false},
        {"SPCR", "SPCR", acpi_parse_spcr, false}, {"DBG2", "DBG2", acpi_parse_dbg2, false},
        {"RHCT", "RHCT", parse_rhct, false},
    };
    struct acpi acpi = {.platform = platform, .memory = memory};

    platform_begin(platform, "ACPI");
    if (!find_root(&acpi, rsdp))
        return;
    for (size_t i = 0; i < sizeof(tables) / sizeof(tables[0]); i++) {
        struct acpi_bytes table = find_table(&acpi, tables[i].signature, tables[i].name);

        if (table.data)
            tables[i].parse(platform, table);
        else if (tables[i].required)
            platform_add_problem(platform, tables[i].name, "is missing");
    }
    if (platform->irqchip == IRQCHIP_APIC)
        find_power_off(&acpi, find_table(&acpi, "FACP", "FADT"));
}
