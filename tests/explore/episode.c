#include "tests/explore/episode.h"

#include "tests/framework/case.h"

#define RUNS_PER_PROGRESS 200
#define PADDING_INSTRUCTIONS 200

bool episode_predict(struct explorer *explorer, struct episode *episode)
{
    reference_reset(&explorer->reference, &explorer->subject);
    for (uint32_t at = 0; at < episode->length; at++) {
        uint64_t topics = reference_classify(&explorer->reference, &episode->statements[at]);

        if (topics & UNDEFINED)
            return false;
        reference_apply(&explorer->reference, &episode->statements[at], &episode->predictions[at]);
        episode->predictions[at].action_topics = topics;
    }
    return true;
}

static void stop_everything(struct explorer *explorer)
{
    const struct subject *subject = &explorer->subject;

    for (uint32_t at = 0; at < subject->held_count; at++)
        script_write(subject->held[at].id, subject->held[at].base);
    session_reset(&explorer->session);
}

uint32_t episode_run(struct explorer *explorer, const struct episode *episode)
{
    uint32_t at = 0;

    case_progress("explore.steps", explorer->steps, explorer->steps_wanted);
    /* An emulator's clock can run so slowly that progress by time alone would look like a hang. */
    if (++explorer->runs % RUNS_PER_PROGRESS == 0)
        publish(RESULT_PROGRESS, .name = "explore.steps", .value = (int64_t)explorer->steps,
                .total = explorer->steps_wanted);
    explorer->session.unsettled = true;
    while (at < episode->length &&
           session_execute(&explorer->session, &episode->statements[at], &explorer->outcome)) {
        if (explorer->pads)
            workload_plain.run(plain_iterations(PADDING_INSTRUCTIONS));
        at++;
    }
    /* Afterwards rather than before, so that no counter runs while the next one is made. */
    stop_everything(explorer);
    cpu_current()->storm = false;
    return at;
}

uint64_t episode_topics(const struct episode *episode, uint32_t index)
{
    uint64_t topics = episode->predictions[index].check_topics;

    for (uint32_t at = 0; at <= index; at++)
        topics |= episode->predictions[at].action_topics;
    return topics;
}

bool episode_always_fails(struct explorer *explorer, struct episode *episode, uint32_t runs)
{
    uint32_t mismatch = episode->length - 1;

    while (runs--) {
        /* A script takes longer between its lines, and has to fail there too. */
        explorer->pads = runs % 2;
        mismatch = episode_run(explorer, episode);
        explorer->pads = false;
        if (mismatch == episode->length)
            return false;
    }
    episode->length = mismatch + 1;
    return true;
}
