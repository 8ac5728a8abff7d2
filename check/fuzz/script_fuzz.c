/* Any bytes as a script. What parses keeps to the limits, and prints as a line that means the same.
 */
#include <stdlib.h>
#include <string.h>

#include "lib/script/parse.h"
#include "lib/text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_report(uint32_t line, const char *cause)
{
    if (!line || !*cause)
        abort();
}

static void check_round_trip(const struct statement *statement, uint32_t families)
{
    struct statement again;
    struct script script = {.families = families, .statements = &again};
    struct script_line printed;
    struct script_line line;

    if (statement->verb == VERB_END || statement->workload >= WORK_FIRST_LOADED)
        return;
    line = printed = statement_text(statement, families);
    if (!script_parse_line(&script, line.text, 1) || script.count != 1 ||
        again.target != statement->target || again.check != statement->check ||
        again.low != statement->low || again.level != statement->level ||
        strcmp(statement_text(&again, families).text, printed.text) != 0)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const uint32_t families[] = {FAMILY_X86, FAMILY_ARM | FAMILY_APPLE, FAMILY_RISCV};
    static struct statement statements[SCRIPT_MAX_STATEMENTS];
    char *text = malloc(size + 2);

    for (size_t at = 0; at < ARRAY_SIZE(families); at++) {
        struct script script = {.families = families[at], .statements = statements};

        text_decode(data, size, text);
        if (!script_parse(&script, text, check_report) && script.depth)
            abort();
        if (script.executed > SCRIPT_MAX_EXECUTED || script.work > SCRIPT_MAX_TOTAL_WORK)
            abort();
        for (uint32_t index = 0; index < script.count; index++)
            check_round_trip(&statements[index], families[at]);
    }
    free(text);
    return 0;
}
