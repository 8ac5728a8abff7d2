#include "tools/pmutool/log/log_histogram.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>

/* Keeps every sum of samples, and a hundred times it, exact. */
#define MAX_SAMPLES (UINT64_C(1) << 48)
#define UNSORTED_SLACK 1024

static bool scan_integer(const char **text, int64_t *value)
{
    char *end;

    if (!isdigit((unsigned char)(*text)[**text == '-']))
        return false;
    errno = 0;
    *value = strtoll(*text, &end, 10);
    *text = end;
    return errno == 0;
}

static bool scan_bin(const char **text, struct distribution_bin *bin)
{
    int64_t count;

    if (!scan_integer(text, &bin->low))
        return false;
    bin->high = bin->low;
    if (**text == '-') {
        ++*text;
        if (!scan_integer(text, &bin->high) || bin->high < bin->low)
            return false;
    }
    if (*(*text)++ != ':' || !scan_integer(text, &count) || count < 0)
        return false;
    bin->count = (uint64_t)count;
    return **text == ' ' || **text == '\0';
}

bool log_histogram_add_bins(struct log_histogram *distribution, const char *words)
{
    while (*words) {
        struct distribution_bin bin;

        if (*words == ' ') {
            words++;
            continue;
        }
        if (!scan_bin(&words, &bin) || bin.count > MAX_SAMPLES - distribution->samples)
            return false;
        if (bin.count)
            LIST_APPEND(&distribution->bins, bin);
        distribution->samples += bin.count;
    }
    if (distribution->bins.count > 2 * distribution->sorted_bins + UNSORTED_SLACK)
        log_histogram_sort(distribution);
    return true;
}

static int order_bins(const void *left, const void *right)
{
    const struct distribution_bin *a = left, *b = right;

    if (a->low != b->low)
        return a->low < b->low ? -1 : 1;
    return (a->high > b->high) - (a->high < b->high);
}

void log_histogram_sort(struct log_histogram *distribution)
{
    struct distribution_bin *bins = distribution->bins.items;
    size_t last = 0;

    if (!distribution->bins.count)
        return;
    qsort(bins, distribution->bins.count, sizeof(*bins), order_bins);
    for (size_t i = 1; i < distribution->bins.count; i++) {
        if (order_bins(&bins[last], &bins[i]) == 0)
            bins[last].count += bins[i].count;
        else
            bins[++last] = bins[i];
    }
    distribution->bins.count = distribution->sorted_bins = last + 1;
}

int64_t log_histogram_percentile(const struct log_histogram *distribution, unsigned percent)
{
    uint64_t rank = (distribution->samples * percent + 99) / 100;
    uint64_t seen = 0;

    for (size_t i = 0; i < distribution->bins.count; i++) {
        const struct distribution_bin *bin = &distribution->bins.items[i];

        seen += bin->count;
        if (seen >= rank)
            return percent ? bin->high : bin->low;
    }
    return 0;
}

static long double log_choose(long double n, long double k)
{
    return lgammal(n + 1) - lgammal(k + 1) - lgammal(n - k + 1);
}

/*
 * Fisher's exact test, one-sided: the chance that b has this many of the samples above a threshold,
 * or more. The terms of that tail fall ever faster, so a geometric series bounds their sum.
 */
static double chance_of_excess(uint64_t a_above, uint64_t a_total, uint64_t b_above,
                               uint64_t b_total)
{
    long double ratio = (long double)a_above * (b_total - b_above) /
                        ((long double)(b_above + 1) * (a_total - a_above + 1));

    if (ratio >= 1)
        return 1;
    long double first = expl(log_choose(a_total, a_above) + log_choose(b_total, b_above) -
                             log_choose(a_total + b_total, a_above + b_above));

    return fmin(1, (double)(first / (1 - ratio)));
}

/*
 * Tests every threshold that splits no bin, and corrects for their number. Unlike a test on the
 * median or the largest gap, this also sees a few samples that moved far out into the tail.
 */
double log_histogram_chance_of_rise(const struct log_histogram *before,
                                    const struct log_histogram *after)
{
    const struct log_histogram *sides[] = {before, after};
    uint64_t above[] = {before->samples, after->samples};
    size_t next[] = {0, 0};
    double least = 1;
    int64_t reach = INT64_MIN;
    double thresholds = 0;

    while (above[0] || above[1]) {
        bool side = !above[0] ||
                    (above[1] && after->bins.items[next[1]].low < before->bins.items[next[0]].low);
        const struct distribution_bin *bin = &sides[side]->bins.items[next[side]];

        if (next[0] + next[1] > 0 && bin->low > reach) {
            thresholds++;
            least =
                fmin(least, chance_of_excess(above[0], before->samples, above[1], after->samples));
        }
        reach = bin->high > reach ? bin->high : reach;
        above[side] -= bin->count;
        next[side]++;
    }
    return fmin(1, least * fmax(thresholds, 1));
}
