/* Calls to the Supervisor Binary Interface, which firmware or a hypervisor implements. */
#pragma once

#include "lib/format.h"

enum sbi_extension {
    SBI_EXT_LEGACY_PUTCHAR = 0x01,
    SBI_EXT_LEGACY_GETCHAR = 0x02,
    SBI_EXT_LEGACY_SHUTDOWN = 0x08,
    SBI_EXT_BASE = 0x10,
    SBI_EXT_IPI = 0x735049,
    SBI_EXT_HSM = 0x48534d,
    SBI_EXT_PMU = 0x504d55,
    SBI_EXT_DBCN = 0x4442434e,
    SBI_EXT_RFENCE = 0x52464e43,
    SBI_EXT_SRST = 0x53525354,
    SBI_EXT_TIME = 0x54494d45,
};

enum sbi_base_function {
    SBI_GET_SPEC_VERSION,
    SBI_GET_IMPL_ID,
    SBI_GET_IMPL_VERSION,
    SBI_PROBE_EXTENSION,
    SBI_GET_MVENDORID,
    SBI_GET_MARCHID,
    SBI_GET_MIMPID,
};

enum sbi_error {
    SBI_SUCCESS = 0,
    SBI_ERR_FAILED = -1,
    SBI_ERR_NOT_SUPPORTED = -2,
    SBI_ERR_INVALID_PARAM = -3,
    SBI_ERR_DENIED = -4,
    SBI_ERR_INVALID_ADDRESS = -5,
    SBI_ERR_ALREADY_AVAILABLE = -6,
    SBI_ERR_ALREADY_STARTED = -7,
    SBI_ERR_ALREADY_STOPPED = -8,
    SBI_ERR_NO_SHMEM = -9,
};

#define SBI_VERSION(major, minor) ((major) << 24 | (minor))
#define SBI_HART_STARTED 0
#define SBI_HART_STOPPED 1
#define MVENDORID_THEAD 0x5b7

struct sbiret {
    int64_t error;
    uint64_t value;
};

struct sbi_arguments {
    uint64_t a[5];
};

struct sbiret sbi_ecall(enum sbi_extension extension, uint32_t function,
                        const struct sbi_arguments *arguments);

/* Arguments that are left out are zero. */
#define sbi_call(extension, function, ...)                                                         \
    sbi_ecall(extension, function, &(struct sbi_arguments){{__VA_ARGS__}})

/* 0 from an implementation so old that it lacks the base extension. */
uint64_t sbi_base(enum sbi_base_function function);
bool sbi_has(enum sbi_extension extension);

/* "SBI_ERR_INVALID_PARAM" */
struct phrase sbi_error_name(int64_t error);

/* "SBI 2.0 of OpenSBI 1.6" */
struct phrase sbi_describe(void);

void sbi_set_timer(uint64_t time);
bool sbi_hart_is(uint64_t hart, uint64_t status);
