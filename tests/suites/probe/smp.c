/* The machine has the CPUs that firmware lists, and those of one design have one PMU. */
#include "tests/framework/case.h"

CASE_WITH(NULL, CASE_ONCE | CASE_NEEDS_NO_COUNTS | CASE_REPORTS_ABSENT_CPUS, probe, cpus,
          "the other CPUs in firmware's tables start")
{
    const char *obstacle =
        machine.platform.cpu_count > 1 ? "cpus= asks for no other CPU" : "there is only one CPU";
    uint32_t tried = 0;
    uint32_t started = 0;

    case_rule(listed_cpus_start);
    for (uint32_t number = 1; number < machine.platform.cpu_count; number++) {
        const struct processor *processor = &processors[number];

        if (processor->status == PROCESSOR_UNREACHABLE) {
            obstacle = processor->problem.text;
            case_untested("other-cpus", "%s", obstacle);
        }
        if (processor->status < PROCESSOR_STARTING)
            continue;
        tried++;
        started += !processor_failed_to_start(processor);
        expect(!processor_failed_to_start(processor),
               "expected CPU %u (id 0x%lx in %s) to start, but %s", number,
               machine.platform.cpus[number].hardware_id, machine.platform.source,
               processor->problem.text);
    }
    if (!tried)
        case_skip("%s", obstacle);
    case_measure(started + 1, "cpus", "probe.cpus.running");
}

static bool expect_same(const struct tested_cpu *cpu, const char *what, uint64_t read,
                        uint64_t expected)
{
    return expect(read == expected, "CPU %u: expected %s to be 0x%lx as on CPU %u (%s), read 0x%lx",
                  cpu->number, what, expected, cpu->type->number, cpu->type_name, read);
}

static void compare(const struct tested_cpu *cpu)
{
    const struct pmu *own = &cpu->pmu;
    const struct pmu *usual = &cpu->type->pmu;

    if (!expect(own->driver == usual->driver, "CPU %u: expected %s as on CPU %u, but found: %s",
                cpu->number, usual->description, cpu->type->number, own->description))
        return;
    expect(own->alive == usual->alive, "CPU %u: expected counters like CPU %u's, but only %s count",
           cpu->number, cpu->type->number, own->alive ? "its own" : "those");
    expect_same(cpu, "the PMU's version", own->version, usual->version);
    expect_same(cpu, "the PMU's features", own->features, usual->features);
    expect_same(cpu, "the PMU's capabilities", own->capabilities, usual->capabilities);
    if (!expect_same(cpu, "the set of counters", own->present, usual->present))
        return;
    for_each_bit(counter, own->present)
        expect_same(cpu, phrase("the width of %s", own->counters[counter].name).text,
                    own->counters[counter].width, usual->counters[counter].width);
    for (uint32_t meaning = 0; meaning < EVENT_OTHER; meaning++)
        expect_same(cpu, phrase("the set of counters for %s", own->events[meaning].name).text,
                    own->events[meaning].counters, usual->events[meaning].counters);
}

/* An operating system reads a PMU's description once for each type, and trusts it on every CPU. */
CASE_WITH(NULL, CASE_ONCE | CASE_NEEDS_NO_COUNTS, probe, siblings,
          "CPUs of one type offer the same PMU")
{
    bool compared = false;

    case_rule(siblings_alike);
    for (const struct tested_cpu *cpu = tested_cpus; cpu; cpu = cpu->next) {
        if (cpu->type != cpu && cpu->type->pmu.driver) {
            compare(cpu);
            compared = true;
        }
    }
    if (!compared)
        case_skip("no two running CPUs are of one type");
}
