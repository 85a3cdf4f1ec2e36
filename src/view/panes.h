/* The views that share the screen with the grid and the measured figure. */
#pragma once

#include "parts.h"

/* That it can fill, with its heading. 0 for the recent results, which are not in the stack. */
int chosen_pane_rows(const Screen *screen);
/* The chosen pane, then as many others as fit. */
void draw_pane_stack(Canvas canvas, const Screen *screen);
