#include "tests/script/file.h"

#include "lib/string.h"
#include "lib/text.h"
#include "tests/framework/case.h"
#include "tests/framework/outside.h"
#include "tests/script/access/access.h"

#define ERRORS_SHOWN 20

struct script user_script;

void (*loaded_code(uint32_t load))(uint64_t iterations)
{
    return (void (*)(uint64_t))(machine.user_code + load * SCRIPT_MAX_CODE);
}

static void refuse_line(uint32_t line, const char *cause)
{
    static uint32_t errors;

    if (errors++ < ERRORS_SHOWN)
        run_refuse("%.200s line %u: %s", settings.script, line, cause);
}

static void load_code(uint32_t index)
{
    const struct script_load *load = &user_script.loads[index];
    struct span script = span_of(settings.script);
    size_t folder = script.length;
    char path[512];
    const char *problem;
    const uint8_t *bytes;
    size_t size;

    while (folder && !strchr("/\\", script.start[folder - 1]))
        folder--;
    format(path, sizeof(path), "%.*s%s", strchr("/\\", *load->path) ? 0 : (int)folder, script.start,
           load->path);
    problem = outside.read_file(path, SCRIPT_MAX_CODE, &bytes, &size);
    if (!problem && !size)
        problem = "it is empty";
    if (!problem && size >= 4 && !memcmp(bytes, "\177ELF", 4))
        problem = "it is an ELF file; take its code out with objcopy -O binary";
    if (problem)
        refuse_line(load->line, phrase("cannot load %.40s: %s", load->path, problem).text);
    else
        memcpy((void *)loaded_code(index), bytes, size);
}

static void load_all_code(void)
{
    uint64_t size = user_script.load_count * SCRIPT_MAX_CODE;
    void *memory = outside.allocate(size + PAGE_SIZE);

    if (!memory) {
        run_refuse("there is no memory for the code that %.200s loads", settings.script);
        return;
    }
    machine.user_code = align_up((uintptr_t)memory, PAGE_SIZE);
    machine.user_code_size = size;
    memset((void *)machine.user_code, 0, size);
    for (uint32_t index = 0; index < user_script.load_count; index++)
        load_code(index);
}

static void read_script(void)
{
    const uint8_t *bytes;
    size_t size;
    const char *problem = outside.read_file(settings.script, SCRIPT_MAX_BYTES, &bytes, &size);
    char *text = problem ? NULL : outside.allocate(size + 2);
    uint32_t errors;

    if (!text) {
        run_refuse("script=%.200s cannot be read: %s", settings.script,
                   problem ? problem : "out of memory");
        return;
    }
    text_decode(bytes, size, text);
    errors = script_parse(&user_script, text, refuse_line);
    if (errors > ERRORS_SHOWN)
        run_refuse("and %u more bad lines", errors - ERRORS_SHOWN);
    if (!errors && !user_script.count && !settings.prompt)
        run_refuse("script=%.200s has no statement", settings.script);
    if (!errors && user_script.load_count)
        load_all_code();
}

/* Either option is a way to name its case. */
static void choose_case(const char *name)
{
    if (settings.run.count < OPTION_LIST_CAPACITY)
        settings.run.items[settings.run.count++] = name;
}

static void load_script(void)
{
    if (!settings.script && !settings.prompt)
        return;
    user_script.families = script_families;
    user_script.statements = outside.allocate(SCRIPT_MAX_STATEMENTS * sizeof(struct statement));
    if (!user_script.statements) {
        run_refuse("there is no memory for a script");
        return;
    }
    if (settings.script) {
        read_script();
        choose_case("script.file");
    }
    if (settings.prompt)
        choose_case("script.prompt");
}

FILE_LOADER(load_script);
