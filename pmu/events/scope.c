/* Pairs loaded files with PMUs: which definitions suit a PMU, and which PMUs the files imply. */
#include "pmu/events/catalog.h"
#include "pmu/events/cpu_id.h"

static const char *const role_names[ROLES] = {"cpu", "cpu_core", "cpu_atom", "cpu_lowpower"};

enum core_role events_role_of(struct span pmu_name)
{
    for (enum core_role role = ROLE_CORE; role < ROLES; role++)
        if (span_is(pmu_name, role_names[role]))
            return role;
    return ROLE_ANY;
}

/* Firmware and hypervisors may hide the native model, or the whole leaf. */
static bool hybrid_id_matches(uint32_t rule, uint32_t pmu)
{
    const uint32_t native_model = 0xffffff;

    return !rule || !pmu || rule == pmu || (!(pmu & native_model) && rule >> 24 == pmu >> 24);
}

static bool rules_match(const struct events_scope *scope, const struct events_pmu *pmu)
{
    if (pmu->inferred_from)
        return pmu->inferred_from == scope;
    for (const struct cpu_rule *rule = scope->rules; rule; rule = rule->next) {
        bool is_this_cpu = rule->pattern ? cpu_id_matches(span_of(rule->pattern), pmu->cpu_id)
                                         : rule->midr == cpu_id_midr(span_of(pmu->cpu_id));

        if (is_this_cpu && hybrid_id_matches(rule->hybrid_id, pmu->hybrid_id))
            return true;
    }
    return false;
}

enum fit {
    FIT_NONE,
    FIT_ARCHITECTURE,
    FIT_POSSIBLE,
    FIT_CHOSEN
};

static enum fit scope_fit(const struct events_scope *scope, const struct events_pmu *pmu,
                          struct pmu_list all)
{
    if (!(scope->vendors & VENDOR_BIT(pmu->vendor)))
        return FIT_NONE;
    if (scope->only_for_references)
        return scope->is_architectural ? FIT_ARCHITECTURE : FIT_NONE;
    if (!scope->rules)
        return scope->named_by_user ? FIT_CHOSEN : FIT_POSSIBLE;
    if (rules_match(scope, pmu))
        return FIT_CHOSEN;
    /* A file for one of the machine's cores is not for the others. */
    for (size_t i = 0; i < all.count; i++)
        if (rules_match(scope, &all.pmus[i]))
            return FIT_NONE;
    return scope->named_by_user ? FIT_POSSIBLE : FIT_NONE;
}

uint32_t events_fit(const struct definition *definition, const struct events_pmu *pmu,
                    struct pmu_list all)
{
    const struct events_scope *scope = definition->scope;
    enum core_role wanted = definition->role ? definition->role : scope->role;
    enum core_role actual = events_role_of(span_of(pmu->name));
    uint32_t fit = scope_fit(scope, pmu, all);
    bool chosen_by_cpuid = scope->rules && scope->rules->hybrid_id && pmu->hybrid_id << 8;

    if (!fit || (wanted && actual && wanted != actual && !chosen_by_cpuid))
        return 0;
    /* A hybrid part that shows one kind of core shows the large one. */
    if (!actual && wanted > ROLE_CORE)
        return 2 * fit - 1;
    return 2 * fit;
}

static enum events_vendor guess_vendor(const struct events_scope *scope)
{
    static const struct {
        const char *word;
        enum events_vendor vendor;
    } folders[] = {{"amdzen", EVENTS_AMD}, {"arm64/", EVENTS_ARM}, {"riscv/", EVENTS_RISCV}};
    /* Without a umask anywhere, an x86 is the least likely. */
    static const enum events_vendor likeliest[] = {EVENTS_ARM, EVENTS_INTEL, EVENTS_RISCV,
                                                   EVENTS_AMD, EVENTS_APPLE};
    uint32_t candidates = scope->vendors;

    for (size_t i = 0; i < ARRAY_SIZE(folders); i++)
        if ((candidates & VENDOR_BIT(folders[i].vendor)) &&
            span_contains(span_of(scope->path), span_of(folders[i].word)))
            return folders[i].vendor;
    if (candidates & scope->vendor_hints)
        candidates &= scope->vendor_hints;
    for (size_t i = 0; i < ARRAY_SIZE(likeliest); i++)
        if (candidates & VENDOR_BIT(likeliest[i]))
            return likeliest[i];
    return EVENTS_INTEL;
}

static struct events_pmu pmu_for(const struct events_scope *scope, enum core_role role)
{
    struct events_pmu pmu = events_default_pmu(guess_vendor(scope));
    struct events_message name;

    if (pmu.vendor == EVENTS_INTEL)
        span_copy(pmu.name, sizeof(pmu.name), span_of(role_names[role]));
    if (pmu.vendor == EVENTS_ARM && scope->rules && scope->cpu_name) {
        events_fail(&name, "armv8_%s", scope->cpu_name);
        for (char *at = name.text; *at; at++) {
            *at = lower_case(*at);
            if (digit_value(*at) >= 10 && (*at < 'a' || *at > 'z'))
                *at = '_';
        }
        span_copy(pmu.name, sizeof(pmu.name), span_of(name.text));
    }
    pmu.inferred_from = scope->rules ? scope : NULL;
    return pmu;
}

/* Whether a scope with no rules has a PMU already. One that may be anyone's makes do with any. */
static bool is_covered(const struct events_scope *scope, const struct events_pmu *wanted,
                       struct pmu_list found)
{
    for (size_t i = 0; i < found.count; i++) {
        const struct events_pmu *pmu = &found.pmus[i];

        if ((pmu->vendor == wanted->vendor || scope->vendors == ALL_VENDORS) &&
            (!events_role_of(span_of(wanted->name)) || span_is(span_of(pmu->name), wanted->name)))
            return true;
    }
    return false;
}

enum precedence {
    FOR_NAMED_CPUS,
    FOR_ONE_KIND_OF_CORE,
    FOR_SOME_VENDORS,
    FOR_ANYONE,
    PRECEDENCES
};

static enum precedence precedence_of(const struct events_scope *scope, uint32_t roles)
{
    if (scope->rules)
        return FOR_NAMED_CPUS;
    if (roles != 1U << ROLE_ANY)
        return FOR_ONE_KIND_OF_CORE;
    return scope->vendors == ALL_VENDORS ? FOR_ANYONE : FOR_SOME_VENDORS;
}

static uint32_t roles_of(const struct events_scope *scope)
{
    uint32_t hybrid_roles = scope->event_roles & ~(1U << ROLE_ANY);

    if (scope->only_for_references || !scope->event_roles)
        return 0;
    return hybrid_roles ? hybrid_roles : 1U << scope->role;
}

size_t events_infer_pmus(const struct events_catalog *catalog, struct events_pmu *pmus,
                         size_t capacity)
{
    size_t count = 0;

    for (enum precedence pass = 0; pass < PRECEDENCES; pass++) {
        for (const struct events_scope *scope = catalog->scopes; scope; scope = scope->next) {
            uint32_t roles = precedence_of(scope, roles_of(scope)) == pass ? roles_of(scope) : 0;

            for (; roles && count < capacity; roles &= roles - 1) {
                enum core_role role = ROLE_ANY;

                while (!(roles >> role & 1))
                    role++;
                pmus[count] = pmu_for(scope, role);
                if (scope->rules ||
                    !is_covered(scope, &pmus[count], (struct pmu_list){pmus, count}))
                    count++;
            }
        }
    }
    return count;
}
