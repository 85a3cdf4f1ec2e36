#include "sketch.h"

#include <stdlib.h>
#include <string.h>

enum { FUEL = 1000000, SIP = 7, EXIT_SKIPPED = 77 };

static struct {
    Sketch sketch;
    PtxModule *module;
    Kernel *kernel;
    Program *program;
    Outcome outcome;
} latest;

static bool fill_b(const void *context, int64_t first, int64_t count, void *out, Error *error) {
    (void)error;
    for (int64_t i = 0; i < count; i++)
        ((int32_t *)out)[i] = ((const Sketch *)context)->b(first + i);
    return true;
}

static PtxModule *parse(const Sketch *sketch) {
    Error error = {0};
    char *text = NULL;
    assert_true(asprintf(&text,
                         ".version 8.0 .target sm_90 .address_size 64 %s "
                         ".visible .entry k(.param .u64 a, .param .u64 b, .param .u32 n) {"
                         ".reg .b64 %%a, %%b, %%d<10>; .reg .b32 %%n, %%t, %%x, %%r<10>;"
                         ".reg .pred %%p<10>; ld.param.u64 %%a, [a]; ld.param.u64 %%b, [b];"
                         "ld.param.u32 %%n, [n]; mov.u32 %%t, %%tid.x; mov.u32 %%x, %%ctaid.x;\n"
                         "%s\nret; }",
                         sketch->before ? sketch->before : "", sketch->body) > 0);
    PtxModule *module = ptx_parse(text, &error);
    free(text);
    if (!module)
        fail_msg("line %d: %s", error.place.line, error.message);
    return module;
}

void skip_without_compiler(const Error *error) {
    if (strstr(error->message, "no NVRTC") || strstr(error->message, "without the CUDA Toolkit"))
        exit(EXIT_SKIPPED);
}

static void build(const Sketch *sketch) {
    Error error = {0};
    latest.module = parse(sketch);
    char *assembly = sketch->assembled ? ptx_assemble(latest.module, 0, 90, &error) : NULL;
    skip_without_compiler(&error);
    assert_string_equal(error.message, "");
    latest.kernel =
        kernel_new(&(KernelOrigin){.module = latest.module, .assembly = assembly}, &error);
    free(assembly);
    assert_string_equal(error.message, "");
    int32_t arguments[5] = {[4] = sketch->n};
    KernelBuffer buffers[] = {{.name = "a"}, {.name = "b"}};
    if (sketch->b)
        buffers[1].contents = (BufferContents){fill_b, &latest.sketch, NULL, 4, NONE, 1};
    KernelLaunch launch = {
        .block = {sketch->threads ? sketch->threads : WARP_LANES, 1, 1},
        .grid = {sketch->blocks ? sketch->blocks : 1, sketch->rows ? sketch->rows : 1, 1},
        .dynamic_shared_bytes = sketch->dynamic_shared_bytes,
        .argument_bytes = arguments,
        .pointers = (const JobPointer[]){{0, 0, 0}, {8, 1, 0}},
        .pointer_count = 2,
        .buffers = buffers,
        .buffer_count = 2,
        .cache = sketch->cache,
    };
    latest.program = kernel_program(latest.kernel, &launch, &error);
    assert_string_equal(error.message, "");
}

const Outcome *sketch_block(Sketch sketch, int64_t block) {
    program_free(latest.program);
    kernel_release(latest.kernel);
    ptx_free(latest.module);
    latest.program = NULL;
    latest.kernel = NULL;
    latest.module = NULL;
    latest.outcome.error = (Error){0};
    latest.outcome.count = 0;
    latest.sketch = sketch;
    build(&latest.sketch);
    Outcome *outcome = &latest.outcome;
    outcome->program = latest.program;
    outcome->facts = kernel_facts(latest.kernel);
    Cursor *cursor = cursor_new(latest.program);
    cursor_start_block(cursor, block);
    /* A little fuel at a time, so that every test pauses and goes on. */
    for (int64_t spent = 0; spent < FUEL && outcome->count < MOST_STEPS; spent += SIP) {
        int64_t fuel = SIP;
        outcome->state =
            cursor_next(cursor, &fuel, &outcome->steps[outcome->count], &outcome->error);
        assert_true(fuel >= 0);
        outcome->count += outcome->state == RUN_STEP;
        if (outcome->state == RUN_DONE || outcome->state == RUN_FAULT)
            break;
    }
    outcome->work = cursor->work;
    cursor_free(cursor);
    return outcome;
}

const Outcome *sketch_run(Sketch sketch) {
    const Outcome *outcome = sketch_block(sketch, 0);
    assert_string_equal(outcome->error.message, "");
    assert_int_equal(outcome->state, RUN_DONE);
    return outcome;
}

void assert_contains(const char *text, const char *part) {
    if (!strstr(text, part))
        fail_msg("\"%s\" lacks \"%s\"", text, part);
}
