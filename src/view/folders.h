/* Where coalex's own files may be, by the XDG base directory rules. */
#pragma once

#include "coalex/text.h"

enum { MOST_FOLDERS = 32 };

typedef struct {
    Phrase paths[MOST_FOLDERS];
    int count;
} Folders;

/* Empty if the user has no home. */
Phrase config_folder(void);
/* The user's, then the one installed beside this binary, then the system's. */
Folders data_folders(void);
