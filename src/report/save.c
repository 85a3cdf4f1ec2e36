#include "coalex/save.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool write_text(int file, const char *text) {
    bool written = dprintf(file, "%s", text) == (int)strlen(text) && fsync(file) == 0;
    return close(file) == 0 && written;
}

static mode_t usual_mode(void) {
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

bool save_text(const char *path, const char *text, bool replace, bool *exists, Error *error) {
    char target[PATH_MAX], temporary[PATH_MAX + 8];
    struct stat status;
    *exists = stat(path, &status) == 0;
    if (*exists && !S_ISREG(status.st_mode)) {
        *exists = false;
        return error_input(error, "%s is not a plain file", path);
    }
    if (*exists && !replace)
        return error_input(error, "%s exists; Enter again replaces it", path);
    if (!realpath(path, target)) /* a link keeps pointing at the file */
        snprintf(target, sizeof target, "%s", path);
    snprintf(temporary, sizeof temporary, "%s.XXXXXX", target);
    int file = mkstemp(temporary);
    if (file >= 0)
        fchmod(file, *exists ? status.st_mode & 0777 : usual_mode());
    if (file >= 0 && write_text(file, text) && rename(temporary, target) == 0)
        return true;
    error_work(error, "cannot save %s: %s", path, strerror(errno));
    if (file >= 0)
        unlink(temporary);
    return false;
}
