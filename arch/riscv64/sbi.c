#include "arch/riscv64/sbi.h"

#include "arch/trace.h"

#define IMPL_OPENSBI 1
#define SBI_SET_TIMER 0
#define SBI_HART_GET_STATUS 2

static struct sbiret ecall(enum sbi_extension extension, uint32_t function,
                           const struct sbi_arguments *arguments)
{
    register uint64_t a0 __asm__("a0") = arguments->a[0];
    register uint64_t a1 __asm__("a1") = arguments->a[1];
    register uint64_t a2 __asm__("a2") = arguments->a[2];
    register uint64_t a3 __asm__("a3") = arguments->a[3];
    register uint64_t a4 __asm__("a4") = arguments->a[4];
    register uint64_t a6 __asm__("a6") = function;
    register uint64_t a7 __asm__("a7") = extension;

    __asm__ volatile("ecall"
                     : "+r"(a0), "+r"(a1)
                     : "r"(a2), "r"(a3), "r"(a4), "r"(a6), "r"(a7)
                     : "memory");
    return (struct sbiret){(int64_t)a0, a1};
}

struct sbiret sbi_ecall(enum sbi_extension extension, uint32_t function,
                        const struct sbi_arguments *arguments)
{
    struct trace_entry *entry;
    struct sbiret result;

    if (extension != SBI_EXT_PMU)
        return ecall(extension, function, arguments);
    entry = trace_add(TRACE_CALL, REGISTER_ID(SPACE_SBI_PMU, function), 0);
    for (uint32_t at = 0; at < ARRAY_SIZE(arguments->a); at++)
        trace_add(TRACE_ARGUMENT, at, arguments->a[at]);
    result = ecall(extension, function, arguments);
    entry->value = (uint64_t)result.error;
    return result;
}

uint64_t sbi_base(enum sbi_base_function function)
{
    struct sbiret result = sbi_call(SBI_EXT_BASE, function, 0);

    return result.error ? 0 : result.value;
}

bool sbi_has(enum sbi_extension extension)
{
    struct sbiret result = sbi_call(SBI_EXT_BASE, SBI_PROBE_EXTENSION, extension);

    return !result.error && result.value;
}

struct phrase sbi_error_name(int64_t error)
{
    static const char *const names[] = {
        "SUCCESS",
        "ERR_FAILED",
        "ERR_NOT_SUPPORTED",
        "ERR_INVALID_PARAM",
        "ERR_DENIED",
        "ERR_INVALID_ADDRESS",
        "ERR_ALREADY_AVAILABLE",
        "ERR_ALREADY_STARTED",
        "ERR_ALREADY_STOPPED",
        "ERR_NO_SHMEM",
    };
    uint64_t index = -(uint64_t)error;

    return index < ARRAY_SIZE(names) ? phrase("SBI_%s", names[index]) : phrase("error %ld", error);
}

struct phrase sbi_describe(void)
{
    static const char *const names[] = {"BBL", "OpenSBI", "Xvisor", "KVM", "RustSBI"};
    uint64_t specification = sbi_base(SBI_GET_SPEC_VERSION);
    uint64_t id = sbi_base(SBI_GET_IMPL_ID);
    uint64_t version = sbi_base(SBI_GET_IMPL_VERSION);
    struct phrase name =
        id < ARRAY_SIZE(names) ? phrase("%s", names[id]) : phrase("implementation %lu", id);
    struct phrase release = id == IMPL_OPENSBI
                                ? phrase("%u.%u", field(version, 31, 16), field(version, 15, 0))
                                : phrase("0x%lx", version);

    return phrase("SBI %u.%u of %s %s", field(specification, 30, 24), field(specification, 23, 0),
                  name.text, release.text);
}

void sbi_set_timer(uint64_t time)
{
    sbi_call(SBI_EXT_TIME, SBI_SET_TIMER, time);
}

bool sbi_hart_is(uint64_t hart, uint64_t status)
{
    struct sbiret result = sbi_call(SBI_EXT_HSM, SBI_HART_GET_STATUS, hart);

    return !result.error && result.value == status;
}
