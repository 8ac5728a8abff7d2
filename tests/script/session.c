#include "tests/script/session.h"

#include "arch/fault.h"
#include "tests/framework/case.h"

/* In one statement. More is a storm, which masks the source. */
#define INTERRUPTS_ALLOWED 64

_Static_assert(LEVEL_COUNT == SCRIPT_LEVELS, "a script's levels are the CPU's");

static void take_interrupt(struct interruption *interruption, void *context)
{
    struct session *session = context;
    const struct statement *waiting = session->waiting;

    if (waiting && waiting->target)
        session->reading_at_interrupt = script_read(waiting->target);
    if (waiting && workload_contains(script_workload(waiting->workload), interruption->pc))
        interruption->pc = script_workload(waiting->workload)->end;
    session->waiting = NULL;
    session->interrupts++;
    if (script_hold_interrupt(session->family, interruption))
        session->connected = false;
}

static void connect(struct session *session)
{
    if (session->has_interrupt && !session->connected)
        interrupt_connect(&overflow_interrupt, ROUTE_IRQ, take_interrupt, session, READER_NONE,
                          INTERRUPTS_ALLOWED);
    session->connected = true;
}

static void unmask(struct session *session)
{
    cpu_current()->interrupts[INTERRUPT_OVERFLOW].allowed = INTERRUPTS_ALLOWED;
    if (session->has_interrupt)
        interrupts_unmask();
}

static void mask(struct session *session)
{
    interrupts_mask();
    connect(session);
}

static void settle(struct session *session)
{
    if (session->unsettled && session->settle)
        workload_plain.run(plain_iterations(session->settle));
    session->unsettled = false;
}

static void end_session(void *context)
{
    struct session *session = context;

    script_reset();
    session->pmu = NULL;
}

void session_begin(struct session *session, struct pmu *pmu)
{
    *session = (struct session){.pmu = pmu,
                                .family = pmu->driver->family,
                                .has_interrupt = !overflow_interrupt.unavailable(ROUTE_IRQ)};
    for (uint32_t slot = 0; slot < SLOTS; slot++)
        session->count_masks[slot] = script_count_mask(pmu, slot);
    case_defer(end_session, session);
    session_reset(session);
}

void session_reset(struct session *session)
{
    pmu_reset(session->pmu);
    script_reset();
    /* A flag or an interrupt that was on its way arrives now, and is thrown away. */
    session->unsettled = true;
    settle(session);
    pmu_acknowledge(session->pmu, pmu_overflowed(session->pmu));
    interrupt_disconnect(&overflow_interrupt);
    session->connected = false;
    connect(session);
    session->interrupts = 0;
    access_faulted(NULL);
}

struct access {
    uint64_t id, value;
};

static void read_there(uint64_t argument)
{
    struct access *access = (struct access *)argument;

    access->value = script_read(access->id);
}

static void write_there(uint64_t argument)
{
    const struct access *access = (const struct access *)argument;

    script_write(access->id, access->value);
}

static void run_at(const struct statement *statement, void (*entry)(uint64_t), uint64_t argument)
{
    struct work work;

    if (statement->level == LEVEL_UNSTATED) {
        entry(argument);
        return;
    }
    work = work_at((enum level)statement->level, entry, argument);
    if (statement->unmasked || statement->verb == VERB_WAIT)
        level_run(&work);
    else
        script_run_masked(&work);
}

static void execute_read(struct session *session, const struct statement *statement,
                         struct outcome *outcome)
{
    struct access access = {statement->target, 0};

    settle(session);
    run_at(statement, read_there, (uintptr_t)&access);
    outcome->value = access.value;
    if (statement->slot == NO_SLOT || cpu_current()->access_faults)
        return;
    outcome->gain =
        (access.value - session->readings[statement->slot]) & session->count_masks[statement->slot];
    session->readings[statement->slot] = access.value;
}

static void execute_write(const struct session *session, const struct statement *statement)
{
    struct access access = {statement->target, statement->value};

    if (statement->negative && statement->slot != NO_SLOT)
        access.value &= session->count_masks[statement->slot];
    run_at(statement, write_there, (uintptr_t)&access);
}

static void execute_run(struct session *session, const struct statement *statement)
{
    uint32_t workload = statement->workload;
    void (*entry)(uint64_t) = workload < WORK_EXITS    ? script_workload(workload)->run
                              : workload == WORK_EXITS ? script_exits
                              : workload == WORK_TIMER_CALLS
                                  ? script_firmware.timer_calls
                                  : session->loaded[workload - WORK_FIRST_LOADED];

    if (statement->unmasked) {
        settle(session);
        unmask(session);
    }
    run_at(statement, entry, statement->value);
    if (statement->unmasked)
        mask(session);
}

static void execute_wait(struct session *session, const struct statement *statement,
                         struct outcome *outcome)
{
    const struct workload *workload = script_workload(statement->workload);

    session->waiting = statement;
    unmask(session);
    if (session->waiting)
        run_at(statement, workload->run,
               statement->value / workload->per_iteration[TALLY_INSTRUCTIONS] + 1);
    mask(session);
    outcome->error = session->waiting != NULL;
    outcome->value = session->reading_at_interrupt;
    session->waiting = NULL;
    session->interrupts = 0;
}

