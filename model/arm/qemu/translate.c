#include "model/arm/qemu/translate.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "model/arm/cpu/decode.h"
#include "model/arm/pmu/firmware.h"
#include "model/arm/pmu/reset.h"
#include "model/arm/qemu/block.h"
#include "model/arm/qemu/identity.h"
#include "model/arm/qemu/psci.h"
#include "model/arm/qemu/slowness.h"
#include "model/arm/qemu/sysreg.h"
#include "model/arm/qemu/tables.h"
#include "model/core/config.h"

#define NOP 0xd503201f

static qemu_plugin_id_t plugin_id;
static bool following;

static void *allocated(void *memory)
{
    if (!memory) {
        model_refuse("out of memory");
        abort();
    }
    return memory;
}

static uint32_t fetch(const struct qemu_plugin_insn *insn)
{
    uint32_t word;

    return qemu_plugin_insn_data(insn, &word, sizeof(word)) == sizeof(word) ? word : NOP;
}

/*
 * A hypervisor's own code is counted a block at a time, which is several times quicker. An overflow
 * there is noticed at the end of its block, and its memory accesses miss no cache.
 */
static bool is_hypervisor_code(void)
{
    return model_config.hypervisor &&
           (cpu_current_el() == 2 ||
            (cpu_read(REG_HCR_EL2) & (HCR_EL2_VM | HCR_EL2_TGE)) != HCR_EL2_VM);
}

static void follow_instruction(struct block *block, struct qemu_plugin_insn *insn,
                               uint32_t instruction, unsigned index, bool closely)
{
    uint64_t packed = decode_packed(instruction);

    block->packed_before[index + 1] = block->packed_before[index] + packed;
    block->exit = (uint8_t)decode_branch(instruction);
    block->hides_direction = decode_hides_direction(instruction);
    if (!closely && !block->hides_direction && !decode_is_wait(instruction))
        return;
    if (index > 0)
        qemu_plugin_register_vcpu_insn_exec_cond_cb(insn, block_on_stop, QEMU_PLUGIN_CB_RW_REGS_PC,
                                                    QEMU_PLUGIN_COND_EQ, block_stop_index, index,
                                                    translate_argument(index));
    slowness_instrument(insn, instruction, index);
    if (block->hides_direction)
        qemu_plugin_register_vcpu_insn_exec_cb(insn, block_on_hidden_direction,
                                               QEMU_PLUGIN_CB_R_REGS,
                                               translate_argument(instruction));
    else if (decode_is_wait(instruction))
        qemu_plugin_register_vcpu_insn_exec_cb(insn, block_on_wait, QEMU_PLUGIN_CB_RW_REGS_PC,
                                               translate_argument(index));
    else if (packed == PACKED(STORE_EXCLUSIVE))
        qemu_plugin_register_vcpu_mem_cb(insn, block_on_store_exclusive, QEMU_PLUGIN_CB_NO_REGS,
                                         QEMU_PLUGIN_MEM_W, block);
    else if (packed & (PACKED(LOAD) | PACKED(STORE)))
        qemu_plugin_register_vcpu_mem_cb(insn, block_on_access, QEMU_PLUGIN_CB_NO_REGS,
                                         QEMU_PLUGIN_MEM_RW, block);
}

/* Never freed: QEMU does not say when it drops one translation, and a CPU may still point here. */
static struct block *follow_block(struct qemu_plugin_tb *tb, size_t count, bool closely)
{
    struct block *block = allocated(calloc(1, sizeof(*block) + (count + 1) * sizeof(uint64_t)));
    uint64_t start = qemu_plugin_insn_vaddr(qemu_plugin_tb_get_insn(tb, 0));

    block->offset = start & PAGE_OFFSET_MASK;
    block->count = (uint16_t)count;
    block->next_offset = (start + count * INSTRUCTION_SIZE) & PAGE_OFFSET_MASK;
    if (closely)
        qemu_plugin_register_vcpu_tb_exec_cb(tb, block_on_entry, QEMU_PLUGIN_CB_RW_REGS_PC, block);
    else
        qemu_plugin_register_vcpu_tb_exec_cond_cb(
            tb, block_on_host_entry, QEMU_PLUGIN_CB_RW_REGS_PC,
            decode_branch(fetch(qemu_plugin_tb_get_insn(tb, count - 1))) == OCC_ERET
                ? QEMU_PLUGIN_COND_ALWAYS
                : QEMU_PLUGIN_COND_EQ,
            block_host_unseen, 0, block);
    return block;
}

static void on_translate(struct qemu_plugin_tb *tb, void *unused)
{
    size_t count = qemu_plugin_tb_n_insns(tb);
    bool closely = following && !is_hypervisor_code();
    struct block *block = following ? follow_block(tb, count, closely) : NULL;
    static pthread_once_t first_block = PTHREAD_ONCE_INIT;
    uint32_t previous = NOP;

    (void)unused;
    pthread_once(&first_block, tables_amend_device_tree);
    for (unsigned index = 0; index < count; index++) {
        struct qemu_plugin_insn *insn = qemu_plugin_tb_get_insn(tb, index);
        uint32_t instruction = fetch(insn);

        identity_instrument_successor(insn, previous);
        psci_instrument(insn, instruction);
        previous = instruction;
        if (block)
            follow_instruction(block, insn, instruction, index, closely);
        else
            tables_instrument(insn, instruction);
        if (decode_is_system_access(instruction))
            sysreg_instrument(insn, instruction, index, count == 1);
    }
}

static void on_cpu_created(unsigned vcpu, void *unused)
{
    (void)unused;
    cpu_reset(vcpu);
}

static void register_callbacks(void)
{
    qemu_plugin_register_vcpu_init_cb(plugin_id, on_cpu_created, NULL);
    qemu_plugin_register_vcpu_tb_trans_cb(plugin_id, on_translate, NULL);
    if (following)
        qemu_plugin_register_vcpu_discon_cb(plugin_id, QEMU_PLUGIN_DISCON_ALL, block_on_exception,
                                            NULL);
}

static void on_translations_dropped(void *unused)
{
    (void)unused;
    following = true;
    for (unsigned i = 0; i < arm_cpu_count; i++)
        arm_cpus[i].attention |= ATTEND_LEVEL;
    register_callbacks();
}

bool translate_is_following(void)
{
    return following;
}

void translate_start_following(void)
{
    qemu_plugin_reset(plugin_id, on_translations_dropped, NULL);
}

void translate_install(qemu_plugin_id_t id, unsigned cpu_count)
{
    size_t size = cpu_count * sizeof(*arm_cpus);

    plugin_id = id;
    arm_cpu_count = cpu_count;
    arm_cpus = memset(allocated(aligned_alloc(_Alignof(struct arm_cpu), size)), 0, size);
    block_host_unseen.score = qemu_plugin_scoreboard_new(sizeof(uint64_t));
    block_stop_index.score = qemu_plugin_scoreboard_new(sizeof(uint64_t));
    following = firmware_leaves_counters_running();
    register_callbacks();
}
