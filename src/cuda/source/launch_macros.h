/* Macros that hold a launch. The probe takes host code statement by statement, so it must see
 * theirs. All other macros are left to the compiler. */
#pragma once

#include "unit.h"

/* For each #define and #undef, in order. */
void launch_macro_note(Unit *unit, int directive);
/* What a call of such a macro stands for, on one line, to be freed; `rest` then lies past the call.
 * NULL for any other token. */
char *launch_macro_expand(const Unit *unit, const CToken *name, CScanner *rest);
