/* The bytes of a launch on their way from the lanes to DRAM. */
#include "parts.h"

#include "coalex/report/evidence.h"

#include <math.h>
#include <sys/param.h>

enum { NAME_WIDTH = 12, SOURCE_WIDTH = 10, FIGURES_WIDTH = 16, BYTES_END = 9 };

#define WASTEFUL 1.08 /* times the bytes that lanes use */
#define VISIBLE 0.01  /* of the largest figure */

/* One direction, at each level. */
typedef struct {
    const char *name;
    double bytes[LEVEL_COUNT];
} Side;

/* A prediction of DRAM's bytes that rests on the caches' luck is a guess, and has one digit. */
static Word bytes_words(const Evidence *evidence, Level level, double bytes) {
    if (level != LEVEL_DRAM || evidence->dram_is_sure || bytes == 0)
        return word_bytes(bytes);
    return word_rough_bytes(bytes);
}

static void draw_side(Canvas canvas, const Evidence *evidence, const Side *side, double largest) {
    const double *bytes = side->bytes;
    canvas_print(canvas, 1, 0, ROLE_DIM, "%s", side->name);
    int bar = canvas.width - FIGURES_WIDTH - 1;
    for (Level level = 0; level < LEVEL_COUNT; level++) {
        int y = 1 + (int)level;
        if (isnan(bytes[level]))
            continue;
        double ratio = round(bytes[level]) / bytes[LEVEL_LANES];
        canvas_print_right(canvas, BYTES_END, y, ROLE_TEXT,
                           bytes_words(evidence, level, bytes[level]).text);
        if (level > LEVEL_LANES && isfinite(ratio) &&
            (level != LEVEL_DRAM || evidence->dram_is_sure))
            canvas_print_right(canvas, FIGURES_WIDTH - 1, y,
                               ratio > WASTEFUL ? ROLE_WASTED : ROLE_DIM,
                               word_format("%sx", word_figure(ratio).text).text);
        int cells = (int)round(bar * bytes[level] / largest);
        int needed = MIN(cells, (int)round(bar * bytes[LEVEL_LANES] / largest));
        canvas_repeat(canvas, FIGURES_WIDTH, y, ROLE_WASTED, L'░', cells);
        canvas_repeat(canvas, FIGURES_WIDTH, y, ROLE_USED, L'■', needed);
    }
}

static void draw_level(Canvas canvas, Level level, Basis basis) {
    static const char *const names[LEVEL_COUNT] = {"lanes use", "L1 sectors", "L2", "DRAM"};
    static const Role roles[BASIS_COUNT] = {ROLE_DIM, ROLE_PREDICTED, ROLE_DIM, ROLE_MEASURED};
    canvas_print(canvas, 1, 1 + (int)level, ROLE_TEXT, "%s", names[level]);
    canvas_print_right(canvas, canvas.width - 1, 1 + (int)level, roles[basis], basis_names[basis]);
}

static void draw_levels(Canvas canvas, const Evidence *evidence) {
    Side read = {.name = "read"}, written = {.name = "written"};
    double largest = 1;
    for (Level level = 0; level < LEVEL_COUNT; level++) {
        read.bytes[level] = evidence->traffic[level].read;
        written.bytes[level] = evidence->traffic[level].written;
        largest = fmax(largest, fmax(read.bytes[level], written.bytes[level]));
        draw_level(canvas, level, evidence->traffic[level].basis);
    }
    bool reads = read.bytes[LEVEL_LANES] > 0 || read.bytes[LEVEL_DRAM] > VISIBLE * largest;
    bool writes = written.bytes[LEVEL_LANES] > 0;
    int width = (canvas.width - NAME_WIDTH - SOURCE_WIDTH) / MAX(reads + writes, 1);
    if (reads)
        draw_side(canvas_part(canvas, NAME_WIDTH, 0, width, canvas.height), evidence, &read,
                  largest);
    if (writes)
        draw_side(canvas_part(canvas, NAME_WIDTH + reads * width, 0, width, canvas.height),
                  evidence, &written, largest);
}

static Phrase ties_words(const Ties *ties, const Evidence *evidence) {
    const Program *program = evidence->program;
    double margin = evidence->counts->margin;
    Phrase words = phrase_format("Counted");
    bool all_equal = true;
    for (int i = 0; i < ties->count; i++) {
        const Tie *tie = &ties->items[i];
        const char *joint = i == ties->count - 1 ? " and" : ",";
        phrase_append(&words, "%s %s %s", i > 0 ? joint : "", word_count(tie->counted).text,
                      tie->name);
        all_equal &= tie->is_equal;
        if (!tie->is_equal)
            phrase_append(&words, " (model: %s)", word_estimate(tie->modelled, margin).text);
    }
    phrase_append(&words, "%s.", all_equal ? ", as the model has it" : "");
    if (ties->agreement == AGREEMENT_YES && !all_equal)
        phrase_append(&words, " Contention can add that many.");
    if (ties->agreement == AGREEMENT_UNKNOWN && program->uncounted_count > 0)
        phrase_append(&words, " The counters also hold line %d, which the model leaves out: %s.",
                      program->uncounted[0].line, program->uncounted[0].reason.text);
    return words;
}

static void draw_counters(Canvas canvas, const Evidence *evidence) {
    const Measurement *measurement = &evidence->report->measurement;
    Ties ties = evidence_ties(evidence);
    if (measurement->counters_state == COUNTERS_MISSING)
        canvas_wrap(canvas, ROLE_DIM,
                    phrase_format("No counters: %s.", measurement->no_counters.message).text);
    else if (ties.count > 0)
        canvas_wrap(canvas, ties.agreement == AGREEMENT_NO ? ROLE_ERROR : ROLE_TEXT,
                    ties_words(&ties, evidence).text);
}

void draw_traffic(Canvas canvas, const Screen *screen) {
    Evidence evidence = report_evidence(screen->report);
    Canvas body = canvas_heading(canvas, ROLE_STRONG, "Traffic of one launch");
    if (!evidence.counts)
        return;
    if (evidence.residence == RESIDENCE_SHARED)
        canvas_print(
            canvas_take_rows(&body, 1), 1, 0, ROLE_TEXT,
            "Lanes use %s of shared memory, in %s wavefronts of up to 128 B.",
            word_bytes(evidence.counts->shared.useful_bytes).text,
            word_estimate(evidence.counts->shared.wavefronts, evidence.counts->margin).text);
    else
        draw_levels(canvas_take_rows(&body, 1 + LEVEL_COUNT), &evidence);
    draw_counters(canvas_part(body, 1, 0, body.width - 1, body.height), &evidence);
}
