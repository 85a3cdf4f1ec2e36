/* The types with which a file's host code names a template, where the probe cannot follow it. */
#pragma once

#include "unit.h"

/* The first type given for the function's template parameter number `index`, also by way of other
 * templates. Empty if there is none that means the same outside its function. */
TokenRun written_type(const Unit *unit, const Declaration *function, int index);
