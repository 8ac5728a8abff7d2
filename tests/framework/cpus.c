#include "tests/framework/cpus.h"

#include "arch/fault.h"
#include "lib/string.h"
#include "lib/text.h"
#include "pmu/environment.h"
#include "tests/framework/results.h"
#include "tests/framework/settings.h"

#define PATIENCE_MICROSECONDS 10000000
/* A sample gives one sign of life, and a busy emulator may take this long for each event. */
#define MICROSECONDS_PER_PERIOD 1
#define PERIOD_WAITED_FOR_AT_MOST (UINT64_C(1) << 32)

enum choice {
    CHOOSE_FIRST,
    CHOOSE_TYPES,
    CHOOSE_ALL,
    CHOOSE_LIST
};

struct tested_cpu *tested_cpus;

static enum choice keyword(const char *word)
{
    static const char *const words[CHOOSE_LIST] = {"first", "types", "all"};
    enum choice choice = CHOOSE_FIRST;

    while (choice < CHOOSE_LIST && strcmp(word, words[choice]) != 0)
        choice++;
    return choice;
}

static enum choice chosen(void)
{
    return settings.cpus.count ? keyword(settings.cpus.items[0]) : CHOOSE_TYPES;
}

void cpus_check_option(void)
{
    const struct option_list *list = &settings.cpus;
    uint32_t last = MAX(machine.platform.cpu_count, 1) - 1;

    for (uint32_t at = 0; at < list->count; at++) {
        const char *item = list->items[at];
        uint64_t low;
        uint64_t high;

        if (keyword(item) != CHOOSE_LIST) {
            if (list->count > 1)
                run_refuse("cpus=%s cannot be part of a list", item);
        } else if (!number_parse_range(item, &low, &high)) {
            run_refuse("cpus=%.60s is malformed; it takes first, types, all, or numbers and "
                       "rising ranges such as 0,2-5",
                       item);
        } else if (high > last) {
            run_refuse("cpus=%.60s names a CPU that this machine lacks; its last is CPU %u", item,
                       last);
        }
    }
}

bool cpus_wanted(uint32_t number)
{
    if (chosen() != CHOOSE_LIST)
        return !number || chosen() != CHOOSE_FIRST;
    for (uint32_t at = 0; at < settings.cpus.count; at++) {
        uint64_t low;
        uint64_t high;

        if (number_parse_range(settings.cpus.items[at], &low, &high) && number >= low &&
            number <= high)
            return true;
    }
    return false;
}

struct tested_cpu *usable_cpu_from(struct tested_cpu *cpu)
{
    while (cpu && !(cpu_is_running(cpu) && cpu->pmu.driver))
        cpu = cpu->next;
    return cpu;
}

bool cpu_call(const struct tested_cpu *cpu, struct smp_request *request)
{
    uint64_t period = MIN(settings.period, PERIOD_WAITED_FOR_AT_MOST);

    return smp_call(cpu->number, request, PATIENCE_MICROSECONDS + period * MICROSECONDS_PER_PERIOD);
}

static bool call_outside_a_case(struct tested_cpu *cpu, void (*function)(void *))
{
    struct smp_request request = {.function = function, .argument = cpu};
    bool answered = cpu_call(cpu, &request);

    if (answered && request.outcome != GUARD_CRASHED)
        return true;
    run_crash("CPU %u %s outside any case: %s", cpu->number, answered ? "crashed" : "hung",
              answered ? fault_describe(&request.crash).text
                       : processors[cpu->number].problem.text);
    return false;
}

static void identify(void *context)
{
    struct tested_cpu *cpu = context;

    cpu->kind = cpu_kind();
    cpu->identity = cpu_identity();
    pmu_discover(&cpu->pmu, settings.risky);
}

/* A CPU that lacks its siblings' PMU must not stand for them. */
static const struct tested_cpu *find_type(const struct tested_cpu *cpu)
{
    const struct tested_cpu *first = NULL;

    for (const struct tested_cpu *other = tested_cpus; other; other = other->next) {
        if (other->kind == cpu->kind && other->pmu.driver)
            return other;
        if (other->kind == cpu->kind && !first)
            first = other;
    }
    return first;
}

/* As Linux numbers the PMUs of cores that it has no name for. */
static void name_type(struct tested_cpu *cpu)
{
    const char *name = cpu->type->pmu.driver ? cpu->type->pmu.name : "no_pmu";
    uint32_t namesakes = 0;
    uint32_t earlier = 0;

    for (const struct tested_cpu *other = tested_cpus; other; other = other->next) {
        if (other->type == other && !strcmp(other->pmu.driver ? other->pmu.name : "no_pmu", name)) {
            namesakes++;
            earlier += other->number < cpu->type->number;
        }
    }
    format(cpu->type_name, sizeof(cpu->type_name), "%s", name);
    if (namesakes > 1)
        format_append(cpu->type_name, sizeof(cpu->type_name), "_%u", earlier);
}

