#include "lib/script/parse.h"

#include "lib/string.h"
#include "lib/text.h"

struct parser {
    struct script *script;
    struct statement *statement;
    const char *word; /* the next one; empty at the end of the line */
    char *rest;
};

static bool fail(struct parser *parser, const char *pattern, ...) PRINTF_LIKE(2);

static bool fail(struct parser *parser, const char *pattern, ...)
{
    FORMAT_ARGUMENTS(parser->script->error, pattern);
    return false;
}

static bool fail_for_want_of(struct parser *parser, const char *what)
{
    if (!*parser->word)
        return fail(parser, "expected %s, but the line ends", what);
    return fail(parser, "expected %s, found '%.40s'", what, parser->word);
}

static bool is_blank(char letter)
{
    return letter == ' ' || letter == '\t';
}

static char *skip_blanks(char *text)
{
    while (is_blank(*text))
        text++;
    return text;
}

static const char *advance(struct parser *parser)
{
    const char *taken = parser->word;
    char *end = skip_blanks(parser->rest);

    parser->word = end;
    while (*end && !is_blank(*end))
        end++;
    parser->rest = *end ? end + 1 : end;
    *end = '\0';
    return taken;
}

static bool same_word(const char *left, const char *right)
{
    while (*left && lower_case(*left) == lower_case(*right))
        left++, right++;
    return !*left && !*right;
}

static bool accept(struct parser *parser, const char *word)
{
    return word && same_word(parser->word, word) && advance(parser);
}

static bool parse_signed(const char **text, uint64_t *value)
{
    bool negative = **text == '-';

    *text += negative;
    if (!number_parse(text, value) || (negative && *value > BIT(63)))
        return false;
    *value = negative ? -*value : *value;
    return true;
}

static bool take_number(struct parser *parser, const char *what, uint64_t *value)
{
    const char *text = parser->word;

    if (!parse_signed(&text, value) || *text)
        return fail_for_want_of(parser, phrase("%s (decimal or 0x hex, 64 bits)", what).text);
    return advance(parser);
}

static bool take_bounded(struct parser *parser, const char *what, uint64_t least, uint64_t most)
{
    const char *text = parser->word;
    uint64_t *value = &parser->statement->value;

    if (!number_parse(&text, value) || *text || *value < least || *value > most)
        return fail_for_want_of(parser, phrase("%s from %lu to %lu", what, least, most).text);
    return advance(parser);
}

/* N or LOW..HIGH. Sets `check` to say which. */
static bool take_range(struct parser *parser)
{
    struct statement *statement = parser->statement;
    const char *text = parser->word;
    bool good = parse_signed(&text, &statement->low);

    statement->high = statement->low;
    statement->check = good && !strncmp(text, "..", 2) ? CHECK_RANGE : CHECK_BITS;
    if (statement->check == CHECK_RANGE) {
        text += 2;
        good = parse_signed(&text, &statement->high);
    }
    if (!good || *text)
        return fail_for_want_of(parser, "a number or LOW..HIGH (decimal or 0x hex, 64 bits)");
    return advance(parser);
}

static bool take_amount(struct parser *parser, enum check check)
{
    if (!take_range(parser))
        return false;
    parser->statement->check = (uint8_t)check;
    return parser->statement->low <= parser->statement->high ||
           fail(parser, "the range ends below its start");
}

static bool take_level(struct parser *parser, uint8_t *level)
{
    uint32_t families = parser->script->families;
    bool arm = families & (FAMILY_ARM | FAMILY_APPLE);

    for (*level = 0; *level < (arm ? SCRIPT_LEVELS : SCRIPT_LEVELS - 1); ++*level) {
        if (accept(parser, script_level_name(*level, families)) ||
            accept(parser, script_level_name(*level, 0)))
            return true;
    }
    return fail_for_want_of(parser, arm ? "EL0, EL1 or EL2" : "user or kernel");
}

static bool take_target(struct parser *parser, bool function)
{
    struct statement *statement = parser->statement;

    statement->target = register_named(parser->word, parser->script->families);
    if (!statement->target || (register_space(statement->target) == SPACE_SBI_PMU) != function)
        return fail_for_want_of(parser, function ? "a function of the SBI's PMU extension"
                                                 : "a register of this architecture");
    statement->slot = register_slot(statement->target);
    return advance(parser);
}

