#include "tools/pmutool/report/html_chart.h"

#include <inttypes.h>
#include <math.h>

#define MAX_BARS 60
#define MIN_BARS 12
#define TICKS 6
/* The axis is logarithmic when the tail reaches this many times further than the median. */
#define LONG_TAIL 20

#define WIDTH 360.0
#define MARGIN 22.0
#define PLOT_WIDTH (WIDTH - 2 * MARGIN)
#define BASELINE 76.0
#define TALLEST_BAR 70.0
#define SHORTEST_BAR 2.0
#define HEIGHT 96.0

struct chart_axis chart_choose_axis(const struct grid_row *row)
{
    double low = INFINITY, high = -INFINITY, median = -INFINITY;

    for (size_t column = 0; column < GRID_COLUMNS; column++) {
        const struct log_histogram *histogram = row->cells[column].item;

        if (histogram) {
            low = fmin(low, (double)log_histogram_percentile(histogram, 0));
            high = fmax(high, (double)log_histogram_percentile(histogram, 100));
            median = fmax(median, (double)log_histogram_percentile(histogram, 50));
        }
    }
    double span = high - low + 1;

    if (span < MIN_BARS) {
        low = fmax(low - floor((MIN_BARS - span) / 2), fmin(low, 0));
        span = MIN_BARS;
    }
    if (span <= MAX_BARS)
        return (struct chart_axis){low, span, (unsigned)span, false};
    if (span > LONG_TAIL * (median - low + 1))
        return (struct chart_axis){low, span, MAX_BARS, true};

    /* Every bar holds the same number of values, or an even spread would look like a comb. */
    double step = ceil(span / MAX_BARS), bars = ceil(span / step);

    return (struct chart_axis){low, bars * step, (unsigned)bars, false};
}

static unsigned bar_of(const struct chart_axis *axis, double value)
{
    double offset = value - axis->low;
    double bar = axis->logarithmic ? axis->bars * log1p(offset) / log1p(axis->span)
                                   : axis->bars * offset / axis->span;

    return (unsigned)fmax(0, fmin(bar, axis->bars - 1));
}

static double first_value_of(const struct chart_axis *axis, unsigned bar)
{
    double offset = axis->logarithmic ? expm1(bar * log1p(axis->span) / axis->bars)
                                      : bar * axis->span / axis->bars;

    return axis->low + ceil(offset);
}

static void print_bars(FILE *out, const struct chart_axis *axis,
                       const struct log_histogram *histogram)
{
    struct distribution_bin bars[MAX_BARS] = {0};
    double pitch = PLOT_WIDTH / axis->bars;
    uint64_t tallest = 1;

    for (size_t i = 0; i < histogram->bins.count; i++) {
        const struct distribution_bin *bin = &histogram->bins.items[i];
        struct distribution_bin *bar =
            &bars[bar_of(axis, ((double)bin->low + (double)bin->high) / 2)];

        bar->low = bar->count ? bar->low : bin->low;
        bar->high = bin->high;
        bar->count += bin->count;
        tallest = bar->count > tallest ? bar->count : tallest;
    }
    for (unsigned i = 0; i < axis->bars; i++) {
        double height = fmax(SHORTEST_BAR, TALLEST_BAR * (double)bars[i].count / (double)tallest);

        if (!bars[i].count)
            continue;
        fprintf(out, "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\"><title>%" PRId64,
                MARGIN + pitch * (i + 0.08), BASELINE - height, pitch * 0.84, height, bars[i].low);
        if (bars[i].high != bars[i].low)
            fprintf(out, " to %" PRId64, bars[i].high);
        fprintf(out, ": %" PRIu64 " samples</title></rect>", bars[i].count);
    }
}

void chart_print(FILE *out, const struct chart_axis *axis, const struct log_histogram *histogram)
{
    fprintf(out, "<svg viewBox=\"0 0 %.0f %.0f\" role=\"img\" aria-label=\"histogram\">", WIDTH,
            HEIGHT);
    print_bars(out, axis, histogram);
    fprintf(out, "<path d=\"M%.0f %.0fh%.0f\"/>", MARGIN, BASELINE, PLOT_WIDTH);
    for (unsigned bar = 0; bar < axis->bars; bar += (axis->bars + TICKS - 1) / TICKS) {
        double value = first_value_of(axis, bar);
        double x = MARGIN + PLOT_WIDTH / axis->bars * (bar_of(axis, value) + 0.5);

        fprintf(out, "<path d=\"M%.1f %.0fv4\"/><text x=\"%.1f\" y=\"%.0f\">%.7g</text>", x,
                BASELINE, x, HEIGHT - 4, value);
    }
    fputs("</svg>", out);
}
