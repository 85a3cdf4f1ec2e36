#include "selection.h"

#include "coalex/base/embedded.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *names;   /* a pattern for those that call for it */
    const char *header;  /* or NULL */
    const char *further; /* a pattern for the headers that are included if the user did */
} Library;

/* Posts often leave the #include out, and whole programs include much that no kernel uses. */
static const Library libraries[] = {
    {"@(half|half2|__*half*|Half)", "cuda_fp16.h", NULL},
    {"@(@(nv_|__)*bfloat16*|BFloat16)", "cuda_bf16.h", NULL},
    {"__nv_*fp8*", "cuda_fp8.h", NULL},
    {"__nv_*fp4*", "cuda_fp4.h", NULL},
    {"CUDART_*", "math_constants.h", NULL},
    {"?(make_)cu*Complex", "cuComplex.h", NULL},
    {"curand@(State*|_*)", "curand_kernel.h", NULL},
    {"__pipeline_*", "cuda_pipeline_primitives.h", NULL},
    {"__mbarrier_*", "cuda_awbarrier_primitives.h", NULL},
    {"@(nvcuda|wmma)", "mma.h", "cuda_@(pipeline|awbarrier).h"},
    {"cooperative_groups", "cooperative_groups.h", "cooperative_groups/+([a-z_]).h"},
    {"cuda", NULL, "cuda/+([a-z_0-9/])"},
    {"thrust", NULL, "thrust/@(pair|tuple|functional).h"},
    {"cub", "cub/util_ptx.cuh", "cub/@(block|warp|thread)/+([a-z_]).cuh"},
};

static bool matches(const char *pattern, const char *text) {
    return pattern && fnmatch(pattern, text, FNM_EXTMATCH) == 0;
}

bool selection_start(Selection *selection, const Unit *unit, bool for_probe, Error *error) {
    size_t symbols = (size_t)unit->symbols.count;
    *selection = (Selection){.unit = unit,
                             .for_probe = for_probe,
                             .named = calloc(symbols, sizeof(bool)),
                             .taken = calloc((size_t)unit->declarations.count, sizeof(bool)),
                             .pending = calloc(symbols, sizeof(int))};
    return (selection->named && selection->taken && selection->pending) || error_no_memory(error);
}

void selection_release(Selection *selection) {
    free(selection->named);
    free(selection->taken);
    free(selection->pending);
}

void selection_name(Selection *selection, int symbol) {
    if (symbol == NONE || selection->named[symbol])
        return;
    selection->named[symbol] = true;
    selection->pending[selection->pending_count++] = symbol;
}

static void name_scanned(Selection *selection, CScanner scanner) {
    for (CToken token; (token = scan_next(&scanner)).kind != C_END;)
        if (token.kind == C_NAME)
            selection_name(selection, unit_symbol(selection->unit, token.text, token.length));
}

void selection_name_text(Selection *selection, const char *text) {
    CScanner scanner = scan_start(text, 0);
    name_scanned(selection, scanner);
    for (CToken token; (token = scan_next(&scanner)).kind != C_END;)
        if (token.kind == C_NAME && !is_keyword(&token) &&
            unit_symbol(selection->unit, token.text, token.length) == NONE)
            phrase_append(&selection->foreign_names, "%s ", spelling(&token).text);
}

void selection_name_all(Selection *selection, TokenRun tokens) {
    const Unit *unit = selection->unit;
    const HostMethod *methods = unit->host_methods.items;
    int method = 0;
    for (int at = tokens.from; at < tokens.to; at++) {
        while (method < unit->host_methods.count && methods[method].tokens.to <= at)
            method++;
        bool in_host_method =
            method < unit->host_methods.count && methods[method].tokens.from <= at;
        const CToken *token = &unit->tokens.items[at];
        if (token->kind == C_NAME && !in_host_method)
            selection_name(selection, token->symbol);
        else if (token->kind == C_DIRECTIVE && token->symbol == NONE)
            name_scanned(selection, scan_within(token));
    }
}

void selection_take(Selection *selection, int index) {
    const Declaration *declaration = &selection->unit->declarations.items[index];
    if (selection->taken[index])
        return;
    selection->taken[index] = true;
    TokenRun tokens = declaration->tokens;
    if (selection->for_probe && declaration->body != NONE &&
        (declaration->is_kernel || !declaration->for_device))
        tokens.to = declaration->body;
    if (declaration->kind == DECLARATION_MACRO)
        name_scanned(selection, scan_within(&selection->unit->tokens.items[tokens.from]));
    else
        selection_name_all(selection, tokens);
}

