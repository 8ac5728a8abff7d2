#include "tests/framework/trace.h"

#include "arch/trace.h"
#include "lib/string.h"
#include "tests/framework/results.h"

#define LINES_SHOWN 24
#define SBI_COUNTER_START REGISTER_ID(SPACE_SBI_PMU, 3)
#define SBI_COUNTER_STOP REGISTER_ID(SPACE_SBI_PMU, 4)

struct step {
    struct statement statement;
    uint64_t result;
    bool is_unnamed_work;
};

static uint64_t first_entry;

/* Built before anything is printed, since the console may make entries of its own. */
static struct listing {
    struct step steps[TRACE_ENTRIES];
    uint32_t count;
    uint8_t level;     /* of the accesses from here on */
    struct step *last; /* what the entry before made, or NULL */
} listing;

void trace_restart(void)
{
    first_entry = access_trace.count;
}

static void add_step(enum verb verb, uint64_t target, uint64_t value)
{
    listing.last = &listing.steps[listing.count++];
    *listing.last = (struct step){statement_of(verb, target, value), value, false};
}

static void add_access(enum verb verb, uint64_t id, uint64_t value, uint32_t family)
{
    listing.last = NULL;
    if (!register_has_name(id, family) && register_space(id) != SPACE_RDPMC)
        return;
    add_step(verb, id, value);
    /* Those come from a gate or a handler, at the top level. */
    if (verb != VERB_CALL && register_space(id) != SPACE_APIC)
        listing.last->statement.level = listing.level;
}

const struct workload *script_workload(enum script_workload workload)
{
    static const struct workload *const workloads[WORK_EXITS] = {
        [WORK_PLAIN] = &workload_plain,
        [WORK_BRANCHY] = &workload_branchy,
        [WORK_DIVIDE] = &workload_divide,
        [WORK_CACHEMISS] = &workload_cachemiss,
        [WORK_SERIALISING] = &workload_serialising,
        [WORK_RETURNS] = &workload_returns,
    };

    return workloads[workload];
}

static void add_work(uint64_t entry, uint64_t argument)
{
    uint8_t workload = 0;

    while (workload < WORK_EXITS && (uintptr_t)script_workload(workload)->run != entry)
        workload++;
    add_step(VERB_RUN, 0, argument);
    listing.last->statement.workload = workload;
    listing.last->is_unnamed_work = workload == WORK_EXITS;
    listing.last->result = entry;
}

static void set_level(uint8_t level)
{
    struct step *work = listing.last;

    listing.level = LEVEL_UNSTATED;
    if (level == LEVEL_UNSTATED || !work)
        return;
    work->statement.level = level;
    /* A workload makes no access, so any that follows is a handler's. */
    if (work->is_unnamed_work && work->result != (uintptr_t)workload_launch)
        listing.level = level;
}

static void add_entry(const struct trace_entry *entry, uint32_t family)
{
    enum trace_kind kind = (enum trace_kind)(entry->kind_and_subject >> TRACE_KIND_SHIFT);
    uint64_t subject = entry->kind_and_subject & low_bits(TRACE_KIND_SHIFT);
    struct statement *last = listing.last ? &listing.last->statement : NULL;

    if (kind == TRACE_NAMED_READ || kind == TRACE_NAMED_WRITE)
        subject = register_named((const char *)subject, family);
    if (kind == TRACE_READ || kind == TRACE_NAMED_READ) {
        add_access(VERB_READ, subject, entry->value, family);
    } else if (kind == TRACE_WRITE || kind == TRACE_NAMED_WRITE) {
        add_access(VERB_WRITE, subject, entry->value, family);
    } else if (kind == TRACE_CALL) {
        add_access(VERB_CALL, subject, entry->value, family);
    } else if (kind == TRACE_WORK) {
        add_work(subject, entry->value);
    } else if (kind == TRACE_LEVEL) {
        set_level((uint8_t)entry->value);
    } else if (kind == TRACE_ARGUMENT && last && last->verb == VERB_CALL) {
        last->arguments[subject % CALL_ARGUMENTS] = entry->value;
    } else if (kind == TRACE_FAULT && last && last->verb <= VERB_READ) {
        last->check = CHECK_FAULT;
        last->fault_level = (uint8_t)entry->value;
    }
}

/* Where a gate is a call, the work was entered ahead of the calls that open it. */
static void move_work_behind_calls(void)
{
    for (struct step *work = listing.steps; work < listing.steps + listing.count; work++) {
        struct step *end = listing.steps + listing.count;
        struct step *after = work + 1;
        struct step moved = *work;
        bool started = false;

        if (work->statement.verb != VERB_RUN)
            continue;
        for (; after < end && after->statement.verb != VERB_RUN &&
               !(started && after->statement.target == SBI_COUNTER_STOP);
             after++)
            started |= after->statement.target == SBI_COUNTER_START;
        if (after == end || after->statement.verb == VERB_RUN)
            continue;
        memmove(work, work + 1, (size_t)(after - work - 1) * sizeof(*work));
        work = after - 1;
        *work = moved;
    }
}

static void print_step(const struct step *step, uint32_t family)
{
    const struct statement *statement = &step->statement;
    const char *error = script_error_name(step->result);

    if (step->is_unnamed_work)
        run_print("# the case's own code runs at %s",
                  script_level_name(statement->level % LEVEL_UNSTATED, family));
    else if (statement->verb == VERB_CALL && error)
        run_print("%s  # %s", statement_text(statement, family).text, error);
    else if (statement->verb == VERB_READ && statement->check != CHECK_FAULT)
        run_print("%s  # 0x%lx", statement_text(statement, family).text, step->result);
    else
        run_print("%s", statement_text(statement, family).text);
}

void trace_print(enum pmu_family family)
{
    uint64_t end = access_trace.count;
    uint64_t start = end - MIN(end - first_entry, TRACE_ENTRIES);
    uint32_t shown;

    listing.count = 0;
    listing.level = LEVEL_UNSTATED;
    listing.last = NULL;
    for (uint64_t at = start; at < end; at++)
        add_entry(&access_trace.entries[at % TRACE_ENTRIES], family);
    move_work_behind_calls();
    shown = MIN(listing.count, LINES_SHOWN);
    if (shown)
        run_print("# %s that led here", start == first_entry && shown == listing.count
                                            ? "the accesses"
                                            : "the last accesses");
    for (uint32_t at = listing.count - shown; at < listing.count; at++)
        print_step(&listing.steps[at], family);
}
