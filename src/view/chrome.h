/* The lines above and below the explorer's panes. */
#pragma once

#include "parts.h"

void draw_header(Canvas canvas, const Screen *screen);
/* The whole screen, for the back of a lecture hall. */
void draw_presenter(Canvas canvas, const Screen *screen);
void draw_code(Canvas canvas, const Report *report);
/* An error, a notice, a prompt's hint or the verdict, at the bottom of the canvas. One that needs
 * more than its usual rows covers what is above. With none, there is no verdict. */
void draw_message(Canvas canvas, const Screen *screen, int usual_rows);
/* The prompt, or else the main keys. */
void draw_footer(Canvas canvas, const Screen *screen);
