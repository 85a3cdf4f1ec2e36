/* The fixes that were tried, fastest first. */
#include "parts.h"

#include <math.h>
#include <sys/param.h>

enum { NAME_WIDTH = 38, BAR_COLUMN = 63 };

static Word gain_words(const FixTrial *trial, int fix) {
    Comparison gain = fix_trial_gain(trial, fix);
    if (fix == 0)
        return (Word){0};
    return gain.measurable ? word_format("%.2fx", gain.ratio) : word_format("the same");
}

void draw_fixes(Canvas canvas, const FixTrial *trial, int selected, bool beside_timing) {
    const Sweep *sweep = trial->sweep;
    Phrase title = phrase_format("Fixes that move the same bytes, %s",
                                 sweep->measures ? "measured" : "predicted");
    if (!sweep_finished(sweep))
        phrase_append(&title, ": %d of %d", sweep->done, sweep->point_count);
    else if (beside_timing && !sweep->measures)
        phrase_append(&title, " (~): compare only these rows");
    Canvas body = canvas_heading(canvas, ROLE_STRONG, title.text);
    Ranking ranking = fix_trial_ranking(trial);
    int first = MAX(selected - body.height + 1, 0);
    double fastest = 0;
    for (int place = 0; place < ranking.count; place++)
        fastest = fmax(fastest, summary_gbps(&sweep->points[ranking.fixes[place]]));
    for (int place = first; place < ranking.count; place++) {
        int fix = ranking.fixes[place], y = place - first;
        double gbps = summary_gbps(&sweep->points[fix]);
        Comparison gain = fix_trial_gain(trial, fix);
        canvas_print(canvas_part(body, 0, y, NAME_WIDTH + 1, 1), 0, 0,
                     place == selected ? ROLE_SELECTED
                     : fix             ? ROLE_TEXT
                                       : ROLE_STRONG,
                     "%s%s", place == selected ? ">" : " ", trial->fixes.names[fix].text);
        canvas_print(body, NAME_WIDTH + 2, y, sweep->measures ? ROLE_TEXT : ROLE_PREDICTED,
                     "%6s GB/s", marked_gbps(&sweep->points[fix]).text);
        canvas_print_right(body, BAR_COLUMN - 2, y,
                           gain.measurable && gain.ratio > 1 ? ROLE_STRONG : ROLE_DIM,
                           gain_words(trial, fix).text);
        canvas_repeat(body, BAR_COLUMN, y, sweep->measures ? ROLE_MEASURED : ROLE_PREDICTED, L'■',
                      (int)ceil((body.width - BAR_COLUMN - 1) * gbps / fastest));
    }
}
