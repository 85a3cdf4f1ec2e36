#include "contents.h"

#include "coalex/base/file.h"
#include "coalex/base/hash.h"
#include "coalex/base/npy.h"
#include "coalex/warp/evaluate.h"
#include "coalex/warp/table.h"

#include <inttypes.h>
#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { HALF_FRACTION_BITS = 10, HALF_BIAS = 15, HALF_INFINITY = 0x7C00, HALF_SIGN = 0x8000 };

static const struct {
    const char *names; /* between bars */
    ScalarType type;
} type_names[] = {
    {"|char|signed char|int8_t|", {SCALAR_SIGNED, 1}},
    {"|unsigned char|uchar|uint8_t|", {SCALAR_UNSIGNED, 1}},
    {"|bool|", {SCALAR_TRUTH, 1}},
    {"|short|int16_t|", {SCALAR_SIGNED, 2}},
    {"|unsigned short|ushort|uint16_t|", {SCALAR_UNSIGNED, 2}},
    {"|int|int32_t|", {SCALAR_SIGNED, 4}},
    {"|unsigned|unsigned int|uint|uint32_t|", {SCALAR_UNSIGNED, 4}},
    {"|long|long long|int64_t|ptrdiff_t|", {SCALAR_SIGNED, 8}},
    {"|unsigned long|unsigned long long|uint64_t|size_t|", {SCALAR_UNSIGNED, 8}},
    {"|half|__half|", {SCALAR_FLOAT, 2}},
    {"|bfloat16|nv_bfloat16|__nv_bfloat16|", {SCALAR_BFLOAT, 2}},
    {"|float|", {SCALAR_FLOAT, 4}},
    {"|double|", {SCALAR_FLOAT, 8}},
};

static int64_t half_bits(double value) {
    int exponent = 0;
    frexp(value, &exponent);
    exponent = value == 0 || exponent < 2 - HALF_BIAS ? 1 - HALF_BIAS : exponent - 1;
    double bits = ldexp(exponent + HALF_BIAS - 1, HALF_FRACTION_BITS) +
                  rint(ldexp(fabs(value), HALF_FRACTION_BITS - exponent));
    return (signbit(value) ? HALF_SIGN : 0) |
           (bits < HALF_INFINITY ? (int64_t)bits : HALF_INFINITY);
}

int64_t scalar_bits(ScalarType type, double value) {
    if (type.kind != SCALAR_FLOAT && type.kind != SCALAR_BFLOAT)
        return type.kind == SCALAR_TRUTH ? value != 0 : fabs(value) < 0x1p63 ? (int64_t)value : 0;
    int64_t bits = 0;
    if (type.bytes == sizeof(double))
        memcpy(&bits, &value, sizeof value);
    else
        memcpy(&bits, &(float){(float)value}, sizeof(float));
    if (type.kind == SCALAR_BFLOAT) /* to nearest, ties to even */
        return (bits + INT16_MAX + (bits >> 16 & 1)) >> 16;
    return type.bytes == 2 ? half_bits(value) : bits;
}

double scalar_real(ScalarType type, int64_t bits) {
    double wide = 0;
    float narrow = 0;
    memcpy(&wide, &bits, sizeof wide);
    memcpy(&narrow, &(uint32_t){(uint32_t)bits << (type.kind == SCALAR_BFLOAT ? 16 : 0)},
           sizeof narrow);
    if (type.kind != SCALAR_FLOAT || type.bytes != 2)
        return type.bytes == sizeof wide ? wide : narrow;
    int exponent = (int)(bits & HALF_INFINITY) >> HALF_FRACTION_BITS;
    int64_t fraction = bits % (1 << HALF_FRACTION_BITS) + (exponent ? 1 << HALF_FRACTION_BITS : 0);
    double size =
        ldexp((double)fraction, (exponent ? exponent : 1) - HALF_BIAS - HALF_FRACTION_BITS);
    return bits & HALF_SIGN ? -size : size;
}

