#include "folders.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The rules ignore a relative path. */
static Phrase user_folder(const char *variable, const char *below_home) {
    const char *chosen = getenv(variable), *home = getenv("HOME");
    if (chosen && *chosen == '/')
        return phrase_format("%s/coalex", chosen);
    return home && *home ? phrase_format("%s/%s/coalex", home, below_home) : (Phrase){0};
}

Phrase config_folder(void) {
    return user_folder("XDG_CONFIG_HOME", ".config");
}

static Phrase installed_folder(void) {
    Phrase binary = {0};
    if (readlink("/proc/self/exe", binary.text, sizeof binary.text - 1) < 0)
        return (Phrase){0};
    return phrase_format("%s/" DATA_FROM_BINARY "/coalex", dirname(binary.text));
}

static void add(Folders *folders, Phrase path) {
    if (*path.text == '/' && folders->count < MOST_FOLDERS)
        folders->paths[folders->count++] = path;
}

Folders data_folders(void) {
    Folders folders = {0};
    add(&folders, config_folder());
    add(&folders, user_folder("XDG_DATA_HOME", ".local/share"));
    add(&folders, installed_folder());
    const char *list = getenv("XDG_DATA_DIRS");
    for (list = list && *list ? list : "/usr/local/share:/usr/share"; *list;
         list += strspn(list, ":")) {
        int length = (int)strcspn(list, ":");
        add(&folders, phrase_format("%.*s/coalex", length, list));
        list += length;
    }
    return folders;
}
