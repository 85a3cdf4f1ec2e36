#include "load.h"

#include "coalex/base/embedded.h"
#include "coalex/compiler/nvrtc_library.h"

#include <string.h>

static const char *emptier_code(void) {
    return embedded_text("empty_l2.cuh");
}

static CUmodule module_of(const Run *run, CodeKind kind, const char *code, Modules *modules,
                          Error *error) {
    CUmodule module = modules_find(modules, code);
    if (module)
        return module;
    const char *image =
        kind == CODE_PTX ? code : compiler_image(run->device->compiler, code, error);
    if (!image)
        return NULL;
    run_note_wait(run, WAIT_DRIVERS_COMPILER);
    module = modules_load(modules, code, image, error);
    run_note_wait(run, WAIT_NONE);
    return module;
}

static bool is_compiled(const Run *run, CodeKind kind, const char *code, Error *error) {
    Device *device = run->device;
    if (kind == CODE_PTX) /* only loading compiles it */
        return module_of(run, kind, code, &device->modules, error);
    return modules_find(&device->modules, code) || compiler_image(device->compiler, code, error);
}

bool run_compile(Run *run, JobKernel kernel, Error *error) {
    lock_give();
    if (!is_compiled(run, run->job->kind, job_code(run->job, kernel), error) ||
        (run->empties_l2 && !is_compiled(run, CODE_CUDA, emptier_code(), error)))
        return false;
    return !run->is_unwanted || lock_take(run->is_unwanted, run->context) ||
           error_input(error, "cancelled while waiting for the GPU");
}

static bool find_function(CUmodule module, const char *name, CUfunction *function, Error *error) {
    return module && driver_succeeded(driver.cuModuleGetFunction(function, module, name),
                                      "finding the kernel", error);
}

bool run_load_helper(const Run *run, const char *code, const char *entry, Modules *modules,
                     CUfunction *function, Error *error) {
    return find_function(module_of(run, CODE_CUDA, code, modules, error), entry, function, error);
}

static int attribute(const Run *run, CUfunction_attribute which) {
    int value = 0;
    driver.cuFuncGetAttribute(&value, which, run->function);
    return value;
}

static bool block_fits(const Run *run, Error *error) {
    const int64_t *block = run->job->block;
    int64_t threads = block[0] * block[1] * block[2];
    int most = attribute(run, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
    return threads <= most ||
           error_input(error,
                       "a block has %d threads, and the kernel's %d registers or its launch bounds "
                       "allow %d",
                       (int)threads, attribute(run, CU_FUNC_ATTRIBUTE_NUM_REGS), most);
}

static bool grant_shared_memory(const Run *run, Error *error) {
    int64_t dynamic = run->job->dynamic_shared_bytes;
    int64_t bytes = dynamic + attribute(run, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
    int most = run->device->hardware.block_shared_bytes;
    if (bytes > most)
        return error_input(error, "a block takes %s bytes of shared memory, and this GPU allows %s",
                           word_count((double)bytes).text, word_count(most).text);
    return bytes <= USUAL_SHARED_LIMIT ||
           driver_succeeded(
               driver.cuFuncSetAttribute(
                   run->function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, (int)dynamic),
               "asking for shared memory", error);
}

/* The assembler drops a variable that nothing uses. */
static void place_variables(Run *run, CUmodule module) {
    for (int i = 0; i < run->job->buffer_count; i++) {
        const char *name = run->job->buffers[i].variable;
        CUdeviceptr address = 0;
        size_t bytes = 0;
        if (!*name)
            continue;
        bool found = driver.cuModuleGetGlobal_v2(&address, &bytes, module, name) == CUDA_SUCCESS;
        run->buffers[i] = found ? (Placed){address, (int64_t)bytes, false} : (Placed){0};
    }
}

bool run_load(Run *run, JobKernel kernel, Modules *modules, Error *error) {
    const Job *job = run->job;
    const char *code = job_code(job, kernel);
    run->kernel = kernel;
    run->emptier = NULL;
    /* Through these registers a grid finds the memory in which it syncs. */
    run->cooperative = job->kind == CODE_PTX && strstr(code, "%envreg");
    CUmodule module = module_of(run, job->kind, code, modules, error);
    if (!find_function(module, kernel == JOB_BOUNDS ? job->bounds_entry : job->entry,
                       &run->function, error) ||
        !block_fits(run, error) || (kernel != JOB_BOUNDS && !grant_shared_memory(run, error)))
        return false;
    place_variables(run, module);
    return kernel != JOB_TIMED || !run->empties_l2 ||
           run_load_helper(run, emptier_code(), "empty_l2", modules, &run->emptier, error);
}
