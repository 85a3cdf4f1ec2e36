#include "opened.h"

#include <stdlib.h>
#include <string.h>

enum { EXIT_SKIPPED = 77, FUEL = 1 << 20 };

static bool build(Opened *opened) {
    build_release(&opened->build);
    return setting_build(&opened->setting, &nominal_hardware, &opened->build, &opened->error);
}

bool try_open(Opened *opened, const char *text, const char *path, const KernelFlags *flags,
              const char *const *sets) {
    *opened = (Opened){0};
    KernelFile *file = kernel_file_new(text, path, flags, &opened->error);
    if (!file || !setting_of_kernel(file, &opened->setting, &opened->error))
        return false;
    for (; sets && *sets; sets++)
        if (!setting_assign(&opened->setting, *sets, &opened->error))
            return false;
    return setting_await_kernel(&opened->setting, &nominal_hardware, &opened->error) &&
           build(opened);
}

Opened open_kernel(const char *text, const KernelFlags *flags) {
    Opened opened;
    if (!try_open(&opened, text, NULL, flags, NULL))
        fail_msg("line %d: %s", opened.error.place.line, opened.error.message);
    return opened;
}

void choose(Opened *opened, const char *assignment) {
    if (!setting_assign(&opened->setting, assignment, &opened->error) || !build(opened))
        fail_msg("%s: %s", assignment, opened->error.message);
}

void close_kernel(Opened *opened) {
    build_release(&opened->build);
    kernel_file_free(opened->setting.kernel);
}

Phrase launch_of(const Opened *opened) {
    static const char lead[] = "// coalex: launch ";
    char *text = setting_kernel_text(&opened->setting, &(Error){0});
    assert_non_null(text);
    assert_has(text, lead);
    const char *launch = strstr(text, lead) + strlen(lead);
    Phrase line = phrase_format("%.*s", (int)strcspn(launch, "\n"), launch);
    free(text);
    return line;
}

Phrase assumptions_of(const Opened *opened) {
    Phrase all = {0};
    for (int i = 0; i < opened->build.program->assumption_count; i++)
        phrase_append(&all, "%s", opened->build.program->assumptions[i].text);
    return all;
}

Phrase controls_of(const Opened *opened) {
    const Setting *setting = &opened->setting;
    Controls controls = setting_controls(setting);
    Phrase all = {0};
    for (const int *id = controls.ids; id < controls.ids + controls.count; id++)
        phrase_append(&all, "%s%s=%s", *all.text ? " " : "", control_name(setting, *id),
                      control_text(setting, *id, control_value(setting, *id)).text);
    return all;
}

int64_t first_address(const Opened *opened, int site, int lane) {
    Cursor *cursor = cursor_new(opened->build.program);
    assert_non_null(cursor);
    cursor_start_block(cursor, 0);
    int64_t fuel = FUEL;
    Step step;
    do
        assert_int_equal(cursor_next(cursor, &fuel, &step, &(Error){0}), RUN_STEP);
    while (step.position.access != site || step.position.warp != 0);
    cursor_free(cursor);
    assert_true(request_has_lane(&step.request, lane));
    return step.request.addresses[lane];
}

void assert_has(const char *text, const char *part) {
    if (!strstr(text, part))
        fail_msg("'%s' lacks '%s'", text, part);
}

void assert_assumes(const char *text, const char *words) {
    Opened opened = open_kernel(text, NULL);
    assert_has(assumptions_of(&opened).text, words);
    close_kernel(&opened);
}

void assert_launch(const char *text, const char *launch) {
    Opened opened = open_kernel(text, NULL);
    assert_string_equal(launch_of(&opened).text, launch);
    close_kernel(&opened);
}

void assert_refused(const char *text, const KernelFlags *flags, int line, const char *words) {
    Opened opened;
    assert_false(try_open(&opened, text, NULL, flags, NULL));
    assert_has(opened.error.message, words);
    assert_true(opened.error.bad_input);
    assert_int_equal(opened.error.place.line, line);
    close_kernel(&opened);
}

void need_compiler(void) {
    text_use_utf8();
    Opened opened;
    bool compiles = try_open(&opened, "__global__ void k() {}", NULL, NULL, NULL);
    close_kernel(&opened);
    if (!compiles && (strstr(opened.error.message, "no NVRTC") ||
                      strstr(opened.error.message, "without the CUDA Toolkit")))
        exit(EXIT_SKIPPED);
}
