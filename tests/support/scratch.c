#include "scratch.h"

#include "child.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdlib.h>
#include <unistd.h>

Phrase scratch_make(void) {
    const char *parent = getenv("TMPDIR");
    Phrase folder = phrase_format("%s/coalex-test-XXXXXX", parent && *parent ? parent : "/tmp");
    support_require(mkdtemp(folder.text) != NULL, folder.text);
    return folder;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

void scratch_remove(const Phrase *folder) {
    nftw(folder->text, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

Phrase scratch_path(const Phrase *folder, const char *name) {
    return phrase_format("%s/%s", folder->text, name);
}

void scratch_write(const Phrase *folder, const char *name, const char *text) {
    FILE *out = fopen(scratch_path(folder, name).text, "we");
    support_require(out && fputs(text, out) >= 0 && fclose(out) == 0, name);
}

char *scratch_read(const Phrase *folder, const char *name) {
    int file = open(scratch_path(folder, name).text, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return NULL;
    Bytes bytes = {0};
    while (bytes_read(&bytes, file))
        continue;
    close(file);
    return bytes.text;
}
