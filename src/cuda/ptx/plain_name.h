#pragma once

#include "coalex/base/text.h"

/* "tile" of the function _ZN2ns4tileILi16EEEvPf or the variable _ZZ9transposePfE4tile. A name that
 * is not mangled, or is an operator's, stays as it is. */
Word plain_name(const char *mangled);
