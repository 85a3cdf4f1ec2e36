/* Opens a kernel file: all that can be done without the compiler. */
#include "file.h"

#include "changes.h"
#include "contents.h"
#include "kernel_text.h"
#include "web_page.h"
#include "wrap.h"

#include "coalex/base/file.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum { MOST_LAUNCHES_FOR_CALLER = 24 /* each call makes the probe compile them all again */ };

static const char *const fixed_names[FIXED_CHOICE_COUNT] = {"kernel", "block", "grid", "contents",
                                                            "l2"};

static bool text_is_ptx(const char *text) {
    CScanner scanner = scan_start(text, 0);
    CToken dot = scan_next(&scanner), word = scan_next(&scanner);
    return is_mark(&dot, '.') && is_word(&word, "version");
}

bool is_kernel_file(const char *path, const char *text) {
    if (path && is_like("*.@(cu|cuh|ptx|cpp|cc|cxx|c|h|hpp)", path))
        return true;
    if (!text || (path && is_like("*.warp", path)))
        return false;
    char *clean = posted_source_clean(text);
    bool is_certain = clean && text_is_ptx(clean), is_pattern = false;
    bool has_subscript = false, has_statement = false;
    CScanner scanner = scan_start(clean ? clean : "", 0);
    for (CToken token, before = {0}; (token = scan_next(&scanner)).kind != C_END; before = token) {
        is_certain |=
            is_word(&before, "__global__") && is_among(&token, "void static __launch_bounds__");
        is_pattern |=
            is_among(&before,
                     "load store atomic title note answer param let grid block table shared") &&
            token.kind != C_MARK;
        has_subscript |= is_mark(&token, '[');
        has_statement |= is_any_mark(&token, "=;");
    }
    free(clean);
    return is_certain || (has_subscript && has_statement && !is_pattern);
}

static bool copy_list(const char *const *from, const char **to) {
    for (int i = 0; i < MAX_KERNEL_FLAGS && from[i]; i++)
        if (!(to[i] = strdup(from[i])))
            return false;
    return true;
}

static void free_list(const char **list) {
    for (; *list; list++)
        free((void *)*list);
}

static bool copy_inputs(Question *question, const char *text, const char *path,
                        const KernelFlags *flags) {
    KernelFlags *own = &question->flags;
    question->text = posted_source_clean(text);
    question->controls = calloc(1, sizeof *question->controls);
    if (path &&
        (!(question->path = strdup(path)) || !(question->folder = strdup(dirname(strdupa(path))))))
        return false;
    return question->text && question->controls && copy_list(flags->launches, own->launches) &&
           copy_list(flags->data, own->data) && copy_list(flags->defines, own->defines) &&
           copy_list(flags->folders, own->folders);
}

static bool read_unit(Question *question, const char *caller, Error *error) {
    KernelFlags flags = question->flags;
    int count = 0;
    for (int i = 0; i < question->remarks.count && count < MAX_KERNEL_FLAGS; i++) {
        const Remark *define = &question->remarks.items[i];
        if (define == remark_named(&question->remarks, REMARK_DEFINE, define->name.text))
            flags.defines[count++] = define->text;
    }
    flags.defines[count] = NULL;
    UnitOrigin origin = {question->text, question->path, question->folder, caller};
    if (question->is_ptx)
        origin = (UnitOrigin){.text = "", .folder = question->folder};
    if (!unit_read(&question->unit, &origin, &flags, error) || !unit_cut(&question->unit, error))
        return false;
    unit_prepare_changes(&question->unit);
    return true;
}

/* Its kernels, and the functions that launch them. Nothing if it has a main to follow. */
static Phrase entry_names(const Unit *unit) {
    Phrase names = {0};
    for (int i = 0; i < unit->declarations.count; i++) {
        const Declaration *function = &unit->declarations.items[i];
        if (function->body == NONE)
            continue;
        const CToken *name = &unit->tokens.items[function->name];
        if (is_word(name, "main"))
            return (Phrase){0};
        if (function->is_kernel || has_launch(unit->tokens.items, function->tokens))
            phrase_append(&names, "%s ", spelling(name).text);
    }
    return names;
}

/* A program's sizes are often in the file beside that of its kernels. */
static bool read_with_caller(Question *question, Error *error) {
    Phrase names = entry_names(&question->unit);
    int launches = 0;
    for (const char *at = question->text; (at = strstr(at, "<<<")); at++)
        launches++;
    if (!question->path || !*names.text || launches > MOST_LAUNCHES_FOR_CALLER)
        return true;
    char *caller = find_caller(question->path, question->folder, names.text);
    if (!caller)
        return true;
    unit_release(&question->unit);
    bool read = read_unit(question, caller, &(Error){0});
    free(caller);
    if (read)
        return true;
    unit_release(&question->unit);
    return read_unit(question, NULL, error);
}

/* Code that has a function of its own is no bare statement. */
static bool wrap_if_bare(Question *question, Error *error) {
    const Unit *unit = &question->unit;
    bool has_function = false;
    for (int i = 0; i < unit->declarations.count; i++) {
        const Declaration *declaration = &unit->declarations.items[i];
        if (declaration->is_kernel &&
            (declaration->body != NONE || declaration->kind == DECLARATION_STATEMENT))
            return true;
        has_function |= declaration_file(unit, declaration) != FILE_STANDARD &&
                        (declaration->is_kernel ||
                         (declaration->kind == DECLARATION_FUNCTION && declaration->body != NONE));
    }
    if (has_function || strstr(question->text, "<<<"))
        return error_lack(
            error, LACKS_KERNEL,
            "there is no __global__ function in it, or in a header in its folder or under -I%s",
            missing_headers(unit, QUOTED_HEADERS).text);
    char *wrapped = wrap_statements(question->text, error);
    if (!wrapped)
        return false;
    free(question->text);
    question->text = wrapped;
    question->is_wrapped = true;
    unit_release(&question->unit);
    remarks_release(&question->remarks);
    question->remarks = (Remarks){0};
    return remarks_read(&question->remarks, wrapped, &question->flags, error) &&
           read_unit(question, NULL, error);
}

