#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "lib/script/parse.h"
#include "lib/text.h"

static struct statement statements[SCRIPT_MAX_STATEMENTS];
static struct script script;
static char text[SCRIPT_MAX_BYTES], errors[4096];

static void collect(uint32_t line, const char *cause)
{
    format_append(errors, sizeof(errors), "%u: %s\n", line, cause);
}

static uint32_t parse_bytes(uint32_t families, const void *bytes, size_t size)
{
    script = (struct script){.families = families, .statements = statements};
    errors[0] = '\0';
    text_decode(bytes, size, text);
    return script_parse(&script, text, collect);
}

static uint32_t parse(uint32_t families, const char *source)
{
    return parse_bytes(families, source, strlen(source));
}

/* The numbers are from the manuals, and the encodings from the assembler. */
static void names_reach_their_registers(void **state)
{
    static const struct {
        const char *name;
        uint64_t id;
        uint32_t family, slot;
    } registers[] = {
        {"IA32_A_PMC3", MSR_ID(0x4c4), FAMILY_INTEL, 3},
        {"IA32_PMC_FX2_CTR", MSR_ID(0x1988), FAMILY_INTEL, 34},
        {"RDPMC_FIXED1", REGISTER_ID(SPACE_RDPMC, 0x40000001), FAMILY_INTEL, 33},
        {"PERF_CTL5", MSR_ID(0xc001020a), FAMILY_AMD, NO_SLOT},
        {"IbsOpCtl", MSR_ID(0xc0011033), FAMILY_AMD, NO_SLOT},
        {"0xc0011020", MSR_ID(0xc0011020), FAMILY_AMD, NO_SLOT},
        {"PMEVCNTR30_EL0", SYSREG_ID(3, 3, 14, 11, 6), FAMILY_ARM, 30},
        {"PMEVTYPER9_EL0", SYSREG_ID(3, 3, 14, 13, 1), FAMILY_ARM, NO_SLOT},
        {"BRBTGT17_EL1", SYSREG_ID(2, 1, 8, 1, 6), FAMILY_ARM, NO_SLOT},
        {"PMC8_EL1", SYSREG_ID(3, 2, 15, 9, 0), FAMILY_APPLE, 8},
        {"hpmcounter31", REGISTER_ID(SPACE_CSR, 0xc1f), FAMILY_RISCV, 31},
    };

    (void)state;
    for (size_t at = 0; at < ARRAY_SIZE(registers); at++) {
        assert_int_equal(register_named(registers[at].name, registers[at].family),
                         registers[at].id);
        assert_string_equal(register_name(registers[at].id, registers[at].family).text,
                            registers[at].name);
        assert_int_equal(register_slot(registers[at].id), registers[at].slot);
    }
    assert_int_equal(register_named("s3_3_c9_c12_0", FAMILY_ARM),
                     register_named("pmcr_el0", FAMILY_ARM));
    assert_int_equal(register_named("PMEVCNTR31_EL0", FAMILY_ARM), 0);
    assert_int_equal(register_named("S3_0_C1_C0_0", FAMILY_ARM), 0);
    assert_int_equal(register_named("PMCR_EL0", FAMILY_X86), 0);
    assert_int_equal(register_named("S3_5_C9_C9_0", FAMILY_ARM),
                     register_named("PMSCR_EL12", FAMILY_ARM));
}

static void statements_print_as_they_were_written(void **state)
{
    static const char *const lines[] = {
        "write PMEVCNTR0_EL0 -1000 at EL1",
        "write PMCR_EL0 1 at EL0 faults to EL1",
        "write PMCR_EL0 1 at EL0 faults to EL1 cause 0x18",
        "read PMCCNTR_EL0",
        "expect PMOVSSET_EL0 1 mask 0x3f",
        "expect PMCCNTR_EL0 0xfffffffffffffff0..0x10",
        "expect PMCCNTR_EL0 gained 10..20",
        "expect PMEVCNTR30_EL0 faults",
        "expect interrupts 1..2 within 500",
        "run branchy 7 unmasked at EL0",
        "wait plain within 99 read PMCCNTR_EL0 at EL1",
        "call sbi_pmu_counter_start 3 1 1 -1000 returns SBI_ERR_ALREADY_STARTED",
        "print two  words",
    };

    (void)state;
    for (size_t at = 0; at < ARRAY_SIZE(lines); at++) {
        assert_int_equal(parse(FAMILY_ARM | FAMILY_RISCV, lines[at]), 0);
        assert_string_equal(statement_text(statements, FAMILY_ARM | FAMILY_RISCV).text, lines[at]);
    }
}

