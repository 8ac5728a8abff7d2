/* What can be known about an instruction before it runs. */
#pragma once

#include "model/core/qemu_api.h"

#define PAGE_OFFSET_MASK 0xfffU
#define MAX_INSTRUCTION_LENGTH 15

enum operation {
    OP_ORDINARY,
    OP_SOFTWARE_INTERRUPT,
    /* The model takes part in running these. */
    OP_CPUID,
    OP_RDMSR,
    OP_WRMSR,
    OP_RDPMC,
    OP_VMRUN,
    OP_WRITE_CR8,
    OP_HLT,
};

/*
 * QEMU reuses translated code wherever its page is mapped, so only the offset in the page is
 * known. There is one of these for each offset and encoding.
 */
struct instruction {
    uint32_t signals; /* both SIG_COND bits for a conditional branch */
    uint16_t offset;
    uint8_t length;
    uint8_t bytes[MAX_INSTRUCTION_LENGTH];
    enum operation operation;
    int32_t displacement; /* of a relative branch */
    uint8_t opcode;
    bool loads_register;      /* a MOV from memory */
    uint8_t general_register; /* that it writes, or that OP_WRITE_CR8 reads */
    struct instruction *next_in_bucket;
};

const struct instruction *decode(const struct qemu_plugin_insn *insn);
/* Quick enough for all of firmware: whether it is CPUID, RDMSR, WRMSR, RDPMC, VMRUN or MOV CR8. */
bool decode_is_register_access(const struct qemu_plugin_insn *insn);
/* Takes the last opcode byte. */
bool decode_jcc_is_taken(uint8_t opcode, uint64_t rflags);
