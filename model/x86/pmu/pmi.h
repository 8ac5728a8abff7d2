/* The performance monitoring interrupt: its skid, the freeze that goes with it, and the APIC. */
#pragma once

#include "model/x86/cpu/cpu.h"

void pmi_reset(struct cpu *cpu);
/* The instruction that is retiring asks for an interrupt, which comes after the skid. */
void pmi_request(struct cpu *cpu, const struct counter *cause);
void pmi_request_now(struct cpu *cpu, const struct counter *cause);
/* Takes over an IPI that the running instruction would send to its own CPU, to deliver it late. */
void pmi_delay_self_ipi(struct cpu *cpu, uint32_t command);
/* The clock at which pmi_freeze_if_due() or pmi_send_if_due() next has work. */
/* For IBS, through its entry of the extended LVT. */
void pmi_request_for_sample(struct cpu *cpu);
uint64_t pmi_next_deadline(const struct cpu *cpu);
void pmi_freeze_if_due(struct cpu *cpu);
/* Returns whether the APIC was given an interrupt. */
bool pmi_send_if_due(struct cpu *cpu);
/* A halted core retires nothing, so the skid ends there. */
void pmi_send_before_halt(struct cpu *cpu);
/* An external interrupt or NMI was taken, or made a guest exit, before the instruction at pc. */
void pmi_note_entry(struct cpu *cpu, uint64_t pc);
