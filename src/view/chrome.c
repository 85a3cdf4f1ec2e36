#include "chrome.h"

#include <string.h>
#include <sys/param.h>

void draw_header(Canvas canvas, const Screen *screen) {
    const Report *report = screen->report;
    const char *gpu = report->hardware.name;
    int x = canvas_print(canvas, 1, 0, ROLE_KEY, "coalex") + 2, end = canvas.width - 1;
    const char *source = report->state == MEASURE_UNRECORDED ? "PREDICTED" : "RECORDED";
    if (report->options.recording)
        end =
            canvas_print_right(canvas, end, 0, ROLE_WASTED,
                               word_format("%s%s", screen->no_gpu ? "NO GPU: " : "", source).text);
    else if (screen->no_gpu)
        end = canvas_print_right(canvas, end, 0, ROLE_WASTED, "NO GPU");
    else if (*gpu)
        end = canvas_print_right(canvas, end, 0, ROLE_MEASURED, "LIVE");
    const char *title = screen->tour        ? screen->tour->title.text
                        : report->generated ? ""
                                            : report->launch->pattern->title;
    Word facts[] = {report_footprint(report),
                    report->options.recording
                        ? hardware_short_name(&report->hardware)
                        : word_format("GPU %d: %s", screen->device,
                                      hardware_short_name(&report->hardware).text)};
    for (int i = 0; i < (*gpu ? 2 : 1); i++)
        if (end - 2 - text_width(facts[i].text) > x + MIN(text_width(title), i ? 200 : 44))
            end = canvas_print_right(canvas, end - 2, 0, ROLE_DIM, facts[i].text);
    canvas_print(canvas_part(canvas, 0, 0, end - 1, 1), x, 0, ROLE_STRONG, "%s", title);
}

void draw_code(Canvas canvas, const Report *report) {
    Phrase code = report_code(report);
    const char *comment = strstr(code.text, "  //");
    int length = (int)(comment ? (size_t)(comment - code.text) : strlen(code.text));
    int x = canvas_print(canvas, 1, 0, ROLE_STRONG, "%.*s", length, code.text);
    canvas_print(canvas, x, 0, ROLE_DIM, "%s", code.text + length);
}

static const Error *error_to_show(const Screen *screen) {
    const Report *report = screen->report;
    bool failed = report->faulty || report->state == MEASURE_FAILED;
    if (screen->error)
        return screen->error;
    return failed && report->error.place.line > 0 ? &report->error : NULL;
}

static int write_error(Canvas canvas, const Error *error, bool in_prompt) {
    Phrase message = phrase_format("%s", error->message);
    if (error->place.line > 0)
        message = in_prompt ? phrase_format("column %d: %s", error->place.column, error->message)
                            : phrase_format("line %d, column %d: %s", error->place.line,
                                            error->place.column, error->message);
    int rows = canvas_wrap(canvas, ROLE_ERROR, message.text);
    if (error->place.line == 0)
        return rows;
    canvas_print(canvas, 2, rows, ROLE_TEXT, "%s", error->source_line);
    canvas_put(canvas, 2 + error->caret, rows + 1, ROLE_ERROR, '^');
    return rows + 2;
}

/* Returns the rows that it needs, or 0 if there is nothing but the verdict. */
static int write_urgent_message(Canvas canvas, const Screen *screen) {
    const Error *error = error_to_show(screen);
    if (error)
        return write_error(canvas, error, screen->prompt && error->place.line == 1);
    if (screen->notice)
        return canvas_wrap(canvas, ROLE_WASTED, screen->notice);
    return screen->prompt ? canvas_wrap(canvas, ROLE_DIM, screen->prompt->hint) : 0;
}

/* In few rows, the request's sentence shows only while the user is looking at requests. */
static int write_message(Canvas canvas, const Screen *screen, int usual_rows) {
    const Report *report = screen->report;
    int rows = write_urgent_message(canvas, screen);
    if (rows > 0 || usual_rows == 0)
        return rows;
    if (screen->tour && *screen->tour->text.text)
        return canvas_wrap(canvas, ROLE_STRONG, screen->tour->text.text);
    bool on_request = screen->lane != NONE || screen->overlay != OVERLAY_NONE ||
                      screen->has_moved || report_shows_other_generation(report);
    if (on_request || usual_rows > 2)
        rows = canvas_wrap(canvas, ROLE_TEXT, report_explanation(report).text);
    canvas_take_rows(&canvas, rows);
    if (!on_request || usual_rows > 2)
        rows += canvas_wrap(canvas, usual_rows > 2 ? ROLE_STRONG : ROLE_TEXT,
                            report_verdict(report).text);
    return rows;
}

void draw_message(Canvas canvas, const Screen *screen, int usual_rows) {
    int rows =
        MAX(write_message((Canvas){.width = canvas.width - 2}, screen, usual_rows), usual_rows);
    canvas_take_rows(&canvas, canvas.height - rows);
    for (int y = 0; y < canvas.height; y++)
        canvas_repeat(canvas, 0, y, ROLE_TEXT, ' ', canvas.width);
    write_message(canvas_part(canvas, 1, 0, canvas.width - 2, canvas.height), screen, usual_rows);
}

static void draw_prompt(Canvas canvas, const PromptLine *prompt) {
    int x = canvas_print(canvas, 1, 0, ROLE_KEY, "%s ", prompt->label);
    const char *shown = prompt->text, *cursor = prompt->text + prompt->cursor;
    int before = text_width(shown) - text_width(cursor);
    while (before > 0 && x + before >= canvas.width - 2)
        before -= MAX(wcwidth(text_next(&shown)), 0);
    canvas_print(canvas, x, 0, ROLE_TEXT, "%s", shown);
    canvas_put(canvas, x + before, 0, ROLE_SELECTED, canvas_cell(canvas, x + before, 0).glyph);
}

/* Where they do not all fit, the last two stay and those before them go. */
static void draw_keys(Canvas canvas, const char *keys) {
    Word pairs[24];
    int count = 0, width = -1;
    for (const char *end = keys; *end && count < COUNT_OF(pairs); keys = end + 2, count++) {
        end = strstr(keys, "  ") ? strstr(keys, "  ") : strchr(keys, '\0');
        pairs[count] = word_format("%.*s", (int)(end - keys), keys);
        width += text_width(pairs[count].text) + 2;
    }
    for (; width > canvas.width && count > 2; count--) {
        width -= text_width(pairs[count - 3].text) + 2;
        memmove(&pairs[count - 3], &pairs[count - 2], 2 * sizeof *pairs);
    }
    for (int i = 0, x = 1; i < count; i++) {
        int key_length = (int)strcspn(pairs[i].text, " ");
        x = canvas_print(canvas, x, 0, ROLE_KEY, "%.*s", key_length, pairs[i].text);
        x = canvas_print(canvas, x, 0, ROLE_DIM, "%s", pairs[i].text + key_length) + 2;
    }
}

void draw_footer(Canvas canvas, const Screen *screen) {
    if (screen->prompt)
        draw_prompt(canvas, screen->prompt);
    else if (screen->keys)
        draw_keys(canvas, screen->keys);
}
