#include "fixture.h"

#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

Device device;
Hardware slow_hardware;

static char own[PATH_MAX], coalex[PATH_MAX];

/* The driver maps memory into ASan's shadow gap, and keeps what it allocates. */
const char *__asan_default_options(void) {
    return "protect_shadow_gap=0:detect_leaks=0";
}

/* Not exit: its handlers would pull NVRTC from under the threads that compile. */
static _Noreturn void leave(int status) {
    fflush(NULL);
    _Exit(status);
}

void fixture_skip(const char *reason) {
    printf("skipped: %s\n", reason);
    leave(EXIT_SKIPPED);
}

void fixture_exit(int failures) {
    device_close(&device);
    leave(failures ? EXIT_FAILURE : EXIT_SUCCESS);
}

/* Without $COALEX, the binary is the one at the top of this test's build folder. */
static void find_programs(void) {
    if (!realpath("/proc/self/exe", own))
        abort();
    Phrase folder = phrase_format("%s", own);
    Phrase beside = phrase_format("%s/../../coalex", dirname(folder.text));
    const char *named = getenv("COALEX");
    if (!realpath(named ? named : beside.text, coalex))
        coalex[0] = '\0';
}

void fixture_open(void) {
    text_use_utf8();
    setvbuf(stdout, NULL, _IOLBF, 0);
    find_programs();
    enter_tests_folder();
    Error error;
    if (!device_open(&device, 0, compiler_new(), &error))
        fixture_skip(error.message);
    slow_hardware = device.hardware;
    slow_hardware.multiprocessors = 1;
    slow_hardware.peak_gbps = 2;
}

void fixture_open_for_tool(void) {
#ifdef __SANITIZE_ADDRESS__
    fixture_skip("NVIDIA's tools load themselves ahead of ASan, which must come first");
#endif
    fixture_open();
}

const char *coalex_path(void) {
    if (!*coalex)
        fail_msg("%s", "set COALEX to the coalex binary");
    return coalex;
}

const char *own_path(void) {
    return own;
}

void command_vary_fully(Command *command, KnobId knob) {
    const Knob *row = &knob_table[knob];
    Phrase list = phrase_format("--vary=%s=", row->name);
    for (int i = 0; row->ladder ? row->ladder[i] != NONE : row->value_name(i) != NULL; i++)
        phrase_append(&list, "%s%s", i ? "," : "",
                      knob_value_text(knob, row->ladder ? row->ladder[i] : i).text);
    command_add(command, list.text);
}

void compile_ahead(const Subjects *subjects, KernelKind kind) {
    for (int i = 0; i < subjects->count; i++) {
        char *source = subject_source(&subjects->items[i], kind);
        compiler_queue(device.compiler, source);
        free(source);
    }
}

static Job job;

static bool describe(const Program *program, Run *run, Error *error) {
    job_release(&job);
    *run = (Run){.device = &device, .job = &job};
    return program->ops->describe_job(program, &job, error);
}

bool program_prepare(const Program *program, Run *run, Error *error) {
    return describe(program, run, error) && run_prepare(run, JOB_TIMED, error);
}

bool subject_prepare(const Subject *subject, JobKernel kernel, Run *run) {
    const Build *build = &subject->report->build;
    Error error;
    bool described = describe(build->program, run, &error);
    if (described && kernel == JOB_TRACED) {
        Plan plan;
        plan_make(&plan, build->launch);
        job.traced_code = kernel_source(&plan, KERNEL_TRACED, &error);
    }
    return (described && job_code(&job, kernel) && run_prepare(run, kernel, &error)) ||
           subject_fails(subject, "%s", error.message);
}

bool subject_launch(const Subject *subject, Run *run) {
    Error error;
    double microseconds = 0;
    return run_time(run, 1, &microseconds, &error) || subject_fails(subject, "%s", error.message);
}

void upload(CUdeviceptr to, const void *from, size_t bytes) {
    assert_int_equal(driver.cuMemcpyHtoD_v2(to, from, bytes), CUDA_SUCCESS);
}

void download(void *to, CUdeviceptr from, size_t bytes) {
    assert_int_equal(driver.cuMemcpyDtoH_v2(to, from, bytes), CUDA_SUCCESS);
}
