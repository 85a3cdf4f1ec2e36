/* The flags, and what each does with its value. */
#include "cli.h"

#include "coalex/view/theme.h"
#include "coalex/warp/pattern.h"

#include <assert.h>
#include <stddef.h>
#include <string.h>

enum { MOST_PATTERNS = 1000000 };

static bool append(const char **list, int *count, const char *value, Error *error) {
    if (*count == MAX_REPEATED_FLAGS)
        return error_input(error, "a flag can be repeated at most %d times", MAX_REPEATED_FLAGS);
    list[(*count)++] = value;
    return true;
}

static bool take_set(Options *options, const char *value, Error *error) {
    return append(options->sets, &options->set_count, value, error);
}

static bool take_vary(Options *options, const char *value, Error *error) {
    return append(options->varies, &options->vary_count, value, error);
}

static bool append_for_kernel(const char **list, const char *value, Error *error) {
    int count = 0;
    while (list[count])
        count++;
    return append(list, &count, value, error);
}

static bool take_launch(Options *options, const char *value, Error *error) {
    return append_for_kernel(options->kernel_flags.launches, value, error);
}

static bool take_data(Options *options, const char *value, Error *error) {
    return append_for_kernel(options->kernel_flags.data, value, error);
}

static bool take_define(Options *options, const char *value, Error *error) {
    return append_for_kernel(options->kernel_flags.defines, value, error);
}

static bool take_folder(Options *options, const char *value, Error *error) {
    return append_for_kernel(options->kernel_flags.folders, value, error);
}

static bool take_kernel(Options *options, const char *value, Error *error) {
    (void)error;
    options->kernel_name = value;
    return true;
}

static bool take_format(Options *options, const char *value, Error *error) {
    static const char *const names[] = {"text", "json", "csv", "markdown", "svg"};
    Suggestion suggestion = {.typed = value};
    for (int i = 0; i < COUNT_OF(names); i++) {
        options->format = (Format)i;
        if (strcasecmp(value, names[i]) == 0 || (i == FORMAT_MARKDOWN && strcmp(value, "md") == 0))
            return true;
        suggestion_offer(&suggestion, names[i]);
    }
    return error_input(
        error, "format cannot be '%.40s'; valid values are text, json, csv, markdown, svg%s", value,
        suggestion_phrase(&suggestion).text);
}

static bool parse_between(const char *text, int64_t least, int64_t most, int64_t *number) {
    return pattern_constant(text, number, &(Error){0}) && *number >= least && *number <= most;
}

static bool take_device(Options *options, const char *value, Error *error) {
    int64_t device = 0;
    if (!parse_between(value, 0, 1023, &device))
        return error_input(error, "device cannot be '%.40s'; valid values are GPU numbers from 0",
                           value);
    options->gpu.device = (int)device;
    return true;
}

static bool take_how_many(const char *flag, const char *value, int *count, Error *error) {
    int64_t number = 0;
    if (!parse_between(value, 1, MOST_PATTERNS, &number))
        return error_input(error, "%s cannot be '%.40s'; valid values are 1 to %d", flag, value,
                           MOST_PATTERNS);
    *count = (int)number;
    return true;
}

static bool take_count(Options *options, const char *value, Error *error) {
    return take_how_many("count", value, &options->count, error);
}

static bool take_sentences(Options *options, const char *value, Error *error) {
    return take_how_many("sentences", value, &options->sentences, error);
}

static bool take_seed(Options *options, const char *value, Error *error) {
    return parse_between(value, 0, INT64_C(1) << 62, &options->seed) ||
           error_input(error, "seed cannot be '%.40s'; valid values are 0 to 2^62", value);
}

static bool take_arch(Options *options, const char *value, Error *error) {
    Generation generation = GENERATION_7;
    bool known = generation_parse(value, &generation, error);
    options->report.generation = &generations[generation];
    return known;
}

static bool take_gpu(Options *options, const char *value, Error *error) {
    if (!profile_open(value, &options->profile, error))
        return false;
    options->report.profile = &options->profile;
    options->hardware = options->profile.hardware;
    options->hardware.name[0] = '\0'; /* it is not here */
    return true;
}

static bool take_theme(Options *options, const char *value, Error *error) {
    options->appearance.theme = value;
    return theme_open(value, &(Theme){0}, error);
}

static bool take_replay(Options *options, const char *value, Error *error) {
    (void)error;
    options->replay_name = value;
    return true;
}

#define SWITCH(field) NULL, offsetof(Options, field)

