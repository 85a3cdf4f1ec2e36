/* Warnings in a compiler's form, for editors and CI. */
#include "cli.h"

#include "coalex/base/parallel.h"
#include "coalex/model/waste.h"
#include "coalex/setting/build.h"

#include <string.h>

#define NOTABLE_MARGIN 0.01

/* One file, with all its kernels. */
typedef struct {
    const Options *options;
    Phrase name;
    int warned_lines[MAX_SITES]; /* so that two launches of one kernel warn once */
    int warning_count;
} Check;

static Phrase waste_words(const Program *program, const Site *site, const Tally *tally) {
    bool is_shared = site->space == SPACE_SHARED;
    double cost = (tally->sectors + tally->wavefronts) / tally->requests;
    double ideal = (tally->ideal_sectors + tally->ideal_wavefronts) / tally->requests;
    Phrase subject = phrase_format(site->is_group ? "these %ss of %s take" : "this %s of %s takes",
                                   memory_op_names[site->op], site_buffer_name(program, site).text);
    return phrase_format("%s: %s %s%.3g %s a request, where %.3g would do: %s",
                         is_shared ? "bank conflicts" : "uncoalesced", subject.text,
                         tally->margin > NOTABLE_MARGIN ? "about " : "", cost,
                         is_shared ? "wavefronts" : "sectors", ideal, site->text.text);
}

static bool has_warned(const Check *check, int line, int earlier_warnings) {
    for (int i = 0; i < earlier_warnings; i++)
        if (check->warned_lines[i] == line)
            return true;
    return false;
}

static const char *file_of(const Check *check, const Program *program) {
    return program->header ? program->header : check->name.text;
}

static void write_assumptions(const Check *check, const Program *program, int line) {
    for (int i = 0; i < program->assumption_count; i++)
        printf("%s:%d: note: %s\n", file_of(check, program), line, program->assumptions[i].text);
}

/* Returns the line of the first access whose pass rests on guessed values, or 0. */
static int write_doubts(const Check *check, const Program *program, const Counts *counts) {
    for (int i = 0; i < program->site_count && program->assumption_count > 0; i++) {
        const Site *site = &program->sites[i];
        bool is_idle = counts->total.requests == 0 && counts->accesses[i].requests == 0;
        if (!is_idle && (!site->scattered || program->follows_given_data))
            continue;
        printf("%s:%d: note: not checked: %s\n", file_of(check, program), site->line,
               is_idle ? "under the guesses, no thread was seen to come here"
                       : "its addresses come from data, which was not given");
        return site->line;
    }
    return 0;
}

static void write_warnings(Check *check, const Program *program, const Counts *counts) {
    int earlier = check->warning_count, last_line = 0;
    for (int i = 0; i < program->site_count && check->warning_count < MAX_SITES; i++) {
        const Site *site = &program->sites[i];
        if (!site_is_wasteful(program, counts, i) || has_warned(check, site->line, earlier))
            continue;
        printf("%s:%d: warning: %s\n", file_of(check, program), site->line,
               waste_words(program, site, &counts->accesses[i]).text);
        check->warned_lines[check->warning_count++] = last_line = site->line;
    }
    if (check->warning_count == earlier)
        last_line = write_doubts(check, program, counts);
    if (check->warning_count > earlier || last_line > 0)
        write_assumptions(check, program, last_line);
    for (int i = 0; i < program->uncounted_count; i++)
        printf("%s:%d: note: not checked: %s\n", file_of(check, program),
               program->uncounted[i].line, program->uncounted[i].reason.text);
}

static bool check_program(Check *check, const Program *program, Error *error) {
    CountRun *count_run = counts_start(program, check->options->exact);
    if (!count_run)
        return error_no_memory(error);
    CountState state = COUNTS_WORKING;
    while (state == COUNTS_WORKING)
        state = counts_advance_on(count_run, parallel_cores(), error);
    if (state == COUNTS_DONE)
        write_warnings(check, program, counts_result(count_run));
    counts_free(count_run);
    if (state == COUNTS_DONE || program->assumption_count == 0 || error->place.line == 0)
        return state == COUNTS_DONE;
    /* The fault may come of a guess, and must not fail a correct program's build. */
    printf("%s:%d: note: not checked: %s\n", file_of(check, program), error->place.line,
           error->message);
    write_assumptions(check, program, error->place.line);
    return true;
}

/* These return an exit status, and have written any error. */
static ExitStatus failure(const Options *options, const Error *error) {
    Phrase name = input_name(options);
    if (error->lack == LACKS_KERNEL) { /* a project's files are checked together */
        printf("%s: note: not checked: %s\n", name.text, error->message);
        return EXIT_DONE;
    }
    fflush(stdout);
    if (error->place.line > 0)
        write_placed_error(options, "error: ", error);
    else
        write_error(options, strstr(error->message, name.text) ? NULL : name.text, error);
    return EXIT_BAD_INPUT;
}

static ExitStatus check_setting(Check *check, const Setting *setting) {
    Build build;
    Error error;
    bool checked = setting_build(setting, &check->options->hardware, &build, &error) &&
                   check_program(check, build.program, &error);
    build_release(&build);
    if (!checked)
        return failure(check->options, &error);
    return check->warning_count > 0 ? EXIT_WORK_FAILED : EXIT_DONE;
}

static ExitStatus worse(ExitStatus a, ExitStatus b) {
    return a > b ? a : b;
}

/* Each of a file's kernels and launches, unless the flags name one. */
static ExitStatus check_kernels(const Options *options) {
    Check check = {.options = options, .name = input_name(options)};
    Setting setting = options->setting;
    int64_t kernels[MAX_LISTED_VALUES];
    int count = 0;
    if (options->kernel && !options->kernel_name && !*options->kernel_flags.launches)
        count = kernel_control_ladder(options->kernel, &setting.choices, CHOICE_KERNEL, kernels);
    if (count <= 1)
        return check_setting(&check, &setting);
    ExitStatus status = EXIT_DONE;
    for (int i = 0; i < count; i++) {
        control_set(&setting, KNOB_COUNT + CHOICE_KERNEL, kernels[i]);
        status = worse(status, check_setting(&check, &setting));
    }
    return status;
}

bool command_check(Options *options, Error *error) {
    if (options->file_count == 0)
        return error_input(error, "name the files to check: coalex check FILE...");
    for (int i = 0; i < options->file_count; i++) {
        Options file = *options;
        file.pattern_name = options->files[i];
        ExitStatus status =
            options_load_setting(&file, error) ? check_kernels(&file) : failure(&file, error);
        options->status = worse(options->status, status);
        options_release(&file);
    }
    return true;
}
