/* The explorer. */
#pragma once

#include "coalex/view.h"

typedef struct {
    bool ascii;
    int device;
    Hardware hardware; /* to size the knobs for, until a GPU answers */
    ReportOptions report;
    const Lesson *lesson; /* to walk through, or NULL */
} TuiOptions;

/* Whether standard output is a terminal that can show it. */
bool tui_possible(void);
/* Runs until the user quits, the terminal goes away or a signal asks. `*signal` gets that signal,
 * or 0. */
bool tui_run(const Setting *setting, Gpu *gpu, TuiOptions options, int *signal, Error *error);