static uint64_t digest_text(uint64_t digest, CScanner scanner) {
    for (CToken token; (token = scan_next(&scanner)).kind != C_END;)
        digest = token.kind == C_DIRECTIVE
                     ? digest_text(digest, scan_within(&token))
                     : digest_add(digest_add(digest, token.text, (size_t)token.length), " ", 1);
    return digest;
}

/* Recordings store this, so it must never change for a file that opens today. */
static uint64_t question_digest(const Question *question) {
    uint64_t digest = digest_text(EMPTY_DIGEST, scan_start(question->text, 0));
    for (int i = FIRST_HEADER; i < question->unit.files.count; i++)
        digest = digest_text(digest, scan_start(question->unit.files.items[i].text, 0));
    for (RemarkKind kind = 0; kind < REMARK_SET; kind++)
        for (int i = 0; i < question->remarks.count; i++)
            if (question->remarks.items[i].kind == kind)
                digest = digest_text(digest, scan_start(question->remarks.items[i].text, 0));
    for (int i = 0; i < question->data_files.count; i++)
        digest = digest_add(digest, &question->data_files.items[i].digest, sizeof digest);
    return digest;
}

static bool read_question(Question *question, Error *error) {
    question->is_ptx =
        text_is_ptx(question->text) || (question->path && is_like("*.ptx", question->path));
    if (!remarks_read(&question->remarks, question->text, &question->flags, error) ||
        !read_unit(question, NULL, error) ||
        (!question->is_ptx && !wrap_if_bare(question, error)) ||
        !read_with_caller(question, error) || !data_files_read(question, error))
        return error_quote(error, question->text);
    pthread_mutex_init(&question->controls->lock, NULL);
    for (int i = 0; i < FIXED_CHOICE_COUNT; i++)
        control_claim(question, fixed_names[i]);
    for (int i = 0; i < question->remarks.count; i++)
        if (question->remarks.items[i].kind == REMARK_PARAM)
            control_claim(question, question->remarks.items[i].name.text);
    return true;
}

KernelFile *kernel_file_new(const char *text, const char *path, const KernelFlags *flags,
                            Error *error) {
    KernelFile *file = calloc(1, sizeof *file);
    if (!file) {
        error_no_memory(error);
        return NULL;
    }
    pthread_mutex_init(&file->lock, NULL);
    pthread_cond_init(&file->finished, NULL);
    file->descriptor = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if ((file->descriptor >= 0 ||
         error_work(error, "cannot open the kernel: %s", strerror(errno))) &&
        (copy_inputs(&file->question, text, path, flags ? flags : &(KernelFlags){0}) ||
         error_no_memory(error)) &&
        read_question(&file->question, error)) {
        file->digest = question_digest(&file->question);
        return file;
    }
    kernel_file_free(file);
    return NULL;
}

KernelFile *kernel_file_open(const char *path, const KernelFlags *flags, Error *error) {
    char *text = file_read_text(path, PTX_MAX_BYTES, error);
    KernelFile *file = text ? kernel_file_new(text, path, flags, error) : NULL;
    free(text);
    return file;
}

void kernel_file_free(KernelFile *file) {
    if (!file)
        return;
    file_stop_compiling(file);
    Question *question = &file->question;
    for (int i = 0; i < question->data_files.count; i++)
        free(question->data_files.items[i].elements);
    free(question->data_files.items);
    unit_release(&question->unit);
    remarks_release(&question->remarks);
    free_list(question->flags.launches);
    free_list(question->flags.data);
    free_list(question->flags.defines);
    free_list(question->flags.folders);
    free(question->text);
    free(question->path);
    free(question->folder);
    free(question->controls);
    if (file->descriptor >= 0)
        close(file->descriptor);
    free(file);
}

const char *kernel_file_path(const KernelFile *file) {
    return file->question.path;
}

void kernel_file_mark_revised(KernelFile *file, Word label) {
    file->revision = label;
}

const char *kernel_file_revision(const KernelFile *file) {
    return *file->revision.text ? file->revision.text : NULL;
}

const char *kernel_file_text(const KernelFile *file) {
    return file->question.text;
}

const KernelFlags *kernel_file_flags(const KernelFile *file) {
    return &file->question.flags;
}

bool kernel_file_is_ptx(const KernelFile *file) {
    return file->question.is_ptx;
}

const char *kernel_file_header(const KernelFile *file, int index) {
    const Unit *unit = &file->question.unit;
    return FIRST_HEADER + index < unit->files.count ? unit->files.items[FIRST_HEADER + index].path
                                                    : NULL;
}

const char *kernel_file_preset(const KernelFile *file, int index, Place *place) {
    const Remarks *remarks = &file->question.remarks;
    for (int i = 0; i < remarks->count; i++) {
        if (remarks->items[i].kind == REMARK_SET && index-- == 0) {
            *place = remarks->items[i].place;
            return remarks->items[i].text;
        }
    }
    return NULL;
}

uint64_t kernel_file_digest(const KernelFile *file) {
    return file->digest;
}

int kernel_file_descriptor(const KernelFile *file) {
    return file->descriptor;
}