/* NAME = [TYPE:] (EXPRESSION | "FILE") */
static bool split_data(const Remark *data, ScalarType *type, TokenRun *value, Error *error) {
    const CToken *tokens = data->tokens.items;
    int colon = data->value.from;
    while (tokens[colon].kind == C_NAME)
        colon++;
    *value = data->value;
    if (!is_mark(&tokens[colon], ':'))
        return true;
    value->from = colon + 1;
    Phrase name = run_text(tokens, (TokenRun){data->value.from, colon});
    for (int i = 0; i < COUNT_OF(type_names); i++) {
        if (strstr(type_names[i].names, phrase_format("|%s|", name.text).text)) {
            *type = type_names[i].type;
            return true;
        }
    }
    error_input(
        error,
        "data cannot be of type '%.40s'; take a number's, such as int, unsigned char or float",
        name.text);
    return remark_blame(data, data->value.from, error);
}

static bool read_npy(FILE *in, const char *name, DataFile *file, Error *error) {
    static const ScalarKind kinds[] = {
        [NPY_SIGNED] = SCALAR_SIGNED, [NPY_UNSIGNED] = SCALAR_UNSIGNED, [NPY_FLOAT] = SCALAR_FLOAT};
    NpyHeader header;
    const char *fault = npy_read_header(in, &header);
    if (!fault && header.count > MAX_TABLE_ENTRIES)
        return error_input(error, "%s has more than the limit of %s elements", name,
                           word_count(MAX_TABLE_ENTRIES).text);
    if (!fault && !(file->elements = calloc((size_t)header.count + 1, (size_t)header.item_bytes)))
        return error_no_memory(error);
    if (fault || (fault = npy_read_items(in, &header, file->elements, header.count)))
        return error_input(error, "%s: %s", name, fault);
    file->type = (ScalarType){kinds[header.kind], header.item_bytes};
    file->count = header.count;
    file->digest =
        digest_add(EMPTY_DIGEST, file->elements, (size_t)(header.count * header.item_bytes));
    return true;
}

static bool read_data_file(const char *path, const char *name, DataFile *file, Error *error) {
    FILE *in = file_is_plain(path, NULL, error) ? fopen(path, "re") : NULL;
    if (!in)
        return error_input(error, "cannot open %s as a plain file", name);
    char magic[8] = {0};
    bool is_npy = fread(magic, 1, sizeof magic, in) == sizeof magic && npy_has_magic(magic);
    rewind(in);
    bool read = is_npy && read_npy(in, name, file, error);
    fclose(in);
    if (is_npy)
        return read;
    Table table = {0};
    snprintf(table.name, sizeof table.name, "%.*s", NAME_BYTES - 1, file->remark->name.text);
    read = table_load(&table, path, (Place){0}, error);
    *file = (DataFile){
        file->remark, {SCALAR_SIGNED, sizeof(int64_t)}, table.entries, table.count, table.digest};
    return read;
}

/* A flag is the user's own word, and may name any file. A line may be a stranger's. */
static char *data_path(const Question *question, const Remark *data, const char *name,
                       Error *error) {
    if (data->place.line == 0) {
        char *copy = strdup(name);
        if (!copy)
            error_no_memory(error);
        return copy;
    }
    Phrase path =
        phrase_format("%s/%s", *name == '/' || !question->folder ? "" : question->folder, name);
    char *real = path_within_reach(path.text, question->folder, &question->flags);
    if (!real)
        error_input(error, "there is no %.200s in the file's folder or under -I", name);
    return real;
}

bool data_files_read(Question *question, Error *error) {
    for (int i = 0; i < question->remarks.count; i++) {
        const Remark *data = &question->remarks.items[i];
        TokenRun value;
        if (data != remark_named(&question->remarks, REMARK_DATA, data->name.text))
            continue;
        if (!split_data(data, &(ScalarType){0}, &value, error))
            return false;
        const CToken *quoted = &data->tokens.items[value.from];
        if (quoted->kind != C_LITERAL || quoted->text[0] != '"')
            continue;
        if (!LIST_ADD(question->data_files, (DataFile){.remark = data}))
            return error_no_memory(error);
        Phrase name = phrase_format("%.*s", quoted->length - 2, quoted->text + 1);
        char *path = data_path(question, data, name.text, error);
        bool read = path && read_data_file(
                                path, name.text,
                                &question->data_files.items[question->data_files.count - 1], error);
        free(path);
        if (!read)
            return remark_blame(data, value.from, error);
    }
    return true;
}

typedef struct {
    ScalarType type;
    Contents guess;
    int64_t range;
    const DataFile *file;
    Pattern *pattern; /* in which each thread works out one element */
    Launch *launch;
    int node;
    const char *name;
    _Atomic(Evaluator *) spare; /* a new one takes longer than a page; any thread may take it */
} Filler;

