/* Getting results out: files and the clipboard. */
#include "keys.h"

#include "coalex/base/file.h"
#include "coalex/base/save.h"
#include "coalex/warp/launch.h"
#include "tui/scene.h"
#include "tui/work/background.h"

#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef bool Writer(FILE *out, Explorer *explorer, Format format);

static bool write_source(FILE *out, Explorer *explorer, Format unused) {
    (void)unused;
    const Report *report = explorer->results.report;
    char *text = subject_saved_text(&report->setting, &report->hardware, &explorer->status.error);
    if (!text)
        return false;
    fputs(text, out);
    free(text);
    return true;
}

static bool write_screen(FILE *out, Explorer *explorer, Format unused) {
    (void)unused;
    Canvas canvas = scene_picture(explorer, false);
    canvas_write_svg(out, canvas);
    canvas_free(canvas);
    return true;
}

/* With a plot on show, the formats that hold one thing hold the plot. */
static bool write_document(FILE *out, Explorer *explorer, Format format) {
    const Results *results = &explorer->results;
    Error *error = &explorer->status.error;
    const Sweep *sweep = results->sweep && results->sweep->done > 0 ? results->sweep : NULL;
    Report *pinned = results->pinned == results->report ? NULL : results->pinned;
    if (sweep && explorer->focus.pane == PANE_PLOT && format != FORMAT_MARKDOWN)
        return document_sweep(out, sweep, format, error);
    return report_count_all(results->report, error) &&
           (!pinned || report_count_all(pinned, error)) &&
           document_report(out, results->report, pinned, sweep, format, explorer->style.ascii,
                           error);
}

/* Returns text that the caller frees, or NULL with the error on screen. */
static char *compose(Explorer *explorer, Writer *write, Format format) {
    TextBuffer buffer;
    char *text = NULL;
    if (text_buffer_begin(&buffer, &explorer->status.error)) {
        bool written = write(buffer.out, explorer, format);
        text = text_buffer_end(&buffer, &explorer->status.error);
        if (written && text)
            return text;
    }
    free(text);
    status_fail(&explorer->status);
    return NULL;
}

static void expand_home(const char *typed, char path[PATH_MAX]) {
    const char *home = getenv("HOME");
    if (home && strncmp(typed, "~/", 2) == 0)
        snprintf(path, PATH_MAX, "%s%s", home, typed + 1);
    else
        snprintf(path, PATH_MAX, "%s", typed);
}

static bool export_program_as_typed(Explorer *explorer) {
    Question *question = &explorer->question;
    char path[PATH_MAX];
    expand_home(question->prompt.text, path);
    bool replaces = question->confirmed;
    if (!save_is_allowed(path, replaces, &question->confirmed, &explorer->status.error))
        return status_fail(&explorer->status);
    return export_start(&explorer->export, explorer->results.report, path, replaces,
                        &explorer->status);
}

/* The user's file may have been saved elsewhere while an edit of it was on show. */
static bool keep_unseen_version(Explorer *explorer, const char *path, Phrase *spare) {
    if (!explorer->question.confirmed || !watch_has_missed(&explorer->watch, path))
        return true;
    Error *error = &explorer->status.error;
    char *text = file_read_text(path, MAX_SOURCE_BYTES, error);
    bool kept =
        text && (save_spare(text, subject_ending(&explorer->results.report->setting), spare) ||
                 error_work(error, "%.300s has changed, and no copy of it could be kept", path));
    free(text);
    return kept;
}

static bool is_same_file(const char *path, const char *other_path) {
    struct stat own, other;
    return stat(path, &own) == 0 && stat(other_path, &other) == 0 && own.st_dev == other.st_dev &&
           own.st_ino == other.st_ino;
}

/* Cleaning would otherwise cost the user's own file its comments in another encoding. Frees `text`.
 */
static char *with_own_bytes(char *text, const char *path, Error *error) {
    char *bytes = file_read_text(path, MAX_SOURCE_BYTES, &(Error){0});
    if (!bytes)
        return text;
    char *restored = text_restored(text, bytes, error);
    free(bytes);
    free(text);
    return restored;
}

