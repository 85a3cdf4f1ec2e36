#pragma once

#include "parts.h"

typedef struct {
    void (*draw)(Canvas canvas, const Screen *screen);
    int fixed_rows;
    int (*rows)(const Screen *screen);       /* NULL if they are fixed */
    bool (*available)(const Screen *screen); /* NULL means always */
} Pane;

extern const Pane panes[PANE_COUNT];

/* That the pane can fill, with its heading. */
int pane_rows(const Screen *screen, PaneId pane);