static inline void put_integer(ScalarType type, int64_t value, void *out, int64_t index) {
    if (type.kind != SCALAR_SIGNED && type.kind != SCALAR_UNSIGNED)
        value = scalar_bits(type, (double)value);
    if (type.bytes == sizeof(int32_t))
        memcpy((char *)out + index * type.bytes, &value, sizeof(int32_t));
    else if (type.bytes == sizeof value)
        memcpy((char *)out + index * type.bytes, &value, sizeof value);
    else if (type.bytes == 1)
        ((unsigned char *)out)[index] = (unsigned char)value;
    else
        memcpy((char *)out + index * type.bytes, &value, (size_t)type.bytes);
}

/* The usual type has a loop of its own, which becomes vector instructions. */
static void put_integers(ScalarType type, const int64_t *values, int64_t count, void *out) {
    static const ScalarType usual = {SCALAR_SIGNED, sizeof(int32_t)};
    if (scalar_is_integer(type) && type.bytes == usual.bytes)
        for (int64_t i = 0; i < count; i++)
            put_integer(usual, values[i], out, i);
    else
        for (int64_t i = 0; i < count; i++)
            put_integer(type, values[i], out, i);
}

static bool fill_guessed(const void *context, int64_t first, int64_t count, void *out,
                         Error *error) {
    const Filler *filler = context;
    (void)error;
    for (int64_t i = 0; i < count; i++) {
        int64_t value = filler->guess == CONTENTS_RANDOM ? hash63(first + i) : first + i;
        put_integer(filler->type, filler->guess == CONTENTS_SAME ? 1 : value % filler->range, out,
                    i);
    }
    return true;
}

static bool fill_from_file(const void *context, int64_t first, int64_t count, void *out,
                           Error *error) {
    const Filler *filler = context;
    const DataFile *file = filler->file;
    int unused_bits = 64 - 8 * file->type.bytes;
    (void)error;
    for (int64_t i = 0; i < count; i++) {
        uint64_t bits = 0;
        if (first + i < file->count)
            memcpy(&bits, (char *)file->elements + (first + i) * file->type.bytes,
                   (size_t)file->type.bytes);
        int64_t value = (int64_t)bits;
        if (file->type.kind == SCALAR_SIGNED)
            value = (int64_t)(bits << unused_bits) >> unused_bits;
        if (file->type.kind == SCALAR_FLOAT)
            put_integer((ScalarType){SCALAR_UNSIGNED, filler->type.bytes},
                        scalar_bits(filler->type, scalar_real(file->type, value)), out, i);
        else
            put_integer(filler->type, value, out, i);
    }
    return true;
}

static bool fill_computed(const void *context, int64_t first, int64_t count, void *out,
                          Error *error) {
    Filler *filler = (Filler *)context;
    Evaluator *evaluator = atomic_exchange(&filler->spare, NULL);
    if (!evaluator && !(evaluator = evaluator_new(filler->launch)))
        return error_no_memory(error);
    bool defined = true;
    for (int64_t i = 0; i < count && defined;) {
        int64_t warp = (first + i) / WARP_LANES;
        Request unused;
        evaluator_enter_warp(evaluator, warp);
        defined = evaluator_request(evaluator, 0, &unused, error) ||
                  error_input(error,
                              "the data of %s divides by zero or overflows, for an i from %" PRId64
                              " to %" PRId64,
                              filler->name, warp * WARP_LANES, (warp + 1) * WARP_LANES - 1);
        const int64_t *values = evaluator_values(evaluator, filler->node);
        int64_t lane = (first + i) % WARP_LANES, run = MIN(WARP_LANES - lane, count - i);
        put_integers(filler->type, values + lane, run, (char *)out + i * filler->type.bytes);
        i += run;
    }
    if (defined)
        evaluator = atomic_exchange(&filler->spare, evaluator);
    evaluator_free(evaluator);
    return defined;
}

static void release_filler(void *context) {
    Filler *filler = context;
    evaluator_free(filler->spare);
    launch_free(filler->launch);
    pattern_free(filler->pattern);
    free(filler);
}

