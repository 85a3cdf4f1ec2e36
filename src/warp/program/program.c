#include "pattern_program.h"

#include "coalex/warp/job.h"

#include <stdlib.h>
#include <string.h>

static void pattern_program_free(Program *program) {
    free(program);
}

static bool describe_job(const Program *program, Job *job, Error *error) {
    return launch_describe_job(as_pattern(program)->launch, job, error);
}

static bool add_traces(const Program *program, Job *job, Error *error) {
    return launch_add_traces(as_pattern(program)->launch, program, job, error);
}

static const ProgramOps pattern_ops = {
    .cursor_new = pattern_cursor_new,
    .cursor_free = pattern_cursor_free,
    .start_block = pattern_start_block,
    .next = pattern_next,
    .describe_job = describe_job,
    .add_traces = add_traces,
    .free = pattern_program_free,
    .seek = &pattern_seek_ops,
};

Program *launch_program_new(const Launch *launch, Error *error) {
    const Pattern *pattern = launch->pattern;
    int most_sites = pattern->access_count + (pattern->table_count > 0 ? MAX_TABLE_SITES : 0);
    PatternProgram *made = calloc(1, sizeof *made + (size_t)most_sites * sizeof(Site));
    if (!made) {
        error_no_memory(error);
        return NULL;
    }
    made->launch = launch;
    made->program = (Program){
        .ops = &pattern_ops,
        .title = pattern->title,
        .note = pattern->note,
        .answer = pattern->answer,
        .source = pattern->text,
        .block_threads = launch->block_threads,
        .block_warps = launch->block_warps,
        .blocks = launch->blocks,
        .warps = launch->warps,
        .shared_bytes = launch->shared_bytes,
        .registers = pattern_registers(launch),
        .cycle_bytes = launch->cycle_bytes,
        .buffers = made->buffers,
        .sites = made->sites,
    };
    memcpy(made->program.block, launch->block, sizeof launch->block);
    memcpy(made->program.grid, launch->grid, sizeof launch->grid);
    pattern_list_sites(made);
    return &made->program;
}
