/* Binds a kernel to a launch's shape, arguments and buffers. */
#include "launched.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_BLOCK_THREADS = MAX_BLOCK_WARPS * WARP_LANES,
    MAX_BLOCK_DEPTH = 64,
    MAX_GRID_HEIGHT = 65535
};

#define MAX_KEPT_LOCAL_BYTES (64 * MIB) /* of a block */
#define MAX_BLOCKS (INT64_C(1) << 48)

static void launched_free(Program *program) {
    Launched *launched = (Launched *)program;
    for (int i = 0; i < launched->launch_buffer_count; i++)
        if (launched->backings[i].contents.release)
            launched->backings[i].contents.release(launched->backings[i].contents.context);
    free((void *)program->title);
    free((void *)program->header);
    free((void *)program->sites);
    free((void *)program->assumptions);
    free(launched->constants);
    free(launched->arguments);
    free(launched->pointers);
    kernel_release(launched->kernel);
    free(launched);
}

static const ProgramOps kernel_ops = {
    .cursor_new = machine_new,
    .cursor_free = machine_free,
    .start_block = machine_start_block,
    .next = machine_next,
    .tell_kinds = machine_tell_kinds,
    .describe_job = launched_describe_job,
    .describe_job_thoroughly = launched_describe_job_thoroughly,
    .describes_slowly = true,
    .free = launched_free,
};

static bool check_shape(const PtxEntry *entry, const KernelLaunch *launch, Error *error) {
    const int64_t *block = launch->block, *grid = launch->grid, *required = entry->required_block;
    for (int axis = 0; axis < 3; axis++)
        if (block[axis] < 1 || grid[axis] < 1)
            return error_input(error, "the launch has no threads: its grid or block is empty");
    if (block[0] > MAX_BLOCK_THREADS || block[1] > MAX_BLOCK_THREADS ||
        block[2] > MAX_BLOCK_DEPTH || block[0] * block[1] * block[2] > MAX_BLOCK_THREADS)
        return error_input(error, "a block has at most %d threads, and %d along z",
                           MAX_BLOCK_THREADS, MAX_BLOCK_DEPTH);
    if (grid[0] > INT32_MAX || grid[1] > MAX_GRID_HEIGHT || grid[2] > MAX_GRID_HEIGHT ||
        grid[0] * grid[1] * grid[2] > MAX_BLOCKS)
        return error_input(error,
                           "a grid has at most %s blocks along x, %s along y and z, and "
                           "2^48 in all",
                           word_count(INT32_MAX).text, word_count(MAX_GRID_HEIGHT).text);
    if (entry->most_threads && block[0] * block[1] * block[2] > entry->most_threads)
        return error_input(error, "the kernel's launch bounds allow blocks of at most %s",
                           word_plural((double)entry->most_threads, "thread").text);
    if (required[0] && memcmp(block, required, sizeof launch->block) != 0)
        return error_input(error, "the kernel requires blocks of %d x %d x %d threads",
                           (int)required[0], (int)required[1], (int)required[2]);
    return true;
}

static bool set_shape(Launched *launched, const KernelLaunch *launch, Error *error) {
    Program *program = &launched->program;
    const Kernel *kernel = launched->kernel;
    if (!check_shape(kernel->facts.entry, launch, error))
        return false;
    memcpy(program->block, launch->block, sizeof program->block);
    memcpy(program->grid, launch->grid, sizeof program->grid);
    program->block_threads = (int)(launch->block[0] * launch->block[1] * launch->block[2]);
    program->block_warps = (program->block_threads + WARP_LANES - 1) / WARP_LANES;
    program->blocks = launch->grid[0] * launch->grid[1] * launch->grid[2];
    program->warps = program->blocks * program->block_warps;
    launched->dynamic_shared_bytes = launch->dynamic_shared_bytes;
    if (launch->dynamic_shared_bytes < 0 ||
        launch->dynamic_shared_bytes > MAX_SHARED_BYTES - kernel->facts.static_shared_bytes)
        return error_input(error, "a block's shared memory must be from 0 to %s",
                           word_bytes(MAX_SHARED_BYTES).text);
    program->shared_bytes = kernel->facts.static_shared_bytes + launch->dynamic_shared_bytes;
    if (kernel->reads_local && kernel->local_bytes * program->block_threads > MAX_KEPT_LOCAL_BYTES)
        return error_input(error, "a block's local arrays take over %s",
                           word_bytes(MAX_KEPT_LOCAL_BYTES).text);
    return true;
}