static bool is_eligible(const Selection *selection, const Declaration *declaration) {
    if (is_callers_file(selection->unit, declaration_file(selection->unit, declaration)))
        return selection->for_probe;
    if (declaration->kind != DECLARATION_FUNCTION && declaration->kind != DECLARATION_VARIABLE)
        return true;
    return selection->for_probe || (declaration->for_device && !declaration->is_kernel);
}

/* A -D hides the file's own definition, and that hides the standard one. */
static int rank_of(const Unit *unit, const Declaration *declaration) {
    int file = declaration_file(unit, declaration);
    if (file == FILE_FLAGS)
        return 2;
    return file != FILE_STANDARD && !declaration->is_conditional;
}

static void take_definitions(Selection *selection, int symbol) {
    const Unit *unit = selection->unit;
    int highest = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (int i = unit->symbols.items[symbol].definition; i != NONE;
             i = unit->definitions.items[i].next) {
            int index = unit->definitions.items[i].declaration;
            const Declaration *declaration = &unit->declarations.items[index];
            if (!is_eligible(selection, declaration))
                continue;
            bool is_standard = declaration_file(unit, declaration) == FILE_STANDARD;
            bool is_hidden = is_standard ? highest > 0 && declaration->scope == NONE
                                         : highest == 2 && rank_of(unit, declaration) < 2;
            if (pass == 0 && rank_of(unit, declaration) > highest)
                highest = rank_of(unit, declaration);
            else if (pass == 1 && !is_hidden && !(is_standard && declaration->scope != NONE))
                selection_take(selection, index);
        }
    }
}

static bool selection_has(const Selection *selection, const char *name) {
    int symbol = unit_symbol(selection->unit, name, (int)strlen(name));
    return symbol != NONE && selection->named[symbol];
}

static bool is_users(const Unit *unit, int symbol) {
    int latest = unit->symbols.items[symbol].definition;
    return latest != NONE &&
           declaration_file(
               unit, &unit->declarations.items[unit->definitions.items[latest].declaration]) !=
               FILE_STANDARD;
}

/* The probe does without the libraries that take long to compile, unless it names them in full. */
static bool selection_knows_namespace(const Selection *selection, const Declaration *directive) {
    const CToken *name = &selection->unit->tokens.items[directive->tokens.from + 2];
    if (name->kind != C_NAME)
        return false;
    if (is_among(name, "cooperative_groups nvcuda wmma cub cg"))
        return !selection->for_probe;
    if (is_word(name, "std"))
        return !is_mark(name + 1, ':');
    return is_users(selection->unit, name->symbol);
}

/* What no name leads to: names that a macro pastes together or declares, and those of std. */
static void take_unnamed(Selection *selection) {
    const Unit *unit = selection->unit;
    bool has_std = selection_has(selection, "std") || selection_has(selection, "thrust"),
         pastes = false;
    for (int i = 0; i < unit->declarations.count; i++) {
        const Declaration *declaration = &unit->declarations.items[i];
        const CToken *first = &unit->tokens.items[declaration->tokens.from];
        if (!selection->for_probe && is_callers_file(unit, first->file))
            continue;
        if (declaration->kind == DECLARATION_USING &&
            selection_knows_namespace(selection, declaration))
            selection_take(selection, i);
        if (declaration->kind == DECLARATION_STATEMENT && declaration->for_device &&
            !declaration->is_kernel && is_mark(first + 1, '('))
            selection_take(selection, i);
        pastes |= declaration->kind == DECLARATION_MACRO && selection->taken[i] &&
                  first->file != FILE_STANDARD &&
                  memmem(first->text, (size_t)first->length, "##", 2);
    }
    for (int i = 0; i < unit->definitions.count && pastes && !selection->for_probe; i++) {
        const Declaration *declaration =
            &unit->declarations.items[unit->definitions.items[i].declaration];
        if (declaration->for_device && declaration_file(unit, declaration) != FILE_STANDARD)
            selection_name(selection, declared_symbol(unit, declaration));
    }
    for (int symbol = 0; symbol < unit->symbols.count && has_std; symbol++) {
        for (int i = unit->symbols.items[symbol].definition;
             i != NONE && selection->named[symbol] && !is_users(unit, symbol);
             i = unit->definitions.items[i].next) {
            int index = unit->definitions.items[i].declaration;
            const Declaration *declaration = &unit->declarations.items[index];
            if (declaration_file(unit, declaration) == FILE_STANDARD && declaration->scope != NONE)
                selection_take(selection, index);
        }
    }
}

void selection_close(Selection *selection) {
    do {
        while (selection->pending_count > 0)
            take_definitions(selection, selection->pending[--selection->pending_count]);
        take_unnamed(selection);
    } while (selection->pending_count > 0);
}

