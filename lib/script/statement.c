#include "lib/script/statement.h"

#define LARGEST_DECIMAL 9
#define SMALLEST_NEGATIVE (-1000000)

#define APPEND(line, ...) format_append((line)->text, sizeof((line)->text), __VA_ARGS__)

const char *script_level_name(uint32_t level, uint32_t families)
{
    static const char *const common[SCRIPT_LEVELS] = {"user", "kernel", "hypervisor"};
    static const char *const arm[SCRIPT_LEVELS] = {"EL0", "EL1", "EL2"};

    return (families & (FAMILY_ARM | FAMILY_APPLE) ? arm : common)[level];
}

const char *script_workload_name(uint32_t workload, uint32_t families)
{
    static const char *const names[WORK_FIRST_LOADED] = {
        "plain", "branchy", "divide", "cachemiss", "serialising", "returns", "exits", "set_timer"};

    if (workload == WORK_TIMER_CALLS && !(families & FAMILY_RISCV))
        return NULL;
    return workload < WORK_FIRST_LOADED ? names[workload] : NULL;
}

const char *script_error_name(uint64_t error)
{
    static const char *const names[] = {
        "SBI_SUCCESS",
        "SBI_ERR_FAILED",
        "SBI_ERR_NOT_SUPPORTED",
        "SBI_ERR_INVALID_PARAM",
        "SBI_ERR_DENIED",
        "SBI_ERR_INVALID_ADDRESS",
        "SBI_ERR_ALREADY_AVAILABLE",
        "SBI_ERR_ALREADY_STARTED",
        "SBI_ERR_ALREADY_STOPPED",
        "SBI_ERR_NO_SHMEM",
    };

    return -error < ARRAY_SIZE(names) ? names[-error] : NULL;
}

static struct phrase number_text(uint64_t value)
{
    return value <= LARGEST_DECIMAL ? phrase("%lu", value) : phrase("0x%lx", value);
}

static struct phrase signed_text(uint64_t value)
{
    return (int64_t)value < 0 && (int64_t)value >= SMALLEST_NEGATIVE ? phrase("%ld", (int64_t)value)
                                                                     : number_text(value);
}

static struct phrase amount_text(const struct statement *statement)
{
    return statement->low == statement->high ? phrase("%lu", statement->low)
                                             : phrase("%lu..%lu", statement->low, statement->high);
}

static struct phrase result_text(const struct statement *statement)
{
    const char *name = script_error_name(statement->low);
    struct phrase text = name ? phrase("%s", name) : signed_text(statement->low);

    if (statement->check == CHECK_RETURN)
        APPEND(&text, " %s", number_text(statement->high).text);
    return text;
}

struct phrase expectation_text(const struct statement *statement, uint32_t families)
{
    if (statement->verb == VERB_INTERRUPTS)
        return phrase("%s interrupt%s", amount_text(statement).text,
                      statement->low == 1 && statement->high == 1 ? "" : "s");
    switch (statement->check) {
    case CHECK_BITS:
        return statement->mask == UINT64_MAX
                   ? phrase("0x%lx", statement->low)
                   : phrase("0x%lx under the mask 0x%lx", statement->low, statement->mask);
    case CHECK_RANGE:
        return phrase("0x%lx to 0x%lx", statement->low, statement->high);
    case CHECK_GAIN:
        return phrase("a gain of %s", amount_text(statement).text);
    case CHECK_FAULT:
        return phrase("a fault%s%s%s", statement->fault_level == LEVEL_UNSTATED ? "" : " to ",
                      statement->fault_level == LEVEL_UNSTATED
                          ? ""
                          : script_level_name(statement->fault_level, families),
                      statement->mask ? phrase(" with cause 0x%x", (uint32_t)statement->low).text
                                      : "");
    case CHECK_ERROR:
    case CHECK_RETURN:
        return result_text(statement);
    default:
        return phrase("no fault");
    }
}

static void append_read(struct script_line *line, const struct statement *statement,
                        const char *target)
{
    APPEND(line, "%s %s", statement->check == CHECK_NOTHING ? "read" : "expect", target);
    if (statement->check == CHECK_BITS)
        APPEND(line, " %s", number_text(statement->low).text);
    if (statement->check == CHECK_BITS && statement->mask != UINT64_MAX)
        APPEND(line, " mask 0x%lx", statement->mask);
    if (statement->check == CHECK_RANGE)
        APPEND(line, " %s..%s", number_text(statement->low).text,
               number_text(statement->high).text);
    if (statement->check == CHECK_GAIN)
        APPEND(line, " gained %s", amount_text(statement).text);
}

static void append_call(struct script_line *line, const struct statement *statement,
                        const char *target)
{
    uint32_t count = CALL_ARGUMENTS;

    while (count && !statement->arguments[count - 1])
        count--;
    APPEND(line, "call %s", target);
    for (uint32_t at = 0; at < count; at++)
        APPEND(line, " %s", signed_text(statement->arguments[at]).text);
    if (statement->check != CHECK_NOTHING)
        APPEND(line, " returns %s", result_text(statement).text);
}

struct script_line statement_text(const struct statement *statement, uint32_t families)
{
    struct script_line line = {""};
    struct phrase target = register_name(statement->target, families);
    const char *workload = script_workload_name(statement->workload, families);

    switch (statement->verb) {
    case VERB_WRITE:
        APPEND(&line, "write %s %s", target.text,
               statement->negative ? phrase("-%lu", -statement->value).text
                                   : number_text(statement->value).text);
        break;
    case VERB_READ:
        append_read(&line, statement, target.text);
        break;
    case VERB_CALL:
        append_call(&line, statement, target.text);
        break;
    case VERB_RUN:
        APPEND(&line, "run %s %lu%s", workload, statement->value,
               statement->unmasked ? " unmasked" : "");
        break;
    case VERB_WAIT:
        APPEND(&line, "wait %s within %lu%s%s", workload, statement->value,
               statement->target ? " read " : "", statement->target ? target.text : "");
        break;
    case VERB_INTERRUPTS:
        APPEND(&line, "expect interrupts %s within %lu", amount_text(statement).text,
               statement->value);
        break;
    case VERB_SETTLE:
        APPEND(&line, "settle %lu", statement->value);
        break;
    case VERB_CPU:
        APPEND(&line, "cpu %lu", statement->value);
        break;
    case VERB_REPEAT:
        APPEND(&line, "repeat %lu", statement->value);
        break;
    case VERB_PRINT:
        APPEND(&line, "print %s", statement->text);
        break;
    default:
        APPEND(&line, "%s", statement->verb == VERB_RESET ? "reset" : "end");
    }
    if (statement->level != LEVEL_UNSTATED)
        APPEND(&line, " at %s", script_level_name(statement->level, families));
    if (statement->check == CHECK_FAULT)
        APPEND(&line, " faults");
    if (statement->check == CHECK_FAULT && statement->fault_level != LEVEL_UNSTATED)
        APPEND(&line, " to %s", script_level_name(statement->fault_level, families));
    if (statement->check == CHECK_FAULT && statement->mask)
        APPEND(&line, " cause 0x%x", (uint32_t)statement->low);
    return line;
}
