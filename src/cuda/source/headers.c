#include "headers.h"

#include "scanner.h"

#include "coalex/base/file.h"

#include <dirent.h>
#include <fnmatch.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_NEIGHBOURS = 100 };

static bool lies_below(const char *real_path, const char *folder) {
    char *real = folder ? realpath(folder, NULL) : NULL;
    size_t length = real ? strlen(real) : 0;
    bool below = real && strncmp(real_path, real, length) == 0 &&
                 (real_path[length] == '/' || real[length - 1] == '/');
    free(real);
    return below;
}

char *path_within_reach(const char *path, const char *folder, const KernelFlags *flags) {
    char *real = realpath(path, NULL);
    bool allowed = real && lies_below(real, folder);
    for (int i = 0; real && flags->folders[i]; i++)
        allowed |= lies_below(real, flags->folders[i]);
    if (allowed && file_is_plain(real, NULL, &(Error){0}))
        return real;
    free(real);
    return NULL;
}

static char *header_in(const char *place, const char *name, const char *folder,
                       const KernelFlags *flags) {
    char *path = NULL;
    if (!place || asprintf(&path, "%s/%s", *name == '/' ? "" : place, name) < 0)
        return NULL;
    char *real = path_within_reach(path, folder, flags);
    free(path);
    return real;
}

char *find_header(const char *name, const char *includer, const char *folder,
                  const KernelFlags *flags) {
    char *path = includer ? header_in(dirname(strdupa(includer)), name, folder, flags) : NULL;
    if (!path)
        path = header_in(folder, name, folder, flags);
    for (int i = 0; !path && flags->folders[i]; i++)
        path = header_in(flags->folders[i], name, folder, flags);
    return path;
}

static int is_source(const struct dirent *entry) {
    return fnmatch("*.@(cu|cpp|cc|c)", entry->d_name, FNM_EXTMATCH) == 0;
}

typedef bool TextTest(char *text, const char *words);

static bool passes(const char *path, TextTest *test, const char *words) {
    char *text = file_read_text(path, MAX_SOURCE_BYTES, &(Error){0});
    bool passed = text && test(text, words);
    free(text);
    return passed;
}

/* To resolve a path takes a system call for each folder in it, and only a link can lead away. So a
 * plain file is read first. */
static char *if_it_passes(const char *folder, const struct dirent *entry, TextTest *test,
                          const char *words) {
    char *path = NULL;
    bool is_plain = entry->d_type == DT_REG;
    if (is_plain && asprintf(&path, "%s/%s", folder, entry->d_name) < 0)
        return NULL;
    if (!is_plain)
        path = header_in(folder, entry->d_name, folder, &(KernelFlags){0});
    bool passed = path && passes(path, test, words);
    free(path);
    return passed ? header_in(folder, entry->d_name, folder, &(KernelFlags){0}) : NULL;
}

static char *find_neighbour(const char *path, const char *folder, TextTest *test,
                            const char *words) {
    struct dirent **entries = NULL;
    const char *name = basename(strdupa(path));
    int count = scandir(folder, &entries, is_source, alphasort);
    char *found = NULL;
    for (int i = 0; i < count; i++) {
        if (!found && count <= MOST_NEIGHBOURS && strcmp(entries[i]->d_name, name) != 0)
            found = if_it_passes(folder, entries[i], test, words);
        free(entries[i]);
    }
    free((void *)entries);
    return found;
}

static bool includes(char *text, const char *name) {
    for (char *line; (line = strsep(&text, "\n"));) {
        Phrase header;
        if (sscanf(line, " # include %*1[\"<]%500[^\">]", header.text) == 1 &&
            strcmp(basename(header.text), name) == 0)
            return true;
    }
    return false;
}

char *find_includer(const char *path, const char *folder) {
    return find_neighbour(path, folder, includes, basename(strdupa(path)));
}

/* One that defines a function of the same name is another version of the file, and one that has a
 * variable of that name has nothing to do with it. */
static bool only_calls(char *text, const char *names) {
    bool calls = false, is_named = false;
    int depth = 0;
    CScanner scanner = scan_start(text, 0);
    for (CToken token, before = {0}; (token = scan_next(&scanner)).kind != C_END; before = token) {
        if (is_mark(&token, '{') && is_named)
            return false;
        depth += is_mark(&token, '{') - is_mark(&token, '}');
        is_named &= !is_mark(&token, ';');
        if (token.kind != C_NAME || !is_among(&token, names))
            continue;
        CScanner ahead = scanner;
        CToken next = scan_next(&ahead);
        if (before.kind == C_NAME && !is_word(&before, "return") && is_any_mark(&next, "=,;)["))
            return false;
        calls |= depth > 0 && is_any_mark(&next, "(<");
        is_named |= depth == 0;
    }
    return calls;
}

char *find_caller(const char *path, const char *folder, const char *names) {
    return find_neighbour(path, folder, only_calls, names);
}

char *source_clean(const char *text) {
    char *clean = text_clean(text), *out = clean;
    for (const char *at = clean; at && *at;) {
        const char *from = at;
        wchar_t character = text_next(&at);
        if (character == L'\u2018' || character == L'\u2019')
            *out++ = '\'';
        else
            out = (char *)memmove(out, from, (size_t)(at - from)) + (at - from);
    }
    if (out)
        *out = '\0';
    return clean;
}