static const Flag flags[] = {
    {"set", "NAME=E", "give a param, or a kernel's knob, a value", FOR_SETTINGS, take_set, 0},
    {"launch", "CALL", "launch a kernel: 'copy<<<N/256, 256>>>(a, b, N)'", FOR_SETTINGS,
     take_launch, 0},
    {"data", "NAME=DATA", "fill a buffer: 'index = int: i*7 % 1000' or 'index = \"i.npy\"'",
     FOR_SETTINGS, take_data, 0},
    {"kernel", "NAME", "which of a file's kernels", FOR_SETTINGS, take_kernel, 0},
    {"define", "NAME=E", "define a macro for a kernel; also -D", FOR_SETTINGS, take_define, 0},
    {"include", "DIR", "look there too for a kernel's headers; also -I", FOR_SETTINGS, take_folder,
     0},
    {"vary", "NAME=LIST", "sweep a knob or param: 1,2,4 or 1..32 or 0..64:8 or 1..1024:x2",
     FOR_SWEEP | FOR_RECORD, take_vary, 0},
    {"model", NULL, "predict in place of measuring", FOR_SWEEP | FOR_FIX, SWITCH(model_only)},
    {"format", "FORMAT", "text, json, csv, markdown or svg",
     FOR_VERIFY | FOR_MODEL | FOR_TOUR | FOR_RUN | FOR_SWEEP | FOR_FIX, take_format, 0},
    {"exact", NULL, "count every request, in place of a sample", FOR_SETTINGS & ~FOR_EXPLORE,
     SWITCH(exact)},

    {"device", "N", "the GPU to measure on (default 0)", FOR_ALL & ~FOR_LIST, take_device, 0},
    {"counters", NULL, "read the hardware counters too", FOR_EXPLORE | FOR_RUN,
     SWITCH(report.counters)},
    {"no-counters", NULL, "start the explorer without them, as a profiler needs",
     FOR_SCREENS | FOR_RUN, SWITCH(no_counters)},
    {"arch", "CC", "draw the warp under the rules of 1.0, 1.2, 2.0, 3.0, 5.0 or 7.0",
     FOR_EXPLORE | FOR_MODEL | FOR_RUN, take_arch, 0},
    {"gpu", "PROFILE", "predict for " PROFILE_NAMES, FOR_SETTINGS, take_gpu, 0},
    {"replay", "h100|FILE", "take figures from h100 or a file of coalex record",
     FOR_SCREENS | FOR_RUN | FOR_SWEEP, take_replay, 0},
    {"count", "N", "on how many small patterns to verify the counts", FOR_VERIFY, take_count, 0},
    {"sentences", "N", "on how many random settings to verify what coalex says", FOR_VERIFY,
     take_sentences, 0},
    {"shared", NULL, "take only the small patterns that use shared memory", FOR_VERIFY,
     SWITCH(only_shared)},
    {"seed", "N", "the first of their seeds (default 0)", FOR_VERIFY, take_seed, 0},
    {"once", NULL, "launch each kernel once, for a profiler", FOR_RUN | FOR_SWEEP,
     SWITCH(gpu.once)},
    {"no-answers", NULL, "print a lesson with its questions only", FOR_TOUR, SWITCH(no_answers)},
    {"theme", "NAME|FILE", "default, light, projector, colour-blind, mono or your own", FOR_SCREENS,
     take_theme, 0},
    {"presenter", NULL, "show only the grid, large digits and the verdict", FOR_SCREENS,
     SWITCH(appearance.presenter)},
    {"mouse", NULL, "pick knobs and lanes with the mouse", FOR_SCREENS, SWITCH(appearance.mouse)},
    {"ascii", NULL, "draw with ASCII only", FOR_ALL, SWITCH(ascii)},
    {"help", NULL, "show this help", FOR_ALL, SWITCH(wants_help)},
    {"version", NULL, "show the version", FOR_ALL, SWITCH(wants_version)},
};

static_assert(KNOB_COUNT + COUNT_OF(flags) <= MAX_FLAGS, "every flag has room");

int flag_count(void) {
    return KNOB_COUNT + COUNT_OF(flags);
}

Flag flag_at(int index) {
    if (index < KNOB_COUNT)
        return (Flag){knob_table[index].name, "VALUE", NULL, FOR_SETTINGS, NULL, 0};
    return flags[index - KNOB_COUNT];
}

const char *command_words(const Command *command) {
    return *command->name ? command->name : "the explorer";
}

Phrase flag_users(const Flag *flag) {
    Phrase names = {0};
    for (const Command *command = commands; command->name; command++)
        if (command->bit & flag->commands)
            phrase_add_item(&names, "%s", command_words(command));
    return names;
}

void write_help(FILE *out) {
    fputs("coalex shows how a CUDA warp's accesses fall on memory, and measures the result.\n\n",
          out);
    for (const Command *command = commands; command->name; command++)
        fprintf(
            out, "  coalex %-38s %s\n",
            word_format("%s%s%s", command->name, *command->name ? " " : "", command->usage).text,
            command->help);
    fputs("\nFILE is a .cu, a .ptx, a .warp, a name from 'coalex list', or - for standard "
          "input.\n\nKnobs:\n",
          out);
    for (KnobId knob = 0; knob < KNOB_COUNT; knob++)
        fprintf(out, "  --%-16s %s (default %s)\n%21s%s\n", knob_table[knob].name,
                knob_table[knob].help, knob_value_text(knob, knob_table[knob].initial).text, "",
                knob_valid_values(knob).text);
    fputs("\nOther flags:\n", out);
    for (const Flag *flag = flags; flag < flags + COUNT_OF(flags); flag++)
        fprintf(out, "  --%-16s %s\n",
                word_format("%s %s", flag->name, flag->value ? flag->value : "").text, flag->help);
    fputs("\nExit status: 0 done, 1 the work failed or check has warned, 2 bad input.\n", out);
}
