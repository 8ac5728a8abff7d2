/* Text to statements. */
#pragma once

#include "lib/script/statement.h"

#define SCRIPT_MAX_BYTES (UINT64_C(256) << 10)
#define SCRIPT_MAX_STATEMENTS 4096
#define SCRIPT_MAX_LINE 200
#define SCRIPT_MAX_DEPTH 4
#define SCRIPT_MAX_EXECUTED 10000000 /* statements, with every repeat counted */
#define SCRIPT_MAX_WORK 1000000000   /* iterations or instructions, in one statement */
#define SCRIPT_MAX_TOTAL_WORK UINT64_C(100000000000)
#define SCRIPT_MAX_LOADS 8
#define SCRIPT_DEFAULT_WITHIN 1000000

struct script {
    uint32_t families;
    struct statement *statements; /* room for SCRIPT_MAX_STATEMENTS */
    uint32_t count;

    /* Workload WORK_FIRST_LOADED + n is loads[n]. */
    struct script_load {
        const char *name, *path;
        uint32_t line;
    } loads[SCRIPT_MAX_LOADS];
    uint32_t load_count;

    /* The repeats that are open. */
    struct script_repeat {
        uint32_t line;
        uint64_t times; /* with those around it */
    } open[SCRIPT_MAX_DEPTH];
    uint32_t depth;

    uint64_t executed, work, settle;
    char error[200];
};

/*
 * Adds one line, which is cut up in place and has to outlive the script. On false, `error` has the
 * cause and the script is as it was.
 */
bool script_parse_line(struct script *script, char *line, uint32_t number);

/* A whole text. Calls `report` for each bad line, and returns how many there were. */
uint32_t script_parse(struct script *script, char *text,
                      void (*report)(uint32_t line, const char *cause));
