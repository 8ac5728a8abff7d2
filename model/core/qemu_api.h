/*
 * The part of QEMU's plugin interface, version 7, that the model uses. Debian ships no header.
 *
 * The calls are weak so that pmumodel-info links without QEMU, and so that an older QEMU gets as
 * far as reporting the version mismatch.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define QEMU_PLUGIN_VERSION 7
#define FROM_QEMU __attribute__((weak, visibility("default")))

typedef uint64_t qemu_plugin_id_t;
typedef uint32_t qemu_plugin_meminfo_t;

struct qemu_info {
    const char *target_name;
    int oldest_version;
    int version;
    bool system_emulation;
    int smp_vcpus;
    int max_vcpus;
};

/* The public fields of GLib's GArray and GByteArray. QEMU brings the library. */
struct glib_array {
    uint8_t *data;
    unsigned len;
};

struct qemu_plugin_tb;
struct qemu_plugin_insn;
struct qemu_plugin_register;
struct qemu_plugin_scoreboard;

struct qemu_plugin_reg_descriptor {
    struct qemu_plugin_register *handle;
    const char *name;
    const char *feature;
    bool is_readonly;
};

struct qemu_plugin_u64 {
    struct qemu_plugin_scoreboard *score;
    size_t offset;
};

/* What an access read or wrote, of up to 128 bits. */
struct qemu_plugin_mem_value {
    unsigned type;
    union {
        uint32_t low_word;
        uint64_t halves[2];
    };
};

enum qemu_plugin_cb_flags {
    QEMU_PLUGIN_CB_NO_REGS,
    QEMU_PLUGIN_CB_R_REGS,
    QEMU_PLUGIN_CB_RW_REGS,
    QEMU_PLUGIN_CB_RW_REGS_PC,
};

enum qemu_plugin_discon_type {
    QEMU_PLUGIN_DISCON_INTERRUPT = 1,
    QEMU_PLUGIN_DISCON_EXCEPTION = 2,
    QEMU_PLUGIN_DISCON_HOSTCALL = 4,
    QEMU_PLUGIN_DISCON_ALL = -1,
};

enum qemu_plugin_mem_rw {
    QEMU_PLUGIN_MEM_R = 1,
    QEMU_PLUGIN_MEM_W,
    QEMU_PLUGIN_MEM_RW,
};

enum qemu_plugin_cond {
    QEMU_PLUGIN_COND_NEVER,
    QEMU_PLUGIN_COND_ALWAYS,
    QEMU_PLUGIN_COND_EQ,
    QEMU_PLUGIN_COND_NE,
    QEMU_PLUGIN_COND_LT,
    QEMU_PLUGIN_COND_LE,
    QEMU_PLUGIN_COND_GT,
    QEMU_PLUGIN_COND_GE,
};

enum qemu_plugin_op {
    QEMU_PLUGIN_INLINE_ADD_U64,
    QEMU_PLUGIN_INLINE_STORE_U64,
};

typedef void (*qemu_plugin_udata_cb_t)(void *userdata);
typedef void (*qemu_plugin_vcpu_udata_cb_t)(unsigned vcpu, void *userdata);
typedef void (*qemu_plugin_vcpu_tb_trans_cb_t)(struct qemu_plugin_tb *tb, void *userdata);
typedef void (*qemu_plugin_vcpu_discon_cb_t)(unsigned vcpu, enum qemu_plugin_discon_type type,
                                             uint64_t from_pc, uint64_t to_pc, void *userdata);
typedef void (*qemu_plugin_vcpu_mem_cb_t)(unsigned vcpu, qemu_plugin_meminfo_t info, uint64_t vaddr,
                                          void *userdata);

FROM_QEMU struct glib_array *g_byte_array_new(void);
FROM_QEMU struct glib_array *g_byte_array_set_size(struct glib_array *array, unsigned length);
FROM_QEMU char *g_array_free(struct glib_array *array, int free_data);

/* Drops every callback and all translated code, then calls cb with all CPUs stopped. */
FROM_QEMU void qemu_plugin_reset(qemu_plugin_id_t id, qemu_plugin_udata_cb_t cb, void *userdata);
FROM_QEMU void qemu_plugin_register_flush_cb(qemu_plugin_id_t id, qemu_plugin_udata_cb_t cb,
                                             void *userdata);
FROM_QEMU void qemu_plugin_register_vcpu_init_cb(qemu_plugin_id_t id,
                                                 qemu_plugin_vcpu_udata_cb_t cb, void *userdata);
FROM_QEMU void qemu_plugin_register_vcpu_idle_cb(qemu_plugin_id_t id,
                                                 qemu_plugin_vcpu_udata_cb_t cb, void *userdata);
FROM_QEMU void qemu_plugin_register_vcpu_resume_cb(qemu_plugin_id_t id,
                                                   qemu_plugin_vcpu_udata_cb_t cb, void *userdata);