static void count_interrupts(struct session *session, const struct statement *statement,
                             struct outcome *outcome)
{
    uint64_t stretch = plain_iterations(statement->value / LINGER_DIVISOR);

    settle(session);
    unmask(session);
    for (uint32_t done = 0; done < LINGER_DIVISOR && session->interrupts < statement->low; done++)
        workload_plain.run(stretch);
    workload_plain.run(statement->low ? stretch : plain_iterations(statement->value));
    mask(session);
    outcome->value = session->interrupts;
    session->interrupts = 0;
}

static bool is_expected(const struct statement *statement, const struct outcome *outcome)
{
    uint64_t span = statement->high - statement->low;

    if (outcome->fault_level != NO_FAULT)
        return statement->check == CHECK_FAULT &&
               (statement->fault_level == LEVEL_UNSTATED ||
                statement->fault_level == outcome->fault_level) &&
               (outcome->fault_cause & statement->mask) == statement->low;
    switch (statement->check) {
    case CHECK_BITS:
        return (outcome->value & statement->mask) == statement->low;
    case CHECK_RANGE:
        return outcome->value - statement->low <= span;
    case CHECK_GAIN:
        return outcome->gain - statement->low <= span;
    case CHECK_FAULT:
        return false;
    case CHECK_ERROR:
        return outcome->error == statement->low;
    case CHECK_RETURN:
        return outcome->error == statement->low && outcome->value == statement->high;
    default:
        return statement->verb != VERB_WAIT || !outcome->error;
    }
}

bool session_execute(struct session *session, const struct statement *statement,
                     struct outcome *outcome)
{
    struct fault fault;

    outcome->error = 0;
    switch (statement->verb) {
    case VERB_READ:
        execute_read(session, statement, outcome);
        break;
    case VERB_WRITE:
        execute_write(session, statement);
        break;
    case VERB_CALL:
        outcome->error =
            script_firmware.call(statement->target, statement->arguments, &outcome->value);
        break;
    case VERB_RUN:
        execute_run(session, statement);
        break;
    case VERB_WAIT:
        execute_wait(session, statement, outcome);
        break;
    case VERB_INTERRUPTS:
        count_interrupts(session, statement, outcome);
        break;
    case VERB_SETTLE:
        session->settle = statement->value;
        break;
    default:
        session_reset(session);
    }
    session->unsettled = statement->verb != VERB_READ;
    outcome->fault_level = access_faulted(&fault) ? (uint8_t)fault.taken_to : NO_FAULT;
    if (outcome->fault_level != NO_FAULT)
        outcome->fault_cause = (uint8_t)(fault.cause >> script_cause_shift & FAULT_CAUSE_MASK);
    return is_expected(statement, outcome);
}

static struct phrase describe_outcome(const struct statement *statement,
                                      const struct outcome *outcome, uint32_t family)
{
    struct phrase name = register_name(statement->target, family);
    struct phrase place = statement->level == LEVEL_UNSTATED
                              ? phrase("%s", "")
                              : phrase(" in %s", level_name((enum level)statement->level));
    struct phrase action = statement->verb == VERB_WRITE
                               ? phrase("writing 0x%lx to %s", statement->value, name.text)
                           : statement->verb == VERB_READ ? phrase("reading %s", name.text)
                                                          : phrase("the workload");
    const char *error = script_error_name(outcome->error);

    if (outcome->fault_level != NO_FAULT)
        return phrase("but %s%s faulted to %s, with cause 0x%x", action.text, place.text,
                      level_name((enum level)outcome->fault_level), outcome->fault_cause);
    if (statement->verb == VERB_WRITE)
        return phrase("but %s%s did not fault", action.text, place.text);
    if (statement->verb == VERB_INTERRUPTS)
        return phrase("took %lu; %s", outcome->value, overflow_interrupt.describe(ROUTE_IRQ).text);
    if (statement->verb == VERB_CALL)
        return phrase("but %s returned %s and 0x%lx", name.text,
                      error ? error : phrase("%ld", (int64_t)outcome->error).text, outcome->value);
    if (statement->check == CHECK_GAIN)
        return phrase("but %s gained %lu and read 0x%lx%s", name.text, outcome->gain,
                      outcome->value, place.text);
    return phrase("read 0x%lx from %s%s", outcome->value, name.text, place.text);
}

struct script_line session_describe(const struct session *session,
                                    const struct statement *statement,
                                    const struct outcome *outcome)
{
    uint32_t family = session->family;
    struct script_line line;

    if (statement->verb == VERB_WAIT && outcome->error)
        format(line.text, sizeof(line.text), "expected an interrupt within %lu instructions; %s",
               statement->value, overflow_interrupt.describe(ROUTE_IRQ).text);
    else
        format(line.text, sizeof(line.text), "expected %s, %s",
               expectation_text(statement, family).text,
               describe_outcome(statement, outcome, family).text);
    return line;
}
