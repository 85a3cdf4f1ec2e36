/* A report's request, data and launch in words. */
#include "coalex/report/claim.h"

#include <inttypes.h>
#include <math.h>

Phrase report_code(const Report *report) {
    return report->build.generated ? build_knob_code(&report->build) : report_site(report)->text;
}

static Word block_name(const Program *program, int64_t block) {
    int64_t index[3];
    program_block_index(program, block, index);
    if (program->grid[2] > 1)
        return word_format("block (%" PRId64 ",%" PRId64 ",%" PRId64 ")", index[0], index[1],
                           index[2]);
    if (program->grid[1] > 1)
        return word_format("block (%" PRId64 ",%" PRId64 ")", index[0], index[1]);
    return word_format("block %" PRId64, block);
}

Phrase report_whereabouts(const Report *report) {
    const Program *program = report->build.program;
    const Position *position = &report->shown.position;
    const Site *site = report_site(report);
    Phrase where = {0};
    int64_t block = position->warp / program->block_warps;
    if (block > 0 || !report->build.generated)
        phrase_add_item(&where, "%s", block_name(program, block).text);
    if (report->build.generated && program->site_count > 1)
        phrase_add_item(&where, "%s", memory_op_names[site->op]);
    if (*report->shown.iterations.text)
        phrase_add_item(&where, "%s", report->shown.iterations.text);
    if (site->pieces > 1)
        phrase_add_item(&where, "part %d/%d", position->piece + 1, site->pieces);
    return where;
}

/* An estimate is given only where the counts and the prediction come to much the same. */
static Word data_size(const Evidence *evidence) {
    const Build *build = &evidence->report->build;
    double bytes = evidence->footprint_bytes;
    if (build->generated)
        return word_format("%s%s", build->sizing.squeezed ? "only " : "",
                           word_bytes((double)build->sizing.span_bytes).text);
    if (evidence->residence == RESIDENCE_SHARED)
        return word_bytes((double)evidence->program->shared_bytes);
    if (!(bytes > 0))
        return (Word){0};
    if (evidence_knows_footprint(evidence))
        return word_bytes(bytes);
    if (!evidence->prediction || evidence_footprints_differ(evidence))
        return (Word){0};
    if (program_scatters(evidence->program)) /* only the prediction knows that draws repeat */
        bytes = fmin(bytes, evidence->prediction->footprint_bytes);
    return word_rough_bytes(bytes);
}

Word report_footprint(const Report *report) {
    Evidence evidence = report_evidence(report);
    Word size = data_size(&evidence);
    const char *where = residence_words(evidence.residence);
    const char *separator = evidence.residence == RESIDENCE_NEAR_L2 ? ", " : " ";
    return word_format("%s%s%s", size.text, *size.text && *where ? separator : "", where);
}

Phrase report_residents(const Report *report) {
    const Program *program = report->build.program;
    Occupancy occupancy = occupancy_of(program, &report->hardware);
    Phrase words =
        phrase_format("%s and %d of %d warps on an SM", word_plural(occupancy.blocks, "block").text,
                      occupancy.warps, occupancy.most_warps);
    if (occupancy.cap != CAP_WARPS)
        phrase_append(&words, ", capped by %s%s", occupancy.cap == CAP_GRID ? "the " : "",
                      occupancy_cap_names[occupancy.cap]);
    if (occupancy.cap == CAP_SHARED)
        phrase_append(&words, " (%s a block)", word_bytes((double)program->shared_bytes).text);
    return words;
}

/* Each of these three is empty where there is nothing to say. */
static Phrase margin_remark(const Report *report) {
    const Counts *counts = report->analysis.counts;
    if (!report->build.program->follows_given_data || !counts || counts->exact)
        return (Phrase){0};
    return phrase_format("The margin holds only if the data makes no block far longer than those "
                         "sampled; --exact counts every block.");
}

static Phrase l2_remark(const Report *report) {
    if (!setting_empties_l2(&report->setting))
        return (Phrase){0};
    return phrase_format("L2 is emptied before each launch.");
}

static Phrase other_kernels(const Report *report) {
    enum { MOST_NAMED = 4 };
    KernelFile *file = report->setting.kernel;
    const KernelChoices *choices = &report->setting.choices;
    if (!file || choices->given[CHOICE_KERNEL] || kernel_file_flags(file)->launches[0])
        return (Phrase){0};
    int64_t kernels[MAX_LISTED_VALUES], shown = kernel_control_value(file, choices, CHOICE_KERNEL);
    int count = kernel_control_ladder(file, choices, CHOICE_KERNEL, kernels), others = 0;
    Phrase names = {0};
    for (int i = 0; i < count; i++)
        if (kernels[i] != shown && others++ < MOST_NAMED)
            phrase_add_item(&names, "%s",
                            kernel_control_text(file, CHOICE_KERNEL, kernels[i]).text);
    if (others > MOST_NAMED)
        phrase_append(&names, " and %d more", others - MOST_NAMED);
    return others > 0 ? phrase_format("The file also has %s; --kernel picks one.", names.text)
                      : names;
}

bool report_caveat(const Report *report, int index, Phrase *sentence) {
    const Program *program = report->build.program;
    if (index < program->uncounted_count) {
        const Uncounted *access = &program->uncounted[index];
        bool is_part = false;
        for (int i = 0; i < program->site_count; i++)
            is_part |= program->sites[i].line == access->line;
        *sentence = phrase_format("%s %d is not counted: %s.", is_part ? "Part of line" : "Line",
                                  access->line, access->reason.text);
        return true;
    }
    index -= program->uncounted_count;
    if (index < program->assumption_count) {
        *sentence = program->assumptions[index];
        return true;
    }
    index -= program->assumption_count;
    const Phrase remarks[] = {margin_remark(report), l2_remark(report), other_kernels(report)};
    for (int i = 0; i < COUNT_OF(remarks); i++) {
        *sentence = remarks[i];
        if (*sentence->text && index-- == 0)
            return true;
    }
    return false;
}
