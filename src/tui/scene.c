/* From the explorer's state to what the views draw. */
#include "explorer.h"

#define TOUR_KEYS "B back  Q leave  Up/Down change  Left/Right knob  v view  ? help  q quit"

static const char *footer_keys(const Explorer *explorer) {
    if (explorer->list.count > 0)
        return explorer->list.selected == NONE ? "Up/Down scroll  Esc close  q close"
                                               : "Up/Down choose  Enter open  Esc close";
    if (explorer->trial && explorer->pane == PANE_FIXES)
        return "Up/Down choose  Enter adopt  Esc close  ? help  q quit";
    if (explorer->tour.lesson)
        return explorer->tour.revealed ? "Space next step  " TOUR_KEYS : "Space reveal  " TOUR_KEYS;
    return "Up/Down change  Left/Right knob  = type  v view  X fix  p pin  S sweep  G older GPUs  "
           "w warp  n instruction  : index  g gallery  u undo  y copy  ? help  q quit";
}

Screen explorer_screen(const Explorer *explorer) {
    Screen screen = {
        .report = explorer->preview ? explorer->preview : explorer->report,
        .pinned = explorer->pinned,
        .recent = explorer->recent,
        .recent_count = explorer->recent_count,
        .sweep = explorer->preview ? NULL : explorer->sweep,
        .trial = explorer->preview ? NULL : explorer->trial,
        .trial_place = explorer->trial_place,
        .has_moved = explorer->has_moved,
        .no_gpu = explorer->has_no_gpu ? &explorer->no_gpu : NULL,
        .device = explorer->options.device,
        .control = explorer->control,
        .lane = explorer->lane,
        .overlay = explorer->overlay,
        .presenter = explorer->options.appearance.presenter,
        .ascii = explorer->options.ascii,
        .error = explorer->has_error ? &explorer->error : NULL,
        .notice = *explorer->notice.text ? explorer->notice.text : NULL,
        .list = explorer->list.count > 0 ? &explorer->list : NULL,
        .keys = footer_keys(explorer),
    };
    screen.pane = pane_available(&screen, explorer->pane) ? explorer->pane : PANE_RECENT;
    return screen;
}

Canvas explorer_picture(const Explorer *explorer, bool with_prompt) {
    const Prompt *prompt = &explorer->prompt;
    PromptLine line = {prompt->label.text, prompt->text, prompt->cursor, prompt->hint.text};
    Screen screen = explorer_screen(explorer);
    screen.prompt = with_prompt && prompt->kind ? &line : NULL;
    TourPanel panel;
    if (explorer->tour.lesson && !screen.list) {
        panel = tour_panel(explorer);
        screen.tour = &panel;
    }
    TerminalSize size = terminal_size();
    Canvas canvas = canvas_new(size.columns, size.rows);
    view_screen(canvas, &screen);
    return canvas;
}
