/* A user's statements as a case: from a file, or as they are typed. */
#include "lib/string.h"
#include "lib/text.h"
#include "tests/framework/case.h"
#include "tests/framework/outside.h"
#include "tests/script/file.h"
#include "tests/script/interpreter.h"

#define SCRIPT_CASE(name, summary)                                                                 \
    CASE_WITH(NULL, CASE_ONCE | CASE_NO_TRACE | CASE_NEEDS_NO_COUNTS | CASE_MAY_ONLY_REPORT,       \
              script, name, summary)

#define IDLE_SECONDS 600
#define TYPED_TEXT 16384
#define END_OF_TRANSMISSION 4
#define DELETE 0x7f

static void check_script(void)
{
    for (uint32_t at = 0; at < user_script.count; at++) {
        const struct statement *statement = &user_script.statements[at];
        struct phrase refusal = interpreter_refusal(statement);

        if (*refusal.text) {
            run_refuse("%.200s line %u: %s", settings.script, statement->line, refusal.text);
            return;
        }
    }
}

SUITE(script, 950, .only_when_named = true, .check_options = check_script);

SCRIPT_CASE(file, "the statements of the file that script= names")
{
    if (!settings.script)
        case_skip("it needs script=PATH");
    interpreter_begin();
    interpreter_run(user_script.statements, user_script.count);
}

static int32_t next_key(void)
{
    static int32_t last;
    int32_t key = NO_KEY;

    for (uint32_t waited = 0; waited < IDLE_SECONDS && key == NO_KEY; waited++) {
        key = outside.read_key(1000000);
        /* A terminal may send both for Enter. */
        if (key == '\n' && last == '\r')
            last = key = NO_KEY;
    }
    return last = key;
}

/* False at the end of input. Of a line that is too long it keeps enough to be refused. */
static bool read_line(char *line, size_t size)
{
    size_t length = 0;
    int32_t key;

    outside.echo(user_script.depth ? "     ... " : "pmutest> ");
    while ((key = next_key()) != NO_KEY && key != END_OF_TRANSMISSION && key != '\r' &&
           key != '\n') {
        if ((key == '\b' || key == DELETE) && length) {
            length--;
            outside.echo("\b \b");
        } else if (key != '\b' && key != DELETE && length < size - 1) {
            line[length++] = (char)(key ? key : ' ');
            outside.echo(phrase("%c", key >= ' ' && key < DELETE ? key : '?').text);
        }
    }
    line[length] = '\0';
    outside.echo("\n");
    return key == '\r' || key == '\n';
}

/* A bad line is dropped, and the prompt goes on. */
static void take_line(char *line, uint32_t number)
{
    struct script before = user_script;
    struct phrase refusal = {""};

    if (!script_parse_line(&user_script, line, number)) {
        case_note("line %u: %s", number, user_script.error);
        return;
    }
    if (user_script.load_count > before.load_count)
        refusal = phrase("files cannot be read any more; load it in the file that script= names");
    else if (user_script.count > before.count)
        refusal = interpreter_refusal(&user_script.statements[before.count]);
    if (*refusal.text) {
        case_note("line %u: %s", number, refusal.text);
        user_script = before;
    }
}

SCRIPT_CASE(prompt, "statements from the serial line or the keyboard, with the option prompt")
{
    /* The lines of an open repeat have to stay. */
    static char typed[TYPED_TEXT];
    const size_t line_size = 2 * (size_t)SCRIPT_MAX_LINE;
    size_t used = 0;

    if (!settings.prompt)
        case_skip("it needs the option prompt");
    interpreter_begin();
    for (uint32_t number = 1;; number++) {
        char *line = typed + used;

        if (!user_script.depth) {
            user_script.count = 0;
            user_script.executed = user_script.work = 0;
        }
        if (!read_line(line, line_size) || span_is(span_trim(span_of(line)), "quit"))
            break;
        used += strlen(line) + 1;
        take_line(line, number);
        if (!user_script.depth) {
            interpreter_run(user_script.statements, user_script.count);
            used = 0;
        } else if (used > sizeof(typed) - line_size) {
            case_note("line %u: a typed repeat has at most %zu characters; it is dropped", number,
                      sizeof(typed) - line_size);
            user_script.depth = 0;
            used = 0;
        }
    }
    if (user_script.depth)
        case_note("the repeat of line %u has no end, and did not run", user_script.open[0].line);
}
