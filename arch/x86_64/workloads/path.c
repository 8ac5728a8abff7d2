#include "arch/workloads/path.h"

#include "arch/x86_64/state.h"

#define IA32_STAR 0xc0000081
#define IA32_LSTAR 0xc0000082
#define IA32_FMASK 0xc0000084
#define EFER_SCE BIT(0)

extern const uint8_t path_system_call[];

const struct path *path_get(enum path_name name)
{
    return path_table[name];
}

static void run_with_system_calls(const struct path *path, const struct toggle *toggle)
{
    struct {
        uint32_t msr;
        uint64_t ours, theirs;
    } registers[] = {
        {IA32_STAR, (uint64_t)KERNEL_CS << 32, 0},
        {IA32_LSTAR, (uintptr_t)path_system_call, 0},
        {IA32_FMASK, 0, 0},
        {IA32_EFER, msr_read(IA32_EFER) | EFER_SCE, 0},
    };

    for (size_t at = 0; at < ARRAY_SIZE(registers); at++) {
        registers[at].theirs = msr_read(registers[at].msr);
        msr_write(registers[at].msr, registers[at].ours);
    }
    path->run(toggle);
    for (size_t at = 0; at < ARRAY_SIZE(registers); at++)
        msr_write(registers[at].msr, registers[at].theirs);
}

void path_run(const struct path *path, const struct toggle *toggle)
{
    if (path == path_get(PATH_ALL_TYPES))
        run_with_system_calls(path, toggle);
    else
        path->run(toggle);
}