static bool save_as_typed(Explorer *explorer, Writer *write, Format format) {
    char path[PATH_MAX];
    expand_home(explorer->question.prompt.text, path);
    char *text = compose(explorer, write, format);
    const Setting *setting = &explorer->results.report->setting;
    const Pattern *pattern = setting->pattern;
    if (text && write == write_source && pattern && pattern->table_count > 0 &&
        !is_same_file(dirname(strdupa(path)), pattern->directory))
        text = text_with_table_paths(text, pattern, &explorer->status.error);
    if (text && write == write_source && subject_path(setting) &&
        is_same_file(path, subject_path(setting)))
        text = with_own_bytes(text, path, &explorer->status.error);
    Phrase spare = {0};
    bool saved = text && keep_unseen_version(explorer, path, &spare) &&
                 save_text(path, text, explorer->question.confirmed, &explorer->question.confirmed,
                           &explorer->status.error);
    free(text);
    if (!saved)
        return status_fail(&explorer->status);
    if (write == write_source)
        drafts_note_safe(&explorer->drafts, subject_text(setting));
    watch_note_own_save(&explorer->watch, path);
    if (*spare.text)
        status_notify(&explorer->status, "Saved %s. What another program had saved there is in %s.",
                      path, spare.text);
    else
        status_notify(&explorer->status, "Saved %s.", path);
    return true;
}

static bool accept_save(Explorer *explorer) {
    return save_as_typed(explorer, write_source, FORMAT_TEXT);
}

static void export_again(Explorer *explorer) {
    question_press(explorer, INPUT_ENTER);
}

static bool ends_in(const char *name, const char *ending) {
    size_t length = strlen(name);
    return length >= strlen(ending) && strcasecmp(name + length - strlen(ending), ending) == 0;
}

static bool accept_export(Explorer *explorer) {
    static const struct {
        const char *ending;
        Writer *write;
        Format format;
    } kinds[] = {
        {".screen.svg", write_screen, FORMAT_SVG}, {".svg", write_document, FORMAT_SVG},
        {".md", write_document, FORMAT_MARKDOWN},  {".csv", write_document, FORMAT_CSV},
        {".json", write_document, FORMAT_JSON},    {".txt", write_document, FORMAT_TEXT},
    };
    const char *name = explorer->question.prompt.text;
    const Setting *setting = &explorer->results.report->setting;
    if (ends_in(name, subject_ending(setting)))
        return accept_save(explorer);
    if (ends_in(name, ".cu") && !setting->kernel)
        return export_program_as_typed(explorer);
    for (int i = 0; i < COUNT_OF(kinds); i++) {
        if (ends_in(name, kinds[i].ending))
            return background_await_counts(explorer, export_again) &&
                   save_as_typed(explorer, kinds[i].write, kinds[i].format);
    }
    error_input(&explorer->status.error, "No such format. %s", explorer->question.prompt.hint.text);
    return status_fail(&explorer->status);
}

static Phrase usual_name(const Explorer *explorer) {
    const Setting *setting = &explorer->results.report->setting;
    const Draft *draft = drafts_find_loaded(&explorer->drafts, subject_text(setting));
    const char *ending = subject_ending(setting);
    if (subject_is_on_disk(setting))
        return phrase_format("%s", subject_path(setting));
    if (setting->pattern && setting->pattern->origin)
        return phrase_format("%s%s", setting->pattern->origin, ending);
    if (draft && *draft->origin.text)
        return phrase_format("%s", draft->origin.text);
    return phrase_format("%s%s", setting->kernel ? "kernel" : "pattern", ending);
}

void ask_save(Explorer *explorer) {
    static const QuestionKind kind = {.accept = accept_save};
    bool is_kernel = explorer->results.report->setting.kernel;
    Prompt *prompt = &explorer->question.prompt;
    Phrase usual = usual_name(explorer);
    question_open(explorer, &kind, is_kernel ? "save the kernel as:" : "save the pattern as:");
    prompt->hint = phrase_format("Type a file name, or Tab for %s.", usual.text);
    snprintf(prompt->recalled, sizeof prompt->recalled, "%s", usual.text);
}

void ask_export(Explorer *explorer) {
    static const QuestionKind kind = {.accept = accept_export};
    question_open(explorer, &kind, "export to:");
    const Setting *setting = &explorer->results.report->setting;
    explorer->question.prompt.hint =
        phrase_format("The name's ending picks the format: .md, .svg, .csv, .json, "
                      ".txt, %s, or .screen.svg for the whole screen.",
                      setting->kernel ? subject_ending(setting) : ".cu, .warp");
}

void copy_markdown(Explorer *explorer) {
    if (!background_await_counts(explorer, copy_markdown))
        return;
    char *text = compose(explorer, write_document, FORMAT_MARKDOWN);
    if (!text)
        return;
    terminal_copy(text);
    free(text);
    status_notify(&explorer->status,
                  "Sent Markdown to the clipboard (OSC 52). If your terminal ignores "
                  "that, x saves it as a .md file.");
}
