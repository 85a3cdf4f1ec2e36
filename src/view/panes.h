#pragma once

#include "parts.h"

typedef struct {
    void (*draw)(Canvas canvas, const Screen *screen);
    int (*rows)(const Screen *screen);       /* that it can fill, with its heading */
    bool (*available)(const Screen *screen); /* NULL means always */
} Pane;

extern const Pane panes[PANE_COUNT];
