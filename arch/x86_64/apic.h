/* The current CPU's local APIC, in xAPIC or x2APIC mode as firmware left it. */
#pragma once

#include "arch/x86_64/state.h"

#define APIC_ID 0x20
#define APIC_TPR 0x80
#define APIC_EOI 0xb0
#define APIC_SVR 0xf0
#define APIC_ISR 0x100
#define APIC_IRR 0x200
#define APIC_ICR 0x300
#define APIC_ICR_HIGH 0x310
#define APIC_LVTPC 0x340
#define APIC_LINT0 0x350

#define APIC_BASE_X2APIC BIT(10)
#define APIC_BASE_ENABLE BIT(11)
#define APIC_DELIVERY_NMI UINT32_C(0x400)
#define APIC_ICR_SELF UINT32_C(0x40000)
#define APIC_LVT_MASKED UINT32_C(0x10000)

uint32_t apic_read(uint32_t offset);
void apic_write(uint32_t offset, uint32_t value);

/* Lets the next PMI come. */
void apic_finish_pmi(const struct cpu_state *state, const struct interruption *interruption);

/* With interrupts masked: takes and drops an interrupt that the APIC has already accepted. */
void apic_withdraw(uint32_t vector);

/* AMD: masks an extended LVT entry and makes it sample_interrupt's. Releasing takes the result. */
uint32_t extended_lvt_claim(uint32_t number);
void extended_lvt_release(uint32_t claimed);

/* An IPI to one APIC id; `command` is the low half of the ICR. */
void apic_send(uint32_t destination, uint32_t command);

/* From window.S: interrupt_read_and_unmask() by IRET, and where that lets an NMI in. */
void nmi_read_and_unblock(uint64_t reader, uint64_t readings[3]);
extern const uint8_t nmi_unblocked[];

/* IA32_APIC_BASE, or 0 without an APIC. */
uint64_t apic_base_register(void);

bool apic_map(void);
void apic_enter(struct cpu_state *state);
void apic_leave(struct cpu_state *state);
