/* Sends the cells that changed, in few bytes, with the open terminal's terminfo sequences. */
#pragma once

#include "coalex/theme.h"

/* Cut down to the colours that the terminal has, and to none under NO_COLOR. */
void painter_use_theme(const Theme *theme);
void painter_show(Canvas canvas, bool ascii);
/* Takes the screen to be blank, and frees the last frame. */
void painter_forget(void);
/* Of the last frame. */
Cell painter_cell(int x, int y);