bool selection_names_any(const Selection *selection, const char *pattern) {
    const Unit *unit = selection->unit;
    Phrase foreign = selection->foreign_names;
    for (char *rest = foreign.text, *name; (name = strsep(&rest, " "));)
        if (matches(pattern, name))
            return true;
    for (int symbol = 0; symbol < unit->symbols.count; symbol++)
        if (selection->named[symbol] && !is_users(unit, symbol) &&
            matches(pattern, spelling(&unit->symbols.items[symbol].token).text))
            return true;
    return false;
}

/* cub/cub.cuh does not compile without a host, so BlockScan gets cub/block/block_scan.cuh. */
static void write_cub_includes(FILE *out, const Selection *selection) {
    const Unit *unit = selection->unit;
    for (int symbol = 0; symbol < unit->symbols.count; symbol++) {
        Word name = spelling(&unit->symbols.items[symbol].token);
        if (!selection->named[symbol] || !matches("@(Block|Warp)[A-Z]+([A-Za-z])", name.text))
            continue;
        Phrase header = phrase_format("cub/%s/", name.text[0] == 'B' ? "block" : "warp");
        for (const char *c = name.text; *c; c++)
            phrase_append(&header, "%s%c", isupper(*c) && c > name.text ? "_" : "", tolower(*c));
        fprintf(out, "#if __has_include(<%s.cuh>)\n#include <%s.cuh>\n#endif\n", header.text,
                header.text);
    }
}

const char *missing_vector_header(const Unit *unit, const bool *named) {
    const char *header = NULL;
    for (int i = 0; i < unit->other_headers.count; i++)
        if (matches("?(*/)@(helper|cutil)_math.h", unit->other_headers.items[i].name.text))
            header = unit->other_headers.items[i].name.text;
    for (int symbol = 0; header && symbol < unit->symbols.count; symbol++)
        if (named[symbol] && matches("@(?(make_)@(float|int|uint)[234]|lerp|clamp|fracf)",
                                     spelling(&unit->symbols.items[symbol].token).text))
            return header;
    return NULL;
}

bool selection_uses_torch(const Selection *selection) {
    return selection_names_any(selection, "@(torch|at|c10)") &&
           selection_names_any(selection,
                               "@(Tensor|*TensorAccessor*|Half|BFloat16|@(acc|opmath)_type)");
}

void write_toolkit_includes(FILE *out, const Selection *selection) {
    const Unit *unit = selection->unit;
    /* Cooperative groups then do without libcu++, and compile in a fifteenth of the time. */
    if (!selection_names_any(selection, "@(cuda|cub|thrust)"))
        fputs("#define _CG_LIMIT_INCLUDED_DEPENDENCIES\n", out);
    /* CUB and libcu++ would read the headers of all the small floats, each of which needs the last.
     */
    if (!selection_names_any(selection, "*@(half|float16|fp8|fp6|fp4)*"))
        fputs("#define CCCL_DISABLE_FP16_SUPPORT\n", out);
    for (const Library *library = libraries; library < libraries + COUNT_OF(libraries); library++) {
        if (!selection_names_any(selection, library->names))
            continue;
        if (library->header)
            fprintf(out, "#include <%s>\n", library->header);
        for (int i = 0; i < unit->other_headers.count; i++)
            if (matches(library->further, unit->other_headers.items[i].name.text))
                fprintf(out, "#include <%s>\n", unit->other_headers.items[i].name.text);
    }
    if (selection_names_any(selection, "cooperative_groups") &&
        selection_names_any(selection, "reduce"))
        fputs("#include <cooperative_groups/reduce.h>\n", out);
    /* Thrust's own needs a host. */
    if (selection_names_any(selection, "thrust") && selection_names_any(selection, "complex"))
        fputs("#include <cuda/std/complex>\nnamespace thrust { using namespace cuda::std; }\n",
              out);
    if (selection_names_any(selection, "cub"))
        write_cub_includes(out, selection);
    if (missing_vector_header(unit, selection->named))
        fputs(embedded_text("source/vector_math.cuh"), out);
    if (selection_uses_torch(selection))
        fputs(embedded_text("source/torch.cuh"), out);
}

NvrtcSource selection_source(const Selection *selection, const char *text) {
    return (NvrtcSource){
        .text = text,
        .runtime = selection_names_any(
            selection, "@(cuda*|tex[123C]*|surf[123C]*|cub|thrust|cooperative_groups|curand*)"),
        .few_traits = selection_names_any(selection, "curand*") &&
                      !selection_names_any(selection, "@(cuda|cub|thrust)")};
}
