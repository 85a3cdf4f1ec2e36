/* One warp's request: on its 128-byte lines, or on the banks of shared memory. */
#include "grid.h"

#include "banks.h"

#include <sys/param.h>

enum { CAPTION_ROWS = 2, MOST_LINES_IN_ROWS = 12 };

static bool is_shared(const Report *report) {
    return report_site(report)->space == SPACE_SHARED;
}

static bool banks_are_known(const Report *report) {
    return report_generation(report) == GENERATION_7;
}

static void draw_global(Canvas body, Canvas legend, const Report *report, int lane,
                        Overlay overlay) {
    Grid grid = {.report = report,
                 .lane = lane,
                 .overlay = overlay,
                 .reuse = report->shown.reuse[overlay],
                 .moved = report_transactions(report, report_generation(report))};
    bool in_columns = report->shown.cost.lines >= body.height;
    int cell_bytes = (in_columns ? draw_grid_columns : draw_grid_rows)(body, &grid);
    if (lane == NONE)
        draw_grid_legend(legend, &grid, cell_bytes, in_columns);
    else
        draw_cursor_line(legend, report, lane);
}

static void draw_shared(Canvas body, Canvas legend, const Report *report, int lane) {
    if (!banks_are_known(report)) {
        canvas_wrap(canvas_part(body, 1, 0, body.width - 1, body.height), ROLE_TEXT,
                    "Banks are drawn only by the rules of compute capability 7.0 and later.");
        return;
    }
    BankMap map = banks_on_show(report);
    draw_banks(body, &report->shown.request, &map, lane);
    if (lane == NONE)
        draw_banks_legend(legend, report);
    else
        draw_cursor_line(legend, report, lane);
}

void draw_grid(Canvas canvas, const Report *report, const char *name, int lane, Overlay overlay) {
    Canvas legend = draw_grid_title(canvas, report, name);
    Canvas body = canvas_take_rows(&legend, legend.height - (legend.height >= 4));
    if (report->build.program->site_count == 0)
        canvas_print(body, 1, 1, ROLE_DIM, "There is no access to draw.");
    else if (!report->shown.request.active)
        canvas_print(body, 1, 1, ROLE_DIM, "All 32 lanes are idle.");
    else if (body.height > 0 && is_shared(report))
        draw_shared(body, legend, report, lane);
    else if (body.height > 0)
        draw_global(body, legend, report, lane, overlay);
}

int grid_rows(const Report *report) {
    if (is_shared(report)) {
        BankMap map = banks_on_show(report);
        return CAPTION_ROWS + (banks_are_known(report) ? banks_rows(&map) : 1);
    }
    int lines = report->shown.cost.lines, rows = 2 * lines;
    if (lines <= 4 && report_generation(report) != GENERATION_7)
        rows = (1 + TALLEST_STRIP) * lines;
    else if (lines > MOST_LINES_IN_ROWS)
        rows = howmany(lines, lines > 16 ? 4 : 2);
    else if (lines > 6)
        rows = lines;
    else if (report->shown.request.width < 4 && lines <= 2)
        rows += 3; /* for the close-up */
    return CAPTION_ROWS + 1 + rows;
}
