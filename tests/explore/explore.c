/* Random steps, checked against the reference machine. docs/explore.md describes the method. */
#include "lib/string.h"
#include "tests/explore/generate.h"
#include "tests/support/counting.h"

#define DEFAULT_STEPS 16000
#define DEFAULT_SECONDS 10

/* A mismatch has to come in every one of these runs, before and after it is shrunk. */
#define REPLAYS 3
#define CONFIRMATIONS 16

/* Mismatches that probably repeat a finding, and are shrunk all the same. */
#define SECOND_LOOKS 12

#define LATENCY_TRIALS 9
#define LATENCY_STRETCH 40
#define LONGEST_LATENCY 1000000
#define LEAST_SETTLE 400

/* Errata add a few events in a hundred, which the scripted cases judge. VM exits add far fewer. */
#define ERRATA_DIVISOR 32
#define NOISE_DIVISOR 8192
#define OVERCOUNTS                                                                                 \
    (SYMPTOM_EXTRA_INSTRUCTIONS | SYMPTOM_EXTRA_BRANCHES | SYMPTOM_ONLY_COUNTER_2_EXACT)

SUITE(explore, 800);

/* Static, since a handler can run after the case has returned. One CPU explores at a time. */
static struct exploration {
    struct explorer explorer;
    struct generator generator;
    uint64_t comparisons, noise, repeats;
    uint64_t checked, broken; /* topics */
    uint32_t second_looks;
    bool stuck;
} exploration;
static struct episode current, scratch;

/* From arming a counter to its interrupt, in instructions; 0 if none comes. */
static uint64_t time_one_interrupt(struct session *session, uint32_t counter)
{
    struct pmu *pmu = session->pmu;
    uint64_t waited = 0;
    struct gate gate;
    bool came;

    pmu_program(
        pmu, counter,
        &(struct pmu_setup){pmu_reference_event(pmu, counter), ALL_LEVELS, true, SIDE_BOTH});
    pmu_preset(pmu, counter, pmu->min_period);
    pmu_gate(pmu, BIT(counter), &gate);
    gate_open(&gate);
    interrupts_unmask();
    for (; !session->interrupts && waited < LONGEST_LATENCY; waited += LATENCY_STRETCH)
        workload_plain.run(plain_iterations(LATENCY_STRETCH));
    interrupts_mask();
    came = session->interrupts;
    session_reset(session);
    return came ? waited : 0;
}

/* The third longest of a few: replay deals with a long tail, but not with a slow machine. */
static uint64_t interrupt_latency(struct session *session)
{
    const struct pmu *pmu = session->pmu;
    uint64_t able = 0;
    uint64_t longest[3] = {0};

    for_each_bit(counter, pmu->present & ~pmu->no_overflow)
        able |= pmu_reference_event(pmu, counter) ? BIT(counter) : 0;
    if (able & pmu_counters_of_kind(pmu, COUNTER_CYCLE))
        able &= pmu_counters_of_kind(pmu, COUNTER_CYCLE);
    for (uint32_t trial = 0; able && session->has_interrupt && trial < LATENCY_TRIALS; trial++) {
        uint64_t latency = time_one_interrupt(session, lowest_bit(able));

        for (size_t at = 0; at < ARRAY_SIZE(longest); at++) {
            uint64_t displaced = MIN(longest[at], latency);

            longest[at] = MAX(longest[at], latency);
            latency = displaced;
        }
    }
    return longest[ARRAY_SIZE(longest) - 1];
}

/*
 * Only counts in user mode are exact, so nearly every script has one. A PMU that loses them would
 * seem to break every rule, and hide all else.
 */
static bool loses_user_counts(struct pmu *pmu)
{
    struct user_count count = count_user_work_after_write(pmu);

    pmu_reset(pmu);
    return count.expected &&
           !expect_rule(counters_independent, count.counted >= count.expected,
                        "expected counting in user mode to go on after a write, but it fails as in "
                        "control.write_spares_user; from here on such counts may be too low");
}

static void prepare(struct explorer *explorer, struct pmu *pmu)
{
    struct subject *subject = &explorer->subject;
    bool loses_counts = loses_user_counts(pmu);

    session_begin(&explorer->session, pmu);
    *subject = (struct subject){.pmu = pmu,
                                .loses_user_counts = loses_counts,
                                .family = family_of(pmu),
                                .top = cpu_level(),
                                .has_interrupt = explorer->session.has_interrupt,
                                .counters = pmu->present,
                                .in_play = pmu->present,
                                .shortest_period = 1};
    subject->extra_events_divisor = pmu_erratum(pmu, OVERCOUNTS) ? ERRATA_DIVISOR : NOISE_DIVISOR;
    subject->family->probe(subject);
    if (!subject->in_play)
        case_skip("no counter takes an event that is sure to count");
    session_reset(&explorer->session);
    subject->settle = 3 * interrupt_latency(&explorer->session);
    subject->settle = MAX(subject->settle, LEAST_SETTLE);
    explorer->session.settle = subject->settle;
    session_reset(&explorer->session);
}

static const struct rule *rule_of(enum topic topic)
{
    return topic_rule(topic, exploration.explorer.subject.family->own_rules);
}

/* Every topic of the same rule. */
static uint64_t topics_like(enum topic topic)
{
    uint64_t topics = 0;

    for (enum topic other = 0; other < TOPIC_COUNT; other++)
        topics |= rule_of(other) == rule_of(topic) ? BIT(other) : 0;
    return topics;
}

static enum topic blame(const struct episode *episode, const struct outcome *outcome)
{
    const struct statement *last = &episode->statements[episode->length - 1];
    uint64_t own = episode->predictions[episode->length - 1].action_topics;
    uint64_t topics = episode_topics(episode, episode->length - 1);

