/* Registers by the names that their manuals give them. */
#pragma once

#include "lib/format.h"
#include "lib/rule.h"
#include "lib/script/register_id.h"

/* All the names of one count share a slot: its bit in the PMU's masks, or its CSR's on RISC-V. */
#define SLOT_FIRST_FIRMWARE 64
#define SLOTS 128
#define NO_SLOT UINT8_MAX

/* In any letter case. Also by number: 0x38f, rdpmc:0x40000000 or S3_3_C9_C12_0. 0 if unknown. */
uint64_t register_named(const char *name, uint32_t families);

/* What register_named() takes back. */
struct phrase register_name(uint64_t id, uint32_t families);

bool register_has_name(uint64_t id, uint32_t families);
uint8_t register_slot(uint64_t id);