static void choose(void)
{
    bool by_type = chosen() == CHOOSE_TYPES;
    uint32_t asked_for = 0;

    for (struct tested_cpu *cpu = tested_cpus; cpu; cpu = cpu->next) {
        cpu->type = find_type(cpu);
        cpu->under_test = by_type ? cpu->type == cpu : cpus_wanted(cpu->number);
        asked_for += by_type && cpu->under_test;
    }
    /* Names do not change because a CPU fails to start. */
    for (uint32_t number = 0; !by_type && number < machine.platform.cpu_count; number++)
        asked_for += cpus_wanted(number) && processors[number].status != PROCESSOR_UNREACHABLE;
    for (struct tested_cpu *cpu = tested_cpus; cpu; cpu = cpu->next) {
        name_type(cpu);
        if (asked_for > 1)
            format(cpu->prefix, sizeof(cpu->prefix), "%s/",
                   by_type ? cpu->type_name : phrase("cpu%u", cpu->number).text);
    }
}

void cpus_discover(void)
{
    struct tested_cpu **link = &tested_cpus;

    for (uint32_t number = 0; number < machine.platform.cpu_count; number++) {
        const struct processor *processor = &processors[number];
        struct tested_cpu *cpu;

        if (processor->status == PROCESSOR_UNREACHABLE && chosen() == CHOOSE_LIST)
            run_refuse("cpus= names CPU %u, which cannot be started: %s", number,
                       processor->problem.text);
        if (processor->status != PROCESSOR_RUNNING)
            continue;
        cpu = pool_take(&machine.pool, sizeof(*cpu), 64);
        if (!cpu) {
            run_refuse("no memory for CPU %u", number);
            break;
        }
        cpu->number = number;
        if (call_outside_a_case(cpu, identify)) {
            *link = cpu;
            link = &cpu->next;
        } else if (!number) {
            break;
        }
    }
    choose();
}

/* "0-3,8" */
static struct phrase members_of(const struct tested_cpu *type)
{
    struct phrase list = {{0}};
    bool in_range = false;

    for (const struct tested_cpu *cpu = tested_cpus; cpu; cpu = cpu->next) {
        bool continues =
            cpu->next && cpu->next->type == type && cpu->next->number == cpu->number + 1;

        if (cpu->type != type)
            continue;
        if (!in_range || !continues)
            format_append(list.text, sizeof(list.text), "%s%u",
                          in_range       ? "-"
                          : list.text[0] ? ","
                                         : "",
                          cpu->number);
        in_range = continues;
    }
    return list;
}

/* Neighbours with one problem share a line. */
static void describe_absent(void)
{
    uint32_t count = machine.platform.cpu_count;

    for (uint32_t first = 1, last; first < count; first = last + 1) {
        const struct processor *processor = &processors[first];

        last = first;
        while (last + 1 < count &&
               !strcmp(processors[last + 1].problem.text, processor->problem.text))
            last++;
        if (processor->problem.text[0])
            run_note("CPU %u%s is not running: %s", first,
                     last > first ? phrase("-%u", last).text : "", processor->problem.text);
    }
}

static void describe_environment(void *context)
{
    const struct tested_cpu *cpu = context;
    struct environment environment = {0};

    environment_read(&cpu->pmu, &environment);
    /* A hypervisor need not offer the microcode's revision. */
    access_faulted(NULL);
    if (cpu == tested_cpus && environment.hypervisor.text[0])
        run_platform("hypervisor", "%s", environment.hypervisor.text);
    if (cpu == tested_cpus && environment.microcode.text[0])
        run_platform("microcode", "%s", environment.microcode.text);
    run_platform("registers", "%s:%s", cpu->type_name, environment.registers);
}

void cpus_describe(void)
{
    for (struct tested_cpu *cpu = tested_cpus; cpu; cpu = cpu->next) {
        if (cpu->type != cpu)
            continue;
        if (cpu->pmu.driver)
            run_platform("pmu", "%s: %s", cpu->type_name, cpu->pmu.description);
        else
            run_note("no PMU: %s", cpu->pmu.description);
        if (machine.platform.cpu_count > 1)
            run_platform("cpus", "%s: %s (%s)", cpu->type_name, members_of(cpu).text,
                         cpu->identity.text);
        call_outside_a_case(cpu, describe_environment);
    }
    describe_absent();
}

static void restore(void *context)
{
    struct pmu *pmu = &((struct tested_cpu *)context)->pmu;

    pmu->driver->restore(pmu);
}

void cpus_restore(void)
{
    for_each_cpu(cpu)
        call_outside_a_case(cpu, restore);
}
