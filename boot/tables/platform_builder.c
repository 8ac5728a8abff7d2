#include "boot/tables/platform_builder.h"

#include "lib/string.h"

void platform_begin(struct platform *platform, const char *source)
{
    struct platform_cpu *cpus = platform->cpus;
    uint32_t capacity = platform->cpu_capacity;

    memset(platform, 0, sizeof(*platform));
    platform->source = source;
    platform->cpus = cpus;
    platform->cpu_capacity = capacity;
}

static void append_printable(char *problem, const char *text, size_t limit)
{
    size_t length = strlen(problem);

    for (size_t i = 0; i < limit && text[i] && length < PLATFORM_PROBLEM_SIZE - 1; i++)
        problem[length++] = (char)(text[i] >= ' ' && text[i] <= '~' ? text[i] : '?');
    problem[length] = '\0';
}

void platform_add_problem(struct platform *platform, const char *subject, const char *text)
{
    const size_t longest_subject = 48;
    char problem[PLATFORM_PROBLEM_SIZE] = "";

    append_printable(problem, platform->source, sizeof(problem));
    append_printable(problem, ": ", sizeof(problem));
    append_printable(problem, subject, longest_subject);
    append_printable(problem, " ", sizeof(problem));
    append_printable(problem, text, sizeof(problem));

    for (uint32_t i = 0; i < platform->problem_count; i++)
        if (strcmp(platform->problems[i], problem) == 0)
            return;
    if (platform->problem_count < PLATFORM_PROBLEMS)
        memcpy(platform->problems[platform->problem_count++], problem, sizeof(problem));
}

void platform_copy_name(char name[PLATFORM_NAME_SIZE], const char *text)
{
    name[0] = '\0';
    append_printable(name, text ? text : "unnamed", PLATFORM_NAME_SIZE - 1);
}

void platform_add_cpu(struct platform *platform, const struct platform_cpu *cpu)
{
    if (platform->cpu_count < platform->cpu_capacity)
        platform->cpus[platform->cpu_count] = *cpu;
    platform->cpu_count++;
}

void platform_add_redistributors(struct platform *platform, uint64_t base, uint64_t size)
{
    if (!base || !size || base + size < base) {
        platform_add_problem(platform, "a GIC redistributor region", "has no valid address range");
    } else if (platform->gicr_count == PLATFORM_GICR_REGIONS) {
        platform_add_problem(platform, "GIC redistributor regions", "after the 1024th are ignored");
    } else {
        platform->gicr[platform->gicr_count].base = base;
        platform->gicr[platform->gicr_count++].size = size;
    }
}

bool gic_is_wired_interrupt(uint32_t intid)
{
    return (intid >= 16 && intid <= 1019) || (intid >= 1056 && intid <= 1119) ||
           (intid >= 4096 && intid <= 5119);
}

bool riscv_isa_has_extension(const char *isa, size_t limit, const char *extension)
{
    size_t wanted = strlen(extension);
    const char *terminator = memchr(isa, '\0', limit);
    size_t length = terminator ? (size_t)(terminator - isa) : limit;
    bool in_single_letters = true;

    for (size_t at = 0; at + wanted <= length; at++) {
        /* The first multi-letter extension needs no underscore before it. */
        bool starts_name = in_single_letters || isa[at - 1] == '_';
        size_t end = at + wanted;
        size_t same = 0;

        while (same < wanted && (isa[at + same] | 0x20) == extension[same])
            same++;
        if (starts_name && same == wanted &&
            (end == length || isa[end] == '_' || (isa[end] >= '0' && isa[end] <= '9')))
            return true;
        if (isa[at] == '_' || (isa[at] | 0x20) == 'x' || (isa[at] | 0x20) == 'z')
            in_single_letters = false;
    }
    return false;
}
