#include "ptx.h"

#include <ctype.h>
#include <string.h>

static int count_words(const char *ptx, const char *start, bool whole) {
    int count = 0;
    for (const char *at = ptx + 1; (at = strstr(at, start)); at++)
        count +=
            isspace((unsigned char)at[-1]) && (!whole || isspace((unsigned char)at[strlen(start)]));
    return count;
}

int ptx_count(const char *ptx, const char *opcode) {
    return count_words(ptx, opcode, true);
}

int ptx_count_global(const char *ptx) {
    return count_words(ptx, "ld.global", false) + count_words(ptx, "st.global", false) +
           count_words(ptx, "red.global", false) + count_words(ptx, "atom.global", false);
}
