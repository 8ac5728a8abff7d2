/* The script that script= names, parsed before the take-over. */
#pragma once

#include "lib/script/parse.h"

#define SCRIPT_MAX_CODE (UINT64_C(64) << 10)

/* With `prompt` alone it is empty, and ready for lines. Without either it has no statements. */
extern struct script user_script;

/* The machine code of one of its loads. */
void (*loaded_code(uint32_t load))(uint64_t iterations);
