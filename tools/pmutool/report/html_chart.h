/* Histograms as inline SVG. */
#pragma once

#include "tools/pmutool/report/grid.h"

struct chart_axis {
    double low, span; /* covers the values from low up to, not including, low + span */
    unsigned bars;
    bool logarithmic;
};

/* One axis for all the histograms of a row, so that they can be compared by eye. */
struct chart_axis chart_choose_axis(const struct grid_row *row);

void chart_print(FILE *out, const struct chart_axis *axis, const struct log_histogram *histogram);
