#include "tests/framework/names.h"

#include "lib/glob.h"
#include "lib/string.h"

const char *case_prefix(const struct test_case *test, const struct tested_cpu *cpu)
{
    return test->flags & CASE_ONCE ? "" : cpu->prefix;
}

bool case_matches(const char *glob, const struct tested_cpu *cpu, const struct test_case *test)
{
    const char *slash = strchr(glob, '/');

    if (!cpu)
        return glob_match_case(slash ? slash + 1 : glob, "", test->suite, test->name);
    if (!slash || test->flags & CASE_ONCE)
        return glob_match_case(glob, case_prefix(test, cpu), test->suite, test->name);
    /* Either name will do, so that one list serves every choice of cpus=. */
    return glob_match_case(glob, phrase("%s/", cpu->type_name).text, test->suite, test->name) ||
           glob_match_case(glob, phrase("cpu%u/", cpu->number).text, test->suite, test->name);
}

bool list_matches(const struct option_list *globs, const struct tested_cpu *cpu,
                  const struct test_case *test)
{
    for (uint32_t at = 0; at < globs->count; at++) {
        if (case_matches(globs->items[at], cpu, test))
            return true;
    }
    return false;
}
