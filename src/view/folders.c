#include "folders.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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
    add(&folders, user_data_folder());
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