/* All local arrays are one buffer, and a variable whose contents the launch gives has one. */
static int known_buffer(const Launched *launched, const KernelLaunch *launch,
                        const PtxVariable *variable) {
    for (int i = 0; i < launched->program.buffer_count; i++) {
        const char *named = i < launch->buffer_count ? launch->buffers[i].variable : NULL;
        if ((named && strcmp(named, variable->name) == 0) ||
            (variable->space == STATE_LOCAL && launched->buffers[i].space == SPACE_LOCAL))
            return i;
    }
    return NONE;
}

/* NONE if there is no room. */
static int variable_buffer(Launched *launched, const KernelLaunch *launch,
                           const PtxVariable *variable) {
    int index = known_buffer(launched, launch, variable);
    if (index == NONE && launched->program.buffer_count == MAX_BUFFERS)
        return NONE;
    if (index == NONE) {
        index = launched->program.buffer_count++;
        bool is_stack = strncmp(variable->name, "__local_depot", strlen("__local_depot")) == 0;
        snprintf(launched->buffers[index].name, NAME_BYTES, "%.*s", NAME_BYTES - 1,
                 is_stack ? "local" : plain_name(variable->name).text);
    }
    Buffer *buffer = &launched->buffers[index];
    buffer->bytes = variable->bytes;
    if (variable->space == STATE_SHARED) {
        buffer->space = SPACE_SHARED;
        if (variable->is_extern)
            buffer->bytes = launch->dynamic_shared_bytes;
    } else if (variable->space == STATE_LOCAL) {
        buffer->space = SPACE_LOCAL;
        buffer->bytes = NONE;
    }
    launched->backings[index].variable = variable;
    launched->backings[index].is_constant = variable->space == STATE_CONST;
    return index;
}

static int argument_buffer(const KernelLaunch *launch, int at) {
    for (int i = 0; i < launch->pointer_count; i++)
        if (launch->pointers[i].at == at)
            return launch->pointers[i].buffer;
    return NONE;
}

static bool bind_areas(Launched *launched, const KernelLaunch *launch, Error *error) {
    const Kernel *kernel = launched->kernel;
    for (int i = 0; i < kernel->area_count; i++) {
        const Area *area = &kernel->areas[i];
        int buffer = argument_buffer(launch, area->at);
        if (area->variable != NONE && (area->read || area->written)) {
            buffer =
                variable_buffer(launched, launch, &kernel->module->variables.items[area->variable]);
            if (buffer == NONE)
                return error_input(error, "the kernel has over %d buffers and arrays", MAX_BUFFERS);
        }
        launched->area_buffers[i] = buffer;
        if (buffer == NONE)
            continue;
        Backing *backing = &launched->backings[buffer];
        backing->is_used |= area->read || area->written;
        backing->steers |= area->steers;
        backing->written |= area->written;
        backing->irregular |= area->irregular;
        backing->unseen |= area->unseen;
        if (area->has_atomics && (area->type == TYPE_F32 || area->type == TYPE_F64))
            backing->summed_bytes = ptx_types[area->type].bytes;
    }
    return true;
}

static void size_segments(Launched *launched) {
    int64_t *sizes = launched->segment_sizes;
    sizes[SEGMENT_SHARED] = launched->program.shared_bytes;
    sizes[SEGMENT_LOCAL] = launched->kernel->local_bytes;
    sizes[SEGMENT_ARGUMENTS] = launched->kernel->facts.entry->argument_size;
    for (int i = 0; i < launched->program.buffer_count; i++) {
        const Buffer *buffer = &launched->buffers[i];
        if (buffer->space == SPACE_GLOBAL)
            sizes[SEGMENT_FIRST_BUFFER + i] = buffer->bytes == NONE ? UNSIZED_BYTES : buffer->bytes;
    }
}

/* A site whose pointer is null makes no request. It keeps the first buffer, for want of its own. */
static void bind_buffers(Site *site, const Launched *launched, const Areas *reaches) {
    bool is_bound = false;
    EACH_AREA(area, reaches) {
        int buffer = launched->area_buffers[area];
        if (buffer == NONE)
            continue;
        if (!is_bound)
            site->buffer = buffer;
        else if (buffer != site->buffer)
            site->has_other_buffers = site->other_buffers[buffer] = true;
        is_bound = true;
    }
}

static bool bind_sites(Launched *launched) {
    const Kernel *kernel = launched->kernel;
    Site *sites = calloc((size_t)kernel->sites.count + 1, sizeof *sites);
    for (int i = 0; sites && i < kernel->sites.count; i++) {
        const KernelSite *site = &kernel->sites.items[i];
        sites[i] = site->site;
        if (site->takes_mode)
            sites[i].cache = launched->cache;
        bind_buffers(&sites[i], launched, &site->reaches);
    }
    launched->program.sites = sites;
    launched->program.site_count = kernel->sites.count;
    return sites != NULL;
}

