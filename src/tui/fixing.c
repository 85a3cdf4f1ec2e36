/* Trying the fixes, and adopting one. */
#include "explorer.h"

#include <sys/param.h>

void fixes_close(Explorer *explorer) {
    fix_trial_free(explorer->trial);
    explorer->trial = NULL;
    if (explorer->pane == PANE_FIXES)
        explorer->pane = PANE_RECENT;
}

void fixes_try(Explorer *explorer) {
    fixes_close(explorer);
    if (explorer->sweep)
        sweep_interrupt(explorer->sweep);
    explorer->trial = fix_trial_new(explorer->report, explorer_is_live(explorer), &explorer->error);
    explorer->trial_place = 0;
    if (explorer->trial)
        explorer->pane = PANE_FIXES;
    else
        explorer_fail(explorer);
}

static void adopt(Explorer *explorer, int fix) {
    Fixes *fixes = &explorer->trial->fixes;
    Setting setting = fixes->settings[fix];
    Pattern *pattern = fixes->patterns[fix];
    Word name = fixes->names[fix];
    fixes->patterns[fix] = NULL;
    fixes_close(explorer);
    if (fix > 0 && (pattern ? explorer_adopt(explorer, pattern, setting)
                            : explorer_choose(explorer, &setting)))
        explorer_notify(explorer, "Adopted \"%s\". u goes back%s.", name.text,
                        pattern ? ", and E shows the new pattern" : "");
}

bool fixes_press(Explorer *explorer, int key) {
    if (!explorer->trial || explorer->pane != PANE_FIXES)
        return false;
    Ranking ranking = fix_trial_ranking(explorer->trial);
    int rows = (key == INPUT_DOWN || key == '-') - (key == INPUT_UP || key == '+');
    explorer->trial_place = MAX(MIN(explorer->trial_place + rows, ranking.count - 1), 0);
    if (key == INPUT_ENTER && ranking.count > 0)
        adopt(explorer, ranking.fixes[explorer->trial_place]);
    else if (key == INPUT_ESCAPE || key == 'z')
        fixes_close(explorer);
    else
        return rows != 0;
    return true;
}
