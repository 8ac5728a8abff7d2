/*
 * repeat= and duration=. Every round but the last runs unseen, with a seed of its own. The last is
 * the log's, and each case in it also fails for what it did in the earlier ones.
 */
#pragma once

/* Calls `round` for every round; just once, without those options. */
void soak_run(void (*round)(void));