static bool workload_named(const struct script *script, const char *name, uint8_t *workload)
{
    for (*workload = 0; *workload < WORK_FIRST_LOADED + script->load_count; ++*workload) {
        const char *known = *workload < WORK_FIRST_LOADED
                                ? script_workload_name(*workload, script->families)
                                : script->loads[*workload - WORK_FIRST_LOADED].name;

        if (known && same_word(known, name))
            return true;
    }
    return false;
}

static bool take_workload(struct parser *parser)
{
    if (!workload_named(parser->script, parser->word, &parser->statement->workload))
        return fail_for_want_of(parser, "plain, branchy, divide, cachemiss, serialising, exits or "
                                        "a name from an earlier load");
    return advance(parser);
}

static bool take_fault(struct parser *parser)
{
    if (parser->statement->check != CHECK_NOTHING)
        return fail(parser, "an access that faults has no value to expect");
    parser->statement->check = CHECK_FAULT;
    if (accept(parser, "to") && !take_level(parser, &parser->statement->fault_level))
        return false;
    if (!accept(parser, "cause"))
        return true;
    parser->statement->mask = FAULT_CAUSE_MASK;
    return take_number(parser, "a cause", &parser->statement->low) &&
           (parser->statement->low <= FAULT_CAUSE_MASK || fail(parser, "a cause is at most 63"));
}

/* What may follow a statement's operands, in any order. */
static bool take_clauses(struct parser *parser)
{
    struct statement *statement = parser->statement;
    bool access = statement->verb == VERB_READ || statement->verb == VERB_WRITE;
    bool waits = statement->verb == VERB_WAIT;
    bool good = true;

    while (good) {
        if ((access || waits || statement->verb == VERB_RUN) && accept(parser, "at"))
            good = take_level(parser, &statement->level);
        else if (access && accept(parser, "faults"))
            good = take_fault(parser);
        else if (statement->check == CHECK_BITS && accept(parser, "mask"))
            good = take_number(parser, "a mask", &statement->mask);
        else if ((waits || statement->verb == VERB_INTERRUPTS) && accept(parser, "within"))
            good = take_bounded(parser, "a number of instructions", 1, SCRIPT_MAX_WORK);
        else if (waits && accept(parser, "read"))
            good = take_target(parser, false);
        else if (statement->verb == VERB_RUN && accept(parser, "unmasked"))
            statement->unmasked = true;
        else
            return !*parser->word || fail_for_want_of(parser, "the end of the line");
    }
    return false;
}

static bool parse_write(struct parser *parser)
{
    enum register_space space;

    if (!take_target(parser, false))
        return false;
    space = register_space(parser->statement->target);
    /* The CSRs from 0xc00 up are read-only by their numbers. */
    if (space == SPACE_RDPMC || space == SPACE_FIRMWARE_COUNTER ||
        (space == SPACE_CSR && field(parser->statement->target, 11, 10) == 3))
        return fail(parser, "that can only be read");
    parser->statement->negative = *parser->word == '-';
    return take_number(parser, "a value", &parser->statement->value);
}

static bool parse_read(struct parser *parser)
{
    return take_target(parser, false);
}

static bool parse_expect(struct parser *parser)
{
    struct statement *statement = parser->statement;

    if (accept(parser, "interrupts")) {
        statement->verb = VERB_INTERRUPTS;
        statement->value = SCRIPT_DEFAULT_WITHIN;
        return take_amount(parser, CHECK_RANGE);
    }
    if (!take_target(parser, false))
        return false;
    if (accept(parser, "at") && !take_level(parser, &statement->level))
        return false;
    if (accept(parser, "faults"))
        return take_fault(parser);
    if (accept(parser, "gained"))
        return statement->slot != NO_SLOT ? take_amount(parser, CHECK_GAIN)
                                          : fail(parser, "only a count can gain");
    statement->mask = UINT64_MAX;
    return take_range(parser);
}