static Filler *new_filler(ScalarType type, BufferContents *contents, Error *error) {
    Filler *filler = calloc(1, sizeof *filler);
    if (!filler) {
        error_no_memory(error);
        return NULL;
    }
    filler->type = type;
    *contents = (BufferContents){.context = filler,
                                 .release = release_filler,
                                 .element_bytes = type.bytes,
                                 .count = NONE,
                                 .digest = digest_add(EMPTY_DIGEST, &type, sizeof type)};
    return filler;
}

bool contents_guessed(Contents kind, ScalarType element, int64_t range, BufferContents *contents,
                      Error *error) {
    Filler *filler = new_filler(element, contents, error);
    if (!filler)
        return false;
    filler->guess = kind;
    filler->range = range;
    contents->fill = fill_guessed;
    contents->digest = digest_add(contents->digest, (int64_t[]){kind, range}, 2 * sizeof(int64_t));
    return true;
}

static bool fill_from_bytes(const void *context, int64_t first, int64_t count, void *out,
                            Error *error) {
    (void)error;
    memset(out, 0, (size_t)count);
    if (first < MOST_VARIABLE_BYTES)
        memcpy(out, (const char *)context + first, (size_t)MIN(count, MOST_VARIABLE_BYTES - first));
    return true;
}

bool contents_of_bytes(const unsigned char bytes[MOST_VARIABLE_BYTES], BufferContents *contents,
                       Error *error) {
    void *copy = malloc(MOST_VARIABLE_BYTES);
    if (!copy)
        return error_no_memory(error);
    *contents = (BufferContents){.fill = fill_from_bytes,
                                 .context = memcpy(copy, bytes, MOST_VARIABLE_BYTES),
                                 .release = free,
                                 .element_bytes = 1,
                                 .count = NONE,
                                 .digest = digest_add(EMPTY_DIGEST, bytes, MOST_VARIABLE_BYTES)};
    return true;
}

int64_t scalar_range(ScalarType type, int64_t range) {
    enum { LARGEST_HALF = 65504 };
    if (type.kind == SCALAR_TRUTH)
        return MIN(range, 2);
    if (type.bytes >= (int)sizeof(int32_t) || type.kind == SCALAR_BFLOAT)
        return range;
    return MIN(range, type.kind == SCALAR_FLOAT
                          ? LARGEST_HALF
                          : 1 << (8 * type.bytes - (type.kind == SCALAR_SIGNED)));
}

static bool read_expression(Filler *filler, const char *expression, Error *error) {
    char *text = NULL;
    if (asprintf(&text,
                 "block 1024\ngrid 2147483647\nlet i = (long)blockIdx.x*1024 + threadIdx.x\n"
                 "let element = (%s)\nload char a[element == 0]\n",
                 expression) < 0)
        return error_no_memory(error);
    filler->pattern = pattern_parse(text, ".", error);
    free(text);
    for (int i = 0; filler->pattern && i < filler->pattern->statement_count; i++)
        if (strcmp(filler->pattern->statements[i].name, "element") == 0)
            filler->node = filler->pattern->statements[i].node;
    filler->launch = filler->pattern ? launch_new(filler->pattern, &(Bindings){0}, error) : NULL;
    return filler->launch != NULL || (error->bad_input && error_input(error, "%s", error->message));
}

bool contents_given(const Scope *scope, const Remark *data, ScalarType element,
                    BufferContents *contents, Error *error) {
    TokenRun value;
    const DataFile *file = NULL;
    for (int i = 0; i < scope->question->data_files.count; i++)
        if (scope->question->data_files.items[i].remark == data)
            file = &scope->question->data_files.items[i];
    Filler *filler =
        split_data(data, &element, &value, error) ? new_filler(element, contents, error) : NULL;
    if (!filler)
        return false;
    if (file) {
        filler->file = file;
        contents->fill = fill_from_file;
        contents->count = file->count;
        contents->digest ^= file->digest;
        return true;
    }
    if (find_mark(data->tokens.items, value, ';') < value.to) {
        error_input(error, "one buffer at a time: give each its own flag or line");
        return remark_blame(data, find_mark(data->tokens.items, value, ';'), error);
    }
    char *expression = scope_substitute(scope, data, value, "i", error);
    bool read = expression && (read_expression(filler, expression, error) ||
                               remark_blame(data, value.from, error));
    if (read)
        contents->digest = digest_add(contents->digest, expression, strlen(expression));
    filler->name = data->name.text;
    contents->fill = fill_computed;
    free(expression);
    return read;
}
