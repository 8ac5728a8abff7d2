/* The branch recorders, behind one interface. */
#pragma once

#include "model/x86/cpu/msr.h"

#define LBR_INFO_MISPRED BIT64(63)

struct recorder {
    enum msr_result (*msr)(struct cpu *cpu, struct msr_access *access);
    bool (*is_enabled)(const struct cpu *cpu);
    /* Returns whether the branch passed the filters and made an entry. */
    bool (*record)(struct cpu *cpu, const struct branch *branch);
};

extern const struct recorder legacy_lbr, arch_lbr, amd_last_branch, amd_lbr_v2;

void recorder_reset(struct cpu *cpu);
enum msr_result recorder_msr(struct cpu *cpu, struct msr_access *access);
bool recorder_is_recording(const struct cpu *cpu);
/* Returns SIG_LBR_INSERT if an entry was made. */
uint32_t recorder_record(struct cpu *cpu, const struct branch *branch);
/* Clears the enable bit, as a legacy freeze does. */
void recorder_switch_off(struct cpu *cpu);
/* Age 0 is the newest. */
struct lbr_entry recorder_entry(const struct cpu *cpu, unsigned age);

/* For the recorders. The entries are a ring, whose newest is at cpu->lbr.top. */
struct lbr_entry *ring_entry(struct cpu *cpu, uint64_t age);
void ring_push(struct cpu *cpu, struct lbr_entry entry);
void ring_pop(struct cpu *cpu);
/* Cycles since the last entry, saturating at 16 bits. */
uint64_t ring_elapsed_cycles(const struct cpu *cpu);
/* Whether LBR_SELECT, which has the same bits on Intel and AMD, leaves a branch out. */
bool lbr_select_suppresses(uint64_t select, const struct branch *branch);
/* Keeps the last branch, and the last one before an interrupt or exception. */
void track_last_branch(struct cpu *cpu, const struct branch *branch);
enum msr_result last_event_msr(struct cpu *cpu, struct msr_access *access);
