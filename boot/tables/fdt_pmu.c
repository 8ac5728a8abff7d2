/*
 * Which GIC interrupts each CPU's PMU and SPE raise. Such a node has either one PPI, for every CPU
 * or for a partition of them, or an SPI per CPU, matched by interrupt-affinity or else by order.
 */
#include "boot/tables/fdt_parts.h"
#include "lib/string.h"

enum {
    SPECIFIER_TYPE,
    SPECIFIER_NUMBER,
    SPECIFIER_FLAGS,
    SPECIFIER_PARTITION,

    TYPE_PPI = 1,
    TYPE_EXTENDED_PPI = 3,
    FLAGS_EDGE = 0x3,
    FLAGS_FALLING_OR_LOW = 0xa,
    MOST_PMU_NODES = 16,
};

struct pmu_node {
    struct fdt_property specifiers;
    uint32_t first_cell; /* 1 when each specifier starts with its controller's phandle */
    uint32_t cells_each; /* that phandle included */
    bool is_spe;
    bool is_per_cpu;          /* a PPI */
    struct fdt_property cpus; /* phandles; absent for all CPUs */
};

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Caches, buses and power controllers also have nodes whose names end in "-pmu". */
static bool is_cpu_pmu(const struct fdt *fdt, fdt_node node)
{
    static const char *const families[] = {
        "arm,cortex-",  "arm,neoverse-",   "arm,c1-",        "arm,rainier-",   "apm,potenza-",
        "brcm,vulcan-", "cavium,thunder-", "nvidia,denver-", "nvidia,carmel-", "samsung,mongoose-",
    };
    struct fdt_property list = fdt_property(fdt, node, "compatible");

    for (const char *name = fdt_next_string(list, NULL); name; name = fdt_next_string(list, name)) {
        size_t length = strlen(name);

        if (strcmp(name, "arm,armv8-pmuv3") == 0)
            return true;
        if (length < 4 || strcmp(name + length - 4, "-pmu") != 0)
            continue;
        for (size_t i = 0; i < sizeof(families) / sizeof(families[0]); i++)
            if (starts_with(name, families[i]))
                return true;
    }
    return false;
}

static bool is_spe(const struct fdt *fdt, fdt_node node)
{
    const char *name = fdt_compatible(fdt, node);

    return name && strcmp(name, "arm,statistical-profiling-extension-v1") == 0;
}

static uint32_t specifier(const struct pmu_node *pmu, uint32_t index, uint32_t cell)
{
    if (pmu->first_cell + cell >= pmu->cells_each)
        return 0;
    return (uint32_t)fdt_cells(pmu->specifiers, index * pmu->cells_each + pmu->first_cell + cell,
                               1);
}

/* Returns 0 for a specifier outside its type's range. */
static uint32_t intid(const struct pmu_node *pmu, uint32_t index)
{
    static const struct {
        uint32_t first, count;
    } types[] = {{32, 988}, {16, 16}, {4096, 1024}, {1056, 64}};
    uint32_t type = specifier(pmu, index, SPECIFIER_TYPE);
    uint32_t number = specifier(pmu, index, SPECIFIER_NUMBER);

    if (type >= sizeof(types) / sizeof(types[0]) || number >= types[type].count)
        return 0;
    return types[type].first + number;
}

static fdt_node interrupt_parent(const struct fdt *fdt, fdt_node node)
{
    uint32_t phandle = fdt_u32(fdt, node, "interrupts-extended", 0);

    for (; !phandle && node != FDT_NONE; node = fdt_parent(fdt, node))
        phandle = fdt_u32(fdt, node, "interrupt-parent", 0);
    return fdt_find_phandle(fdt, phandle);
}

/*
 * A controller in front of the GIC that has to be programmed. A wake-up unit takes the GIC's own
 * specifiers and passes its lines on, unless it has to invert an SPI, which the GIC cannot.
 */
static fdt_node controller_in_the_way(const struct fdt *fdt, fdt_node node, fdt_node gic)
{
    fdt_node parent = interrupt_parent(fdt, node);
    struct fdt_property first = fdt_property(fdt, node, "interrupts");
    uint32_t cells = fdt_u32(fdt, gic, "#interrupt-cells", 3);
    bool is_inverted = fdt_cells(first, SPECIFIER_TYPE, 1) != TYPE_PPI &&
                       fdt_cells(first, SPECIFIER_FLAGS, 1) & FLAGS_FALLING_OR_LOW;

    if (parent == gic ||
        (first.data && !is_inverted && fdt_u32(fdt, parent, "#interrupt-cells", 0) == cells))
        return FDT_NONE;
    return parent;
}