    if (last->check == CHECK_FAULT && last->mask && outcome->fault_level == last->fault_level)
        return most_special(episode->predictions[episode->length - 1].cause_topics);
    if (last->verb == VERB_INTERRUPTS && last->high && outcome->value > last->high)
        topics |= ON(INTERRUPT_ONCE);
    /* A statement that is itself something special, and goes wrong, needs no other cause. */
    return most_special(own ? own : topics);
}

static void report(struct explorer *explorer, const struct episode *episode, enum topic topic)
{
    uint32_t family = explorer->subject.pmu->driver->family;
    const struct statement *last = &episode->statements[episode->length - 1];

    case_fail_rule(rule_of(topic), "%s, at the end of this script of %u step%s, found by step %lu",
                   session_describe(&explorer->session, last, &explorer->outcome).text,
                   episode->length, episode->length == 1 ? "" : "s", explorer->steps);
    if (cpu_current()->index)
        case_print("cpu %u", cpu_current()->index);
    case_print("settle %lu", explorer->subject.settle);
    for (const struct statement *statement = episode->statements; statement <= last; statement++)
        case_print("%s", statement_text(statement, family).text);
}

/*
 * Whether the episode has left something that no reset undoes. Every replay would then fail, with
 * or without its steps, so it is reported as it is, and the exploration ends.
 */
static bool report_if_stuck(struct explorer *explorer, const struct episode *episode)
{
    struct outcome outcome = explorer->outcome;

    generate_comparison(&exploration.generator, explorer, &scratch);
    if (!scratch.length || !episode_always_fails(explorer, &scratch, CONFIRMATIONS))
        return false;
    explorer->outcome = outcome;
    /* If reads of counts go wrong at random, the script needs many of them to fail for sure. */
    episode_drop_reads(&scratch, episode, KEEP_ITS_KIND);
    episode_predict(explorer, &scratch);
    report(explorer, &scratch, most_special(scratch.predictions[scratch.length - 1].check_topics));
    case_note("a reset does not undo that, so it cannot be shrunk, and no more steps follow");
    return true;
}

static void investigate(struct explorer *explorer, struct episode *episode)
{
    bool familiar = episode->predictions[episode->length - 1].check_topics & exploration.broken;
    enum topic topic;

    if (familiar && exploration.second_looks >= SECOND_LOOKS) {
        exploration.repeats++;
        return;
    }
    exploration.stuck = report_if_stuck(explorer, episode);
    if (exploration.stuck)
        return;
    if (!episode_always_fails(explorer, episode, REPLAYS)) {
        exploration.noise++;
        return;
    }
    episode_shrink(explorer, episode, &scratch);
    if (!episode_always_fails(explorer, episode, CONFIRMATIONS)) {
        exploration.noise++;
        return;
    }
    topic = blame(episode, &explorer->outcome);
    if (exploration.broken & BIT(topic)) {
        exploration.repeats++;
        exploration.second_looks++;
        return;
    }
    report(explorer, episode, topic);
    exploration.broken |= topics_like(topic);
    exploration.generator.avoided = explorer->subject.broken = exploration.broken;
}

static void explore_once(struct explorer *explorer, uint64_t most_steps)
{
    uint32_t reached;

    generate_episode(&exploration.generator, explorer, &current, most_steps);
    reached = episode_run(explorer, &current);
    for (uint32_t at = 0; at < reached; at++) {
        exploration.checked |= current.predictions[at].action_topics;
        if (current.statements[at].check != CHECK_NOTHING) {
            exploration.checked |=
                current.predictions[at].check_topics | current.predictions[at].cause_topics;
            exploration.comparisons++;
        }
    }
    explorer->steps += MAX(exploration.generator.steps_at[MIN(reached, current.length - 1)], 1);
    if (reached < current.length) {
        current.length = reached + 1;
        investigate(explorer, &current);
    }
}

static void summarise(const struct explorer *explorer)
{
    struct coverage coverage = generator_coverage(&exploration.generator);

    for_each_bit(topic, exploration.checked & ~exploration.broken)
        case_pass_rule(rule_of((enum topic)topic));
    case_measure((int64_t)explorer->steps, "steps", "explore.steps");
    case_note("%lu comparisons, each at least %lu instructions after a change",
              exploration.comparisons, explorer->subject.settle);
    case_note("covered %u of the %u pairs of %u states of a counter and %u operations, and %u "
              "with the operation before",
              coverage.pairs, coverage.situations * coverage.moves, coverage.situations,
              coverage.moves, coverage.triples);
    if (exploration.noise)
        case_note("mismatches that did not come in every replay: %lu", exploration.noise);
    if (exploration.repeats)
        case_note("further mismatches under the rules above: %lu", exploration.repeats);
}

CASE_WITH(NULL, CASE_NO_TRACE | CASE_MAY_MISS, explore, random,
          "random operations do what a reference state machine predicts")
{
    struct explorer *explorer = &exploration.explorer;
    uint64_t wanted = settings.steps ? settings.steps : DEFAULT_STEPS;
    uint64_t deadline;

    memset(&exploration, 0, sizeof(exploration));
    exploration.generator.draw.random = settings.seed;
    explorer->steps_wanted = wanted;
    prepare(explorer, pmu);
    deadline = settings.steps ? UINT64_MAX : clock_after(DEFAULT_SECONDS * 1000000);
    do {
        explore_once(explorer, wanted - explorer->steps);
    } while (explorer->steps < wanted && clock_now() < deadline && !exploration.stuck);
    if (explorer->steps < wanted && !exploration.stuck)
        case_note("stopped after %u s, at step %lu of %lu; steps= has no time limit",
                  DEFAULT_SECONDS, explorer->steps, wanted);
    summarise(explorer);
}
