#include "plain_name.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_MANGLED = 4096 };

/* A function's static comes last, after an E and its length. Those of the same name end in _0, _1
 * and so on. */
static Word static_name(const char *mangled) {
    for (const char *at = mangled; *at; at++) {
        if (at[0] != 'E' || at[1] < '1' || at[1] > '9')
            continue;
        char *start = NULL;
        size_t length = strtoul(at + 1, &start, 10);
        if (length <= strlen(start) && !start[length + strspn(start + length, "E_0123456789")])
            return word_format("%.*s", (int)length, start);
    }
    return word_format("%s", mangled);
}

Word plain_name(const char *mangled) {
    Word name = word_format("%s", mangled);
    if (strncmp(mangled, "_Z", 2) != 0 || strlen(mangled) >= LONGEST_MANGLED)
        return name;
    if (mangled[2] == 'Z')
        return static_name(mangled);
    const char *at = mangled + 2 + strspn(mangled + 2, "NKL");
    for (bool goes_on = true; goes_on && isdigit((unsigned char)*at); goes_on = mangled[2] == 'N') {
        char *end = NULL;
        size_t stated = strtoul(at, &end, 10), length = strnlen(end, stated);
        name = word_format("%.*s", (int)length, end);
        at = end + length + (end[length] == 'L'); /* which marks a static member of a namespace */
    }
    return name;
}
