/* Reads lesson files. Each line is a keyword and the rest of the line. */
#include "reader.h"

#include "coalex/base/embedded.h"
#include "coalex/warp/pattern.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>

static LessonStep *current_step(const Reader *reader) {
    return &reader->lesson->steps[reader->lesson->step_count - 1];
}

static bool append_text(const Reader *reader, char *text, size_t size, const char *more) {
    size_t used = strlen(text);
    if (used + strlen(more) + 2 > size)
        return error_at(reader->error, place_of(reader, more),
                        "this text is too long: the limit is %zu bytes", size - 2);
    text += used ? (size_t)sprintf(text + used, " ") + used : 0;
    text_clean_line(text, size - used - 1, more);
    return true;
}

static bool append_prose(const Reader *reader, char *text, const char *more) {
    const LessonStep *step = current_step(reader);
    Phrase fault;
    const char *bad = lesson_bad_blank(more, step->has_baseline, text == step->question, &fault);
    if (bad)
        return error_at(reader->error, place_of(reader, bad), "%s", fault.text);
    return append_text(reader, text, STEP_TEXT_BYTES, more);
}

static bool needs_setting(const LessonStep *step) {
    return *step->question || step->has_baseline || step->view > 0 || step->generation;
}

static bool finish_step(const Reader *reader) {
    if (reader->lesson->step_count == 0)
        return true;
    LessonStep *step = current_step(reader);
    Place place = {reader->step_line, 1};
    if (!step->has_setting && needs_setting(step))
        return error_at(reader->error, place, "this step has no show line");
    if (!*step->explanation)
        return error_at(reader->error, place, "this step has no say line");
    for (char *gap = step->explanation; step->has_setting && (gap = strchr(gap, '\n'));)
        *gap = ' ';
    return true;
}

static bool read_title(Reader *reader, const char *text) {
    return append_text(reader, reader->lesson->title, sizeof reader->lesson->title, text);
}

static bool read_step(Reader *reader, const char *text) {
    if (!finish_step(reader))
        return false;
    if (reader->lesson->step_count == MAX_STEPS)
        return error_at(reader->error, place_of(reader, reader->line),
                        "too many steps: the limit is %d", MAX_STEPS);
    reader->lesson->step_count++;
    reader->step_line = reader->line_number;
    LessonStep *step = current_step(reader);
    step->access = NONE;
    step->setting = (Setting){.knobs = knobs_initial()};
    if (reader->lesson->step_count > 1)
        step->setting = step[-1].setting;
    return append_text(reader, step->title, sizeof step->title, text);
}

static bool read_show(Reader *reader, const char *text) {
    current_step(reader)->setting_place = place_of(reader, text);
    return read_setting(reader, text, &current_step(reader)->setting,
                        &current_step(reader)->has_setting);
}

static bool read_against(Reader *reader, const char *text) {
    current_step(reader)->baseline_place = place_of(reader, text);
    return read_setting(reader, text, &current_step(reader)->baseline,
                        &current_step(reader)->has_baseline);
}

static bool read_ask(Reader *reader, const char *text) {
    return append_prose(reader, current_step(reader)->question, text);
}

static bool read_say(Reader *reader, const char *text) {
    char *explanation = current_step(reader)->explanation;
    size_t used = strlen(explanation);
    if (!append_prose(reader, explanation, text))
        return false;
    if (!*text && used > 0) /* an empty line ends a paragraph */
        explanation[used] = '\n';
    return true;
}

static bool follows_show(const Reader *reader) {
    return current_step(reader)->has_setting ||
           error_at(reader->error, place_of(reader, reader->line),
                    "this line belongs after the step's show line");
}

static bool read_access(Reader *reader, const char *text) {
    LessonStep *step = current_step(reader);
    Build build;
    if (!follows_show(reader))
        return false;
    bool built = setting_build(&step->setting, &nominal_hardware, &build, reader->error);
    int count = built ? build.program->site_count : 0;
    build_release(&build);
    if (!built)
        return blame(reader, text);

    char *end = NULL;
    long number = strtol(text, &end, 10);
    if (*end || number < 1 || number > count)
        return error_at(reader->error, place_of(reader, text),
                        "an access is given by its number, from 1 to %d", count);
    step->access = (int)number - 1;
    return true;
}

static bool read_sweep(Reader *reader, const char *text) {
    LessonStep *step = current_step(reader);
    if (!follows_show(reader))
        return false;
    Sweep *sweep = sweep_new(&step->setting, &nominal_hardware, false, false);
    if (!sweep)
        return error_no_memory(reader->error);
    const Axis *axis = &sweep->axes[0];
    bool read = sweep_parse_axis(sweep, text, reader->error) &&
                (axis->count <= MAX_PLOTTED ||
                 error_input(reader->error, "a step sweeps %d values at most", MAX_PLOTTED));
    if (read) {
        step->swept_control = axis->control;
        step->swept_count = axis->count;
        memcpy(step->swept_values, axis->values, (size_t)axis->count * sizeof *axis->values);
    }
    sweep_free(sweep);
    return read || blame(reader, text);
}