FROM_QEMU void qemu_plugin_register_vcpu_discon_cb(qemu_plugin_id_t id,
                                                   enum qemu_plugin_discon_type type,
                                                   qemu_plugin_vcpu_discon_cb_t cb, void *userdata);
FROM_QEMU void qemu_plugin_register_vcpu_tb_trans_cb(qemu_plugin_id_t id,
                                                     qemu_plugin_vcpu_tb_trans_cb_t cb,
                                                     void *userdata);

FROM_QEMU size_t qemu_plugin_tb_n_insns(const struct qemu_plugin_tb *tb);
FROM_QEMU struct qemu_plugin_insn *qemu_plugin_tb_get_insn(const struct qemu_plugin_tb *tb,
                                                           size_t index);
FROM_QEMU size_t qemu_plugin_insn_data(const struct qemu_plugin_insn *insn, void *out, size_t size);
FROM_QEMU size_t qemu_plugin_insn_size(const struct qemu_plugin_insn *insn);
FROM_QEMU uint64_t qemu_plugin_insn_vaddr(const struct qemu_plugin_insn *insn);

FROM_QEMU void qemu_plugin_register_vcpu_tb_exec_cb(struct qemu_plugin_tb *tb,
                                                    qemu_plugin_vcpu_udata_cb_t cb,
                                                    enum qemu_plugin_cb_flags flags,
                                                    void *userdata);
FROM_QEMU void qemu_plugin_register_vcpu_tb_exec_cond_cb(
    struct qemu_plugin_tb *tb, qemu_plugin_vcpu_udata_cb_t cb, enum qemu_plugin_cb_flags flags,
    enum qemu_plugin_cond cond, struct qemu_plugin_u64 entry, uint64_t operand, void *userdata);
FROM_QEMU void qemu_plugin_register_vcpu_insn_exec_cb(struct qemu_plugin_insn *insn,
                                                      qemu_plugin_vcpu_udata_cb_t cb,
                                                      enum qemu_plugin_cb_flags flags,
                                                      void *userdata);
FROM_QEMU void qemu_plugin_register_vcpu_insn_exec_cond_cb(
    struct qemu_plugin_insn *insn, qemu_plugin_vcpu_udata_cb_t cb, enum qemu_plugin_cb_flags flags,
    enum qemu_plugin_cond cond, struct qemu_plugin_u64 entry, uint64_t operand, void *userdata);
FROM_QEMU void qemu_plugin_register_vcpu_insn_exec_inline_per_vcpu(struct qemu_plugin_insn *insn,
                                                                   enum qemu_plugin_op op,
                                                                   struct qemu_plugin_u64 entry,
                                                                   uint64_t operand);
FROM_QEMU void qemu_plugin_register_vcpu_mem_cb(struct qemu_plugin_insn *insn,
                                                qemu_plugin_vcpu_mem_cb_t cb,
                                                enum qemu_plugin_cb_flags flags,
                                                enum qemu_plugin_mem_rw rw, void *userdata);
FROM_QEMU struct qemu_plugin_hwaddr *qemu_plugin_get_hwaddr(qemu_plugin_meminfo_t info,
                                                            uint64_t address);
FROM_QEMU uint64_t qemu_plugin_hwaddr_phys_addr(const struct qemu_plugin_hwaddr *hwaddr);
FROM_QEMU bool qemu_plugin_mem_is_store(qemu_plugin_meminfo_t info);
FROM_QEMU struct qemu_plugin_mem_value qemu_plugin_mem_get_value(qemu_plugin_meminfo_t info);
FROM_QEMU bool qemu_plugin_translate_vaddr(uint64_t address, uint64_t *physical);

FROM_QEMU struct qemu_plugin_scoreboard *qemu_plugin_scoreboard_new(size_t element_size);
FROM_QEMU void *qemu_plugin_scoreboard_find(struct qemu_plugin_scoreboard *score, unsigned vcpu);

FROM_QEMU struct glib_array *qemu_plugin_get_registers(void);
FROM_QEMU bool qemu_plugin_read_register(struct qemu_plugin_register *handle,
                                         struct glib_array *bytes);
FROM_QEMU bool qemu_plugin_write_register(struct qemu_plugin_register *handle,
                                          struct glib_array *bytes);
FROM_QEMU __attribute__((noreturn)) void qemu_plugin_set_pc(uint64_t vaddr);

FROM_QEMU bool qemu_plugin_read_memory_vaddr(uint64_t address, struct glib_array *bytes,
                                             size_t size);
FROM_QEMU bool qemu_plugin_write_memory_vaddr(uint64_t address, struct glib_array *bytes);
/* These two return 0 on success. */
FROM_QEMU int qemu_plugin_read_memory_hwaddr(uint64_t address, struct glib_array *bytes,
                                             size_t size);
FROM_QEMU int qemu_plugin_write_memory_hwaddr(uint64_t address, struct glib_array *bytes);