/* A buffer that steers through one argument and is written through another, or NONE. */
static int aliased_buffer(const Launched *launched) {
    const Kernel *kernel = launched->kernel;
    for (int i = 0; i < kernel->area_count; i++) {
        int buffer = launched->area_buffers[i];
        if (buffer != NONE && buffer < launched->launch_buffer_count && kernel->areas[i].written &&
            !kernel->areas[i].steers && launched->backings[buffer].steers)
            return buffer;
    }
    return NONE;
}

static bool bind_words(Launched *launched, const KernelLaunch *launch) {
    Program *program = &launched->program;
    const Kernel *kernel = launched->kernel;
    Phrase *assumptions = calloc(
        (size_t)(launch->assumption_count + kernel->assumptions.count + launch->buffer_count) + 1,
        sizeof(Phrase));
    program->assumptions = assumptions;
    program->title = strdup(launch->title ? launch->title : "");
    program->header = launch->header ? strdup(launch->header) : NULL;
    if (!assumptions || !program->title || (launch->header && !program->header))
        return false;
    for (int i = 0; i < launch->assumption_count; i++)
        assumptions[program->assumption_count++] = launch->assumptions[i];
    for (int i = 0; i < kernel->assumptions.count; i++)
        assumptions[program->assumption_count++] = kernel->assumptions.items[i];
    for (int i = 0; i < launch->buffer_count; i++)
        if (launched->backings[i].lead > 0)
            assumptions[program->assumption_count++] = phrase_format(
                "The kernel reaches before the start of %s, so that is taken to point "
                "%s into its buffer.",
                launched->buffers[i].name,
                word_plural((double)launched->backings[i].lead, "byte").text);
    int aliased = aliased_buffer(launched);
    if (aliased != NONE)
        assumptions[program->assumption_count++] =
            phrase_format("%s is passed twice; what the kernel writes through one name is taken "
                          "not to be read through the other.",
                          launched->buffers[aliased].name);
    program->note = program->answer = "";
    program->uncounted = kernel->uncounted.items;
    program->uncounted_count = kernel->uncounted.count;
    return true;
}

static bool bind(Launched *launched, const KernelLaunch *launch, Error *error) {
    if (!set_shape(launched, launch, error) || !bind_areas(launched, launch, error))
        return false;
    size_segments(launched);
    if (!launched_bind_arguments(launched, launch) || !bind_sites(launched))
        return error_no_memory(error);
    for (int i = 0; i < launch->buffer_count; i++)
        launched->program.follows_given_data |=
            launch->buffers[i].is_given && launched->backings[i].steers;
    launched_make_leads(launched);
    return bind_words(launched, launch) || error_no_memory(error);
}

Program *kernel_program(Kernel *kernel, const KernelLaunch *launch, Error *error) {
    Launched *launched = launch->buffer_count <= MAX_BUFFERS ? calloc(1, sizeof *launched) : NULL;
    for (int i = 0; i < launch->buffer_count; i++) {
        const KernelBuffer *buffer = &launch->buffers[i];
        if (launched) {
            launched->buffers[i].bytes = NONE;
            memcpy(launched->buffers[i].name, buffer->name, NAME_BYTES);
            launched->backings[i] =
                (Backing){.contents = buffer->contents, .least_bytes = buffer->bytes};
            launched->has_data_file |= buffer->contents.fill && buffer->contents.count != NONE;
        } else if (buffer->contents.release) {
            buffer->contents.release(buffer->contents.context);
        }
    }
    if (!launched) {
        if (launch->buffer_count > MAX_BUFFERS)
            error_input(error, "the launch has over %d buffers", MAX_BUFFERS);
        else
            error_no_memory(error);
        return NULL;
    }
    kernel->references++;
    launched->kernel = kernel;
    launched->cache = launch->cache;
    launched->launch_buffer_count = launch->buffer_count;
    launched->program = (Program){.ops = &kernel_ops,
                                  .source = kernel->source,
                                  .registers = kernel->registers,
                                  .kind_fuel = kernel->ops.count - 1 - kernel->sorter,
                                  .buffers = launched->buffers,
                                  .buffer_count = launch->buffer_count};
    if (bind(launched, launch, error))
        return &launched->program;
    launched_free(&launched->program);
    return NULL;
}