static bool parse_call(struct parser *parser)
{
    struct statement *statement = parser->statement;

    if (!take_target(parser, true))
        return false;
    for (uint32_t at = 0; *parser->word && !same_word(parser->word, "returns"); at++) {
        if (at == CALL_ARGUMENTS)
            return fail(parser, "a call has at most %u arguments", CALL_ARGUMENTS);
        if (!take_number(parser, "an argument", &statement->arguments[at]))
            return false;
    }
    if (!accept(parser, "returns"))
        return true;
    while (script_error_name(statement->low) && !accept(parser, script_error_name(statement->low)))
        statement->low--;
    if (!script_error_name(statement->low) &&
        !take_number(parser, "SBI_SUCCESS, an SBI_ERR_ name or a number", &statement->low))
        return false;
    statement->check = *parser->word ? CHECK_RETURN : CHECK_ERROR;
    return !*parser->word || take_number(parser, "a value", &statement->high);
}

static bool parse_run(struct parser *parser)
{
    return take_workload(parser) &&
           take_bounded(parser, "a number of iterations", 1, SCRIPT_MAX_WORK);
}

static bool parse_wait(struct parser *parser)
{
    parser->statement->value = SCRIPT_DEFAULT_WITHIN;
    if (!take_workload(parser))
        return false;
    return parser->statement->workload < WORK_EXITS ||
           fail(parser, "wait cannot cut that workload short; use run with unmasked");
}

static bool parse_settle(struct parser *parser)
{
    return take_bounded(parser, "a number of instructions", 0, SCRIPT_MAX_WORK);
}

static bool parse_cpu(struct parser *parser)
{
    return take_bounded(parser, "a CPU's number", 0, UINT16_MAX);
}

static bool parse_repeat(struct parser *parser)
{
    if (parser->script->depth == SCRIPT_MAX_DEPTH)
        return fail(parser, "repeats nest at most %u deep", SCRIPT_MAX_DEPTH);
    return take_bounded(parser, "a number of times", 1, SCRIPT_MAX_EXECUTED);
}

static bool parse_end(struct parser *parser)
{
    return parser->script->depth || fail(parser, "this end has no repeat");
}

/* Takes the next word and all that follows it. */
static char *take_rest(struct parser *parser)
{
    char *text = (char *)parser->word;

    if (*parser->rest)
        text[strlen(text)] = ' ';
    parser->word = "";
    return text;
}

static bool parse_load(struct parser *parser)
{
    struct script *script = parser->script;
    const char *name = parser->word;
    uint8_t workload;

    if (script->load_count == SCRIPT_MAX_LOADS)
        return fail(parser, "a script loads at most %u files", SCRIPT_MAX_LOADS);
    if (workload_named(script, name, &workload))
        return fail(parser, "there is already a workload named '%.40s'", name);
    advance(parser);
    if (!*parser->word)
        return fail_for_want_of(parser, "a name and a path");
    script->loads[script->load_count] =
        (struct script_load){name, take_rest(parser), parser->statement->line};
    return true;
}

static bool parse_print(struct parser *parser)
{
    parser->statement->text = take_rest(parser);
    return true;
}

static bool parse_statement(struct parser *parser)
{
    static const struct {
        const char *name;
        enum verb verb;
        bool (*operands)(struct parser *parser);
    } verbs[] = {
        {"write", VERB_WRITE, parse_write},    {"read", VERB_READ, parse_read},
        {"expect", VERB_READ, parse_expect},   {"call", VERB_CALL, parse_call},
        {"run", VERB_RUN, parse_run},          {"wait", VERB_WAIT, parse_wait},
        {"settle", VERB_SETTLE, parse_settle}, {"reset", VERB_RESET, NULL},
        {"cpu", VERB_CPU, parse_cpu},          {"repeat", VERB_REPEAT, parse_repeat},
        {"end", VERB_END, parse_end},          {"load", VERB_LOAD, parse_load},
        {"print", VERB_PRINT, parse_print},
    };

    for (size_t at = 0; at < ARRAY_SIZE(verbs); at++) {
        if (accept(parser, verbs[at].name)) {
            parser->statement->verb = (uint8_t)verbs[at].verb;
            return (!verbs[at].operands || verbs[at].operands(parser)) && take_clauses(parser);
        }
    }
    return fail_for_want_of(parser, "write, read, expect, call, run, wait, settle, reset, cpu, "
                                    "repeat, end, load or print");
}

