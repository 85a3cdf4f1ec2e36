/* The lines above and below the explorer's panes. */
#pragma once

#include "parts.h"

void draw_header(Canvas canvas, const Screen *screen);
void draw_code(Canvas canvas, const Report *report);
/* An error, a notice, a prompt's hint or the verdict: whichever matters most. */
void draw_message(Canvas canvas, const Screen *screen);
/* Rows that draw_message needs for an error or a notice; 0 if it would show only the verdict. */
int urgent_message_rows(const Screen *screen, int width);
/* The prompt, or else the main keys. */
void draw_footer(Canvas canvas, const Screen *screen);