static bool read_view(Reader *reader, const char *text) {
    Phrase names = {0};
    for (int view = 0; reader->views[view]; view++) {
        current_step(reader)->view = view;
        if (strcmp(text, reader->views[view]) == 0)
            return true;
        phrase_add_item(&names, "%s", reader->views[view]);
    }
    return error_at(reader->error, place_of(reader, text), "no such view; the views are %s",
                    names.text);
}

static bool read_arch(Reader *reader, const char *text) {
    Generation generation = GENERATION_7;
    if (!generation_parse(text, &generation, reader->error))
        return blame(reader, text);
    current_step(reader)->generation = &generations[generation];
    return true;
}

static const struct {
    const char *keyword;
    bool (*read)(Reader *reader, const char *text);
    bool in_step;
} line_forms[] = {
    {"title", read_title, false},    {"step", read_step, false}, {"show", read_show, true},
    {"against", read_against, true}, {"ask", read_ask, true},    {"say", read_say, true},
    {"view", read_view, true},       {"arch", read_arch, true},  {"access", read_access, true},
    {"sweep", read_sweep, true},
};

static bool read_line(Reader *reader, char *line) {
    reader->line = line;
    for (char *end = strchr(line, '\0'); end > line && strchr(" \t", end[-1]);)
        *--end = '\0';
    const char *start = line + strspn(line, " \t"), *rest = start + strcspn(start, " \t");
    if (*start == '\0' || *start == '#')
        return true;
    Word keyword = word_format("%.*s", (int)(rest - start), start);
    Suggestion suggestion = {.typed = keyword.text};
    for (int i = 0; i < COUNT_OF(line_forms); i++) {
        suggestion_offer(&suggestion, line_forms[i].keyword);
        if (strcmp(keyword.text, line_forms[i].keyword) != 0)
            continue;
        if (line_forms[i].in_step && reader->lesson->step_count == 0)
            return error_at(reader->error, place_of(reader, start), "%s belongs after a step line",
                            keyword.text);
        return line_forms[i].read(reader, rest + strspn(rest, " \t"));
    }
    return error_at(
        reader->error, place_of(reader, start),
        "a line starts with title, step, show, against, access, sweep, ask, say, view or arch%s",
        suggestion_phrase(&suggestion).text);
}

static bool read_lesson(Reader *reader) {
    const char *text = reader->lesson->text;
    char *rest = strdupa(text);
    bool read = true;
    for (char *line = NULL; read && (line = strsep(&rest, "\n")); reader->line_number++)
        read = read_line(reader, line);
    reader->line = NULL; /* it pointed into `rest` */
    if (!read || !finish_step(reader))
        return error_quote(reader->error, text);
    return reader->lesson->step_count > 0 || error_input(reader->error, "the lesson has no step");
}

Lesson *lesson_open(const char *path, const char *const *views, Error *error) {
    char *raw = path ? pattern_read_text(path, error) : NULL;
    if (path && !raw)
        return NULL;
    char *path_copy = strdupa(path ? path : ".");
    Lesson *lesson = calloc(1, sizeof *lesson);
    if (lesson)
        lesson->text = text_clean(raw ? raw : embedded_text("lessons/tour.lesson"));
    Reader reader = {.lesson = lesson,
                     .directory = dirname(path_copy),
                     .views = views,
                     .line_number = 1,
                     .error = error};
    bool read = lesson && lesson->text ? read_lesson(&reader) : error_no_memory(error);
    free(raw);
    if (read)
        return lesson;
    lesson_free(lesson);
    return NULL;
}

bool lesson_shows_costliest(const LessonStep *step) {
    static const char *const of_first_request[] = {"{sectors}", "{lines}", "{transactions}"};
    for (int i = 0; i < COUNT_OF(of_first_request); i++)
        if (strstr(step->question, of_first_request[i]) ||
            strstr(step->explanation, of_first_request[i]))
            return false;
    return step->access == NONE && !setting_is_knobs(&step->setting);
}

bool lesson_show_access(const LessonStep *step, Report *report, Error *error) {
    if (step->access != NONE && step->access < report->build.program->site_count)
        return report_show(report, report_typical_request(report, step->access), error);
    return !lesson_shows_costliest(step) || report_show_costliest(report, error);
}

Sweep *lesson_sweep_new(const LessonStep *step, const Hardware *hardware, bool measures,
                        Error *error) {
    Sweep *sweep = sweep_new(&step->setting, hardware, measures, false);
    if (!sweep) {
        error_no_memory(error);
        return NULL;
    }
    if (sweep_add_axis(sweep, step->swept_control, step->swept_values, step->swept_count, error))
        return sweep;
    sweep_free(sweep);
    return NULL;
}

void lesson_free(Lesson *lesson) {
    if (!lesson)
        return;
    for (int i = 0; i < lesson->pattern_count; i++)
        pattern_free(lesson->patterns[i]);
    for (int i = 0; i < lesson->kernel_count; i++)
        kernel_file_free(lesson->kernels[i]);
    free(lesson->text);
    free(lesson);
}