/* What is well formed, and still cannot work. */
static bool check_sense(struct parser *parser)
{
    const struct statement *statement = parser->statement;
    enum register_space space = register_space(statement->target);
    bool calls_firmware =
        parser->script->families & FAMILY_RISCV && statement->verb == VERB_RUN &&
        (statement->workload == WORK_EXITS || statement->workload == WORK_TIMER_CALLS);
    bool privileged =
        statement->verb != VERB_WAIT &&
        (space == SPACE_APIC || space == SPACE_CR4_BIT || space == SPACE_FIRMWARE_COUNTER);

    if (statement->check == CHECK_BITS && statement->low & ~statement->mask)
        return fail(parser, "the value has bits outside the mask, so it could never match");
    if (statement->level == 0 && (privileged || calls_firmware))
        return fail(parser, "that cannot be done at user level");
    return true;
}

static bool add_statement(struct parser *parser)
{
    struct script *script = parser->script;
    const struct statement *statement = parser->statement;
    uint64_t times = script->depth ? script->open[script->depth - 1].times : 1;
    bool works = statement->verb == VERB_RUN || statement->verb == VERB_WAIT ||
                 statement->verb == VERB_INTERRUPTS;
    uint64_t work = times * ((works ? statement->value : 0) + script->settle);

    if (script->count == SCRIPT_MAX_STATEMENTS)
        return fail(parser, "a script has at most %u statements", SCRIPT_MAX_STATEMENTS);
    if (script->executed + times * (statement->verb == VERB_REPEAT ? statement->value : 1) >
        SCRIPT_MAX_EXECUTED)
        return fail(parser, "with its repeats, a script runs at most %u statements",
                    SCRIPT_MAX_EXECUTED);
    if (script->work + work > SCRIPT_MAX_TOTAL_WORK)
        return fail(parser, "with its repeats, a script runs at most %lu iterations and waits",
                    SCRIPT_MAX_TOTAL_WORK);
    script->executed += times;
    script->work += work;
    if (statement->verb == VERB_SETTLE)
        script->settle = MAX(script->settle, statement->value);
    if (statement->verb == VERB_REPEAT)
        script->open[script->depth++] =
            (struct script_repeat){statement->line, times * statement->value};
    script->depth -= statement->verb == VERB_END;
    if (statement->verb == VERB_LOAD)
        script->load_count++;
    else
        script->statements[script->count++] = *statement;
    return true;
}

/* Drops the comment and the blanks around it, and the mark that a log puts ahead of a script. */
static char *trim(char *line)
{
    static const char log_mark[] = "# | ";
    char *end;

    line = skip_blanks(line);
    if (!strncmp(line, log_mark, strlen(log_mark)))
        line += strlen(log_mark);
    end = strchr(line, '#');
    end = end ? end : line + strlen(line);
    while (end > line && is_blank(end[-1]))
        end--;
    *end = '\0';
    return line;
}

bool script_parse_line(struct script *script, char *line, uint32_t number)
{
    struct statement statement = statement_of(VERB_END, 0, 0);
    struct parser parser = {script, &statement, "", trim(line)};

    statement.line = number;
    if (strlen(parser.rest) > SCRIPT_MAX_LINE)
        return fail(&parser, "a statement has at most %u characters", SCRIPT_MAX_LINE);
    for (const char *at = parser.rest; *at; at++) {
        if ((*at < ' ' || *at > '~') && *at != '\t')
            return fail(&parser, "the byte 0x%02x is not printable ASCII", (uint8_t)*at);
    }
    advance(&parser);
    return !*parser.word ||
           (parse_statement(&parser) && check_sense(&parser) && add_statement(&parser));
}

uint32_t script_parse(struct script *script, char *text,
                      void (*report)(uint32_t line, const char *cause))
{
    uint32_t errors = 0;

    for (uint32_t number = 1; *text; number++) {
        char *line = text;
        char *end = line;

        while (*end && *end != '\n' && *end != '\r')
            end++;
        text = end + (!strncmp(end, "\r\n", 2) ? 2 : *end != '\0');
        *end = '\0';
        if (!script_parse_line(script, line, number)) {
            report(number, script->error);
            errors++;
        }
    }
    if (script->depth && !errors++)
        report(script->open[script->depth - 1].line, "this repeat has no end");
    return errors;
}
