#include "film.h"

#include "support/child.h"

#include <string.h>

/* The film opens with the same tag as a still of it, and so has the same size. */
static void write_opening_tag(FILE *out, Canvas canvas) {
    TextBuffer buffer;
    support_require(text_buffer_begin(&buffer, &(Error){0}), "a text buffer");
    canvas_write_svg(buffer.out, canvas);
    char *still = text_buffer_end(&buffer, &(Error){0});
    support_require(still != NULL, "a text buffer");
    fprintf(out, "%.*s>\n", (int)strcspn(still, ">"), still);
    free(still);
}

static void write_style(FILE *out, const Frame *frames, int count) {
    double total = 0, start = 0;
    for (int i = 0; i < count; i++)
        total += frames[i].seconds;
    fputs("<style>@media (prefers-reduced-motion:no-preference){\n", out);
    for (int i = 0; i < count; i++) {
        double end = start + frames[i].seconds;
        fprintf(out,
                "#f%d{animation:f%d %gs step-end infinite}@keyframes f%d{0%%{opacity:0}"
                "%.2f%%{opacity:1}%.2f%%{opacity:0}}\n",
                i, i, total, i, 100 * start / total, 100 * end / total);
        start = end;
    }
    fputs("}</style>\n", out);
}

void film_write_svg(FILE *out, const Frame *frames, int count) {
    write_opening_tag(out, frames[0].canvas);
    write_style(out, frames, count);
    for (int i = 0; i < count; i++) {
        fprintf(out, "<g id=\"f%d\" opacity=\"%d\">\n", i, i == 0);
        canvas_write_svg(out, frames[i].canvas);
        fputs("</g>\n", out);
    }
    fputs("</svg>\n", out);
}
