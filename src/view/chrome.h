/* The lines above and below the explorer's panes. */
#pragma once

#include "parts.h"

void draw_header(Canvas canvas, const Screen *screen);
/* The whole screen, for the back of a lecture hall. */
void draw_presenter(Canvas canvas, const Screen *screen);
void draw_code(Canvas canvas, const Report *report);
/* The prompt, or else the main keys. */
void draw_footer(Canvas canvas, const Screen *screen);
