#include "tests/script/interpreter.h"

#include "arch/fault.h"
#include "tests/framework/case.h"
#include "tests/script/file.h"
#include "tests/script/session.h"

/* Printing takes far longer than an access, so it waits until the script ends or this many wait. */
#define REPORTS_HELD 256

RULE(script_expectation, "The PMU does what the script expects.",
     "The PMU departs from the architecture, or the script expects more than is promised.",
     SPEC(ANY, "the script"));

static struct interpreter {
    struct tested_cpu *cpu;
    const struct statement *first, *next, *end;
    struct loop {
        const struct statement *body;
        uint64_t left;
    } loops[SCRIPT_MAX_DEPTH];
    uint32_t depth;
    uint64_t settle;

    struct report {
        const struct statement *statement;
        struct outcome outcome;
        bool met;
    } reports[REPORTS_HELD];
    uint32_t report_count;
    bool checked;
} interpreter;

static struct tested_cpu *cpu_numbered(uint64_t number)
{
    for_each_cpu(cpu) {
        if (cpu->number == number)
            return cpu;
    }
    return NULL;
}

struct phrase interpreter_refusal(const struct statement *statement)
{
    uint32_t highest =
        MAX(statement->level % LEVEL_UNSTATED, statement->fault_level % LEVEL_UNSTATED);
    bool takes_interrupts =
        statement->verb == VERB_WAIT || statement->verb == VERB_INTERRUPTS || statement->unmasked;
    const char *no_interrupt = takes_interrupts ? overflow_interrupt.unavailable(ROUTE_IRQ) : NULL;

    if (statement->verb == VERB_CPU && !cpu_numbered(statement->value))
        return phrase("CPU %lu is not running, or has no PMU", statement->value);
    if (highest > cpu_level())
        return phrase("the image runs in %s, so it cannot reach %s", level_name(cpu_level()),
                      level_name((enum level)highest));
    return phrase("%s", no_interrupt ? no_interrupt : "");
}

/* A CPU's PMU and session last from its first statement to the end of the case. */
static struct session *session_of(struct pmu *pmu)
{
    static struct session **sessions;
    struct session **session;

    if (!sessions)
        sessions = pool_take(&machine.pool, machine.platform.cpu_count * sizeof(struct session *),
                             sizeof(struct session *));
    session = sessions ? &sessions[interpreter.cpu->number] : NULL;
    if (session && !*session)
        *session = pool_take(&machine.pool, sizeof(**session), sizeof(uint64_t));
    if (!session || !*session)
        case_error("there is no memory for a script on one more CPU");
    if (!(*session)->pmu) {
        session_begin(*session, pmu);
        for (uint32_t load = 0; load < user_script.load_count; load++)
            (*session)->loaded[load] = loaded_code(load);
        script_sync_code((const void *)machine.user_code, machine.user_code_size);
    }
    return *session;
}

static void print_report(const struct session *session, const struct report *report)
{
    const struct statement *statement = report->statement;
    const struct outcome *outcome = &report->outcome;
    struct phrase name = register_name(statement->target, session->pmu->driver->family);
    const char *error = script_error_name(outcome->error);

    if (!report->met)
        case_fail("line %u: %s", statement->line,
                  session_describe(session, statement, outcome).text);
    else if (statement->verb == VERB_PRINT)
        case_print("%s", statement->text);
    else if (statement->verb == VERB_CALL)
        case_print("%s = %s, 0x%lx", name.text,
                   error ? error : phrase("%ld", (int64_t)outcome->error).text, outcome->value);
    else
        case_print("%s = 0x%lx (%lu)", name.text, outcome->value, outcome->value);
}

static void print_reports(const struct session *session)
{
    for (uint32_t at = 0; at < interpreter.report_count; at++)
        print_report(session, &interpreter.reports[at]);
    interpreter.report_count = 0;
}

static void execute(struct session *session, const struct statement *statement)
{
    struct report *report = &interpreter.reports[interpreter.report_count];
    bool prints =
        statement->check == CHECK_NOTHING &&
        (statement->verb == VERB_PRINT || (statement->target && statement->verb != VERB_WRITE));

    report->statement = statement;
    report->met =
        statement->verb == VERB_PRINT || session_execute(session, statement, &report->outcome);
    interpreter.checked |= statement->check != CHECK_NOTHING || statement->verb == VERB_WAIT;
    if ((prints || !report->met) && ++interpreter.report_count == REPORTS_HELD)
        print_reports(session);
}

static void take_next(struct session *session)
{
    const struct statement *statement = interpreter.next++;

    if (statement->verb == VERB_REPEAT) {
        interpreter.loops[interpreter.depth++] = (struct loop){interpreter.next, statement->value};
    } else if (statement->verb != VERB_END) {
        execute(session, statement);
    } else if (--interpreter.loops[interpreter.depth - 1].left) {
        interpreter.next = interpreter.loops[interpreter.depth - 1].body;
        case_progress("script", (uint64_t)(statement - interpreter.first),
                      (uint64_t)(interpreter.end - interpreter.first));
    } else {
        interpreter.depth--;
    }
}

/* Up to the next `cpu`. */
static void run_here(struct pmu *pmu, void *unused)
{
    struct session *session = session_of(pmu);

    (void)unused;
    case_rule(script_expectation);
    session->settle = interpreter.settle;
    while (interpreter.next < interpreter.end && interpreter.next->verb != VERB_CPU)
        take_next(session);
    interpreter.settle = session->settle;
    print_reports(session);
    if (interpreter.checked)
        case_pass_rule(NULL);
}

void interpreter_begin(void)
{
    interpreter = (struct interpreter){.cpu = usable_cpu_from(tested_cpus)};
    if (!interpreter.cpu)
        case_skip("no PMU: %s", tested_cpus->pmu.description);
}

void interpreter_run(const struct statement *statements, uint32_t count)
{
    interpreter.first = interpreter.next = statements;
    interpreter.end = statements + count;
    while (interpreter.next < interpreter.end) {
        if (interpreter.next->verb == VERB_CPU)
            interpreter.cpu = cpu_numbered(interpreter.next++->value);
        else
            case_on_cpu(interpreter.cpu, run_here, NULL);
    }
}
