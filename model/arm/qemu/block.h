/*
 * Following execution. Whole blocks go into the tally, one callback each, and a callback stops in
 * the middle of a block only at the instruction where something is due.
 *
 * QEMU runs one translation at every address that maps the code, so a block knows only its offset
 * in its page.
 */
#pragma once

#include "model/arm/cpu/cpu.h"

/* Per CPU: the index in a block at which block_on_stop() is wanted, or 0. */
extern struct qemu_plugin_u64 block_stop_index;

/*
 * Not 0 while a hypervisor's blocks go unseen, because nothing counts there and nothing is due.
 * That can change only at an exception, its return or a register access, and each of those ends it.
 */
extern struct qemu_plugin_u64 block_host_unseen;
void block_on_host_entry(unsigned vcpu, void *block);
void block_watch_host(const struct arm_cpu *cpu);

/* Retires the current block's instructions before index. */
void block_retire_to(struct arm_cpu *cpu, unsigned index);
/* After settling in the middle of a block: acts on what is due, and may leave the block. */
void block_replan(struct arm_cpu *cpu);
uint64_t block_address(const struct block *block, unsigned index);

void block_on_entry(unsigned vcpu, void *block);
void block_on_stop(unsigned vcpu, void *index);
void block_on_hidden_direction(unsigned vcpu, void *instruction);
void block_on_wait(unsigned vcpu, void *index);
void block_on_access(unsigned vcpu, qemu_plugin_meminfo_t info, uint64_t address, void *block);
void block_on_store_exclusive(unsigned vcpu, qemu_plugin_meminfo_t info, uint64_t address,
                              void *block);
void block_on_exception(unsigned vcpu, enum qemu_plugin_discon_type type, uint64_t from,
                        uint64_t to, void *unused);