/* Returns NULL, or what is wrong with the node. */
static const char *read_pmu(const struct fdt *fdt, fdt_node node, fdt_node gic,
                            struct pmu_node *pmu)
{
    uint32_t cells = fdt_u32(fdt, gic, "#interrupt-cells", 3);

    pmu->specifiers = fdt_property(fdt, node, "interrupts-extended");
    pmu->first_cell = pmu->specifiers.data ? 1 : 0;
    pmu->cells_each = pmu->first_cell + cells;
    if (!pmu->specifiers.data)
        pmu->specifiers = fdt_property(fdt, node, "interrupts");
    if (cells < 3 || cells > 4 || fdt_cell_count(pmu->specifiers) < pmu->cells_each)
        return "has no usable interrupts property";

    uint32_t type = specifier(pmu, 0, SPECIFIER_TYPE);
    uint32_t partition = specifier(pmu, 0, SPECIFIER_PARTITION);

    pmu->is_per_cpu = type == TYPE_PPI || type == TYPE_EXTENDED_PPI;
    pmu->cpus = (struct fdt_property){0};
    if (!pmu->is_per_cpu) {
        pmu->cpus = fdt_property(fdt, node, "interrupt-affinity");
    } else if (partition) {
        pmu->cpus = fdt_property(fdt, fdt_find_phandle(fdt, partition), "affinity");
        if (!pmu->cpus.data)
            return "names a PPI partition that does not exist";
    }
    return NULL;
}

/* Which of the PMU's interrupts is this CPU's, if any. */
static bool find_specifier(const struct pmu_node *pmu, uint32_t cpu_index, uint32_t phandle,
                           uint32_t *index)
{
    uint32_t position = cpu_index;

    if (pmu->cpus.data) {
        for (position = 0; fdt_cells(pmu->cpus, position, 1) != phandle; position++)
            if (position >= fdt_cell_count(pmu->cpus))
                return false;
        if (!phandle)
            return false;
    }
    *index = pmu->is_per_cpu ? 0 : position;
    return *index < fdt_cell_count(pmu->specifiers) / pmu->cells_each;
}

static const char *assign_interrupts(struct platform *platform, const struct fdt *fdt,
                                     const struct pmu_node *pmu)
{
    fdt_node node = fdt_next_cpu(fdt, FDT_NONE);

    for (uint32_t i = 0; i < platform->cpu_count && i < platform->cpu_capacity; i++) {
        struct platform_cpu *cpu = &platform->cpus[i];
        uint32_t index;

        if (find_specifier(pmu, i, fdt_u32(fdt, node, "phandle", 0), &index)) {
            if (!intid(pmu, index))
                return "has an interrupt that is neither a PPI nor an SPI";
            *(pmu->is_spe ? &cpu->spe_interrupt : &cpu->pmu_interrupt) = intid(pmu, index);
            if (!pmu->is_spe)
                cpu->pmu_interrupt_edge = specifier(pmu, index, SPECIFIER_FLAGS) & FLAGS_EDGE;
        }
        node = fdt_next_cpu(fdt, node);
    }
    return NULL;
}

void fdt_parse_pmu_interrupts(struct platform *platform, const struct fdt *fdt, fdt_node gic)
{
    uint32_t left = MOST_PMU_NODES;

    for (fdt_node node = fdt->root; node != FDT_NONE && left; node = fdt_next_node(fdt, node)) {
        struct pmu_node pmu = {.is_spe = is_spe(fdt, node)};

        if (!(pmu.is_spe || is_cpu_pmu(fdt, node)) || !fdt_is_enabled(fdt, node))
            continue;

        fdt_node controller = controller_in_the_way(fdt, node, gic);

        left--;
        if (controller != FDT_NONE) {
            if (!pmu.is_spe)
                platform_copy_name(platform->pmu_interrupt_behind, fdt_compatible(fdt, controller));
            continue;
        }

        const char *problem = read_pmu(fdt, node, gic, &pmu);

        if (!problem)
            problem = assign_interrupts(platform, fdt, &pmu);
        if (problem)
            platform_add_problem(platform, fdt_name(fdt, node), problem);
    }
}
