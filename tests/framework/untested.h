/* Features that the machine advertises and the run did not test. */
#pragma once

/* Many cases meet the same obstacle, and only the first publishes it. */
void untested_publish(const char *prefix, const char *feature, const char *reason);