static void a_bad_line_gets_its_number_and_cause(void **state)
{
    static const char *const cases[][2] = {
        {"\n\nwirte IA32_PMC0 1", "3: expected write, read"},
        {"write IA32_PMC8 1", "1: expected a register of this architecture, found 'IA32_PMC8'"},
        {"write IA32_PMC0", "but the line ends"},
        {"write IA32_PMC0 1,000", "found '1,000'"},
        {"write IA32_PMC0 0x10000000000000000", "64 bits"},
        {"write IA32_PMC0 1 2", "expected the end of the line, found '2'"},
        {"write RDPMC0 1", "can only be read"},
        {"write LVTPC 1 at user", "cannot be done at user level"},
        {"expect IA32_PMC0 3 mask 1", "could never match"},
        {"expect LVTPC gained 1", "only a count can gain"},
        {"expect interrupts 2..1", "ends below its start"},
        {"run plain 0", "from 1 to 1000000000"},
        {"run plain 1 at EL2", "expected user or kernel"},
        {"run mine 1", "an earlier load"},
        {"load plain x", "already a workload"},
        {"end", "1: this end has no repeat"},
        {"reset\nrepeat 2\nreset", "2: this repeat has no end"},
        {"repeat 2\nrepeat 2\nrepeat 2\nrepeat 2\nrepeat 2", "5: repeats nest at most 4 deep"},
        {"repeat 10000\nrepeat 10000", "2: with its repeats, a script runs at most 10000000"},
        {"repeat 1000\nrun plain 1000000000\nend", "2: with its repeats"},
        {"write IA32_PMC0 \342\210\2225", "the byte 0xe2"},
    };

    (void)state;
    for (size_t at = 0; at < ARRAY_SIZE(cases); at++) {
        assert_int_not_equal(parse(FAMILY_X86, cases[at][0]), 0);
        if (!strstr(errors, cases[at][1]))
            fail_msg("'%s' gave '%s'", cases[at][0], errors);
    }
}

static void the_statements_have_a_limit(void **state)
{
    static char source[6 * (SCRIPT_MAX_STATEMENTS + 1) + 1];

    (void)state;
    for (size_t at = 0; at <= SCRIPT_MAX_STATEMENTS; at++)
        memcpy(source + 6 * at, "reset\n", 7);
    assert_int_equal(parse(FAMILY_X86, source), 1);
    assert_string_equal(errors, "4097: a script has at most 4096 statements\n");
}

static void editors_and_logs_leave_the_same_script(void **state)
{
    static const char *const variants[] = {
        "reset\nwrite IA32_PMC0 0x1f\n",
        "\xef\xbb\xbfreset\r\nwrite IA32_PMC0 0x1f\r\n\x1a",
        "RESET\r\tWrite\tia32_pmc0\302\2400X1F  # caf\xc3\xa9",
        "  # | reset\n  # | write IA32_PMC0 31  # 0x5\n",
    };
    static const uint16_t wide[] = u"\xfeffreset\r\nwrite IA32_PMC0 31\r\n";

    (void)state;
    for (size_t at = 0; at <= ARRAY_SIZE(variants); at++) {
        assert_int_equal(at < ARRAY_SIZE(variants)
                             ? parse(FAMILY_X86, variants[at])
                             : parse_bytes(FAMILY_X86, wide, sizeof(wide) - 2),
                         0);
        assert_int_equal(script.count, 2);
        assert_int_equal(statements[1].line, 2);
        assert_string_equal(statement_text(&statements[1], FAMILY_X86).text,
                            "write IA32_PMC0 0x1f");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_reach_their_registers),
        cmocka_unit_test(statements_print_as_they_were_written),
        cmocka_unit_test(a_bad_line_gets_its_number_and_cause),
        cmocka_unit_test(the_statements_have_a_limit),
        cmocka_unit_test(editors_and_logs_leave_the_same_script),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
