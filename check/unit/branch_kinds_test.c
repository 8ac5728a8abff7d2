/* The selectors for kinds of branch are those of the vendors' event files, core by core. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "pmu/events/branch_kinds.h"

static uint64_t next_number(void)
{
    return strtoull(strtok(NULL, " "), NULL, 16);
}

static void every_known_core_matches_its_file(void **state)
{
    FILE *file = fopen("check/data/branch_kinds.txt", "r");
    unsigned known = 0;
    char line[200];

    (void)state;
    assert_non_null(file);
    while (fgets(line, sizeof(line), file)) {
        if (line[0] == '#')
            continue;

        const char *folder = strtok(line, " ");
        const char *vendor = strtok(NULL, " ");
        uint32_t family = (uint32_t)next_number();
        uint32_t model = (uint32_t)next_number();
        const struct branch_kinds *kinds =
            branch_kinds_for(vendor, family, model, (uint32_t)next_number());

        known += kinds != NULL;
        for (unsigned kind = 0; kinds && kind < BRANCH_KINDS; kind++) {
            uint64_t listed = next_number();

            if (kinds->config[kind] && kinds->config[kind] != listed)
                fail_msg("%s, kind %u: 0x%lx, not 0x%lx", folder, kind, kinds->config[kind],
                         listed);
        }
    }
    fclose(file);
    assert_in_range(known, 80, 200);
}

static void unknown_cores_get_none(void **state)
{
    (void)state;
    assert_null(branch_kinds_for("GenuineIntel", 18, 1, 0x20000005));
    assert_null(branch_kinds_for("GenuineIntel", 6, 0xcc, 0));
    assert_null(branch_kinds_for("AuthenticAMD", 0x15, 2, 0));
    assert_null(branch_kinds_for("CentaurHauls", 6, 0x3c, 0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_known_core_matches_its_file),
        cmocka_unit_test(unknown_cores_get_none),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
