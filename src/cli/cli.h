/* The command line, and the subcommands. */
#pragma once

#include "coalex/tui/tui.h"

enum { MAX_FLAGS = 64, MAX_REPEATED_FLAGS = 64 };

typedef enum {
    FOR_EXPLORE = 1,
    FOR_MODEL = 2,
    FOR_RUN = 4,
    FOR_SWEEP = 8,
    FOR_EXPORT = 16,
    FOR_LIST = 32,
    FOR_CALIBRATE = 64,
    FOR_VERIFY = 128,
    FOR_FIX = 256,
    FOR_RECORD = 512,
    FOR_TOUR = 1024,
    FOR_DOCTOR = 1 << 11,
    FOR_CHECK = 1 << 12,
    FOR_SETTINGS = FOR_EXPLORE | FOR_MODEL | FOR_RUN | FOR_SWEEP | FOR_EXPORT | FOR_FIX |
                   FOR_RECORD | FOR_CHECK,
    FOR_ALL = FOR_SETTINGS | FOR_DOCTOR | FOR_LIST | FOR_CALIBRATE | FOR_VERIFY | FOR_TOUR,
    FOR_SCREENS = FOR_EXPLORE | FOR_TOUR,
} CommandSet;

typedef enum { EXIT_DONE, EXIT_WORK_FAILED, EXIT_BAD_INPUT } ExitStatus;

typedef struct Options Options;

typedef struct {
    const char *name; /* empty for the explorer */
    const char *usage, *help;
    CommandSet bit;
    bool (*run)(Options *options, Error *error);
} Command;

/* Ended by one without a name. */
extern const Command commands[];

typedef struct {
    const char *name, *value, *help;
    CommandSet commands;
    bool (*take)(Options *options, const char *value, Error *error); /* NULL for a switch */
    size_t switch_offset;
} Flag;

/* The knobs come first, by KnobId, and have their help in knob_table. */
Flag flag_at(int index);
int flag_count(void);
/* Its name, or "the explorer". */
const char *command_words(const Command *command);
/* "the explorer, run, sweep" */
Phrase flag_users(const Flag *flag);

struct Options {
    const Command *command;
    const char *pattern_name, *lesson_name, *output_name, *replay_name;
    char **files; /* for check */
    int file_count;
    const char *knobs[KNOB_COUNT]; /* as typed */
    const char *sets[MAX_REPEATED_FLAGS], *varies[MAX_REPEATED_FLAGS];
    int set_count, vary_count;
    const char *kernel_name;
    KernelFlags kernel_flags;
    Format format;
    Appearance appearance;
    GpuOptions gpu;
    ReportOptions report;
    Profile profile;      /* of --gpu */
    Hardware hardware;    /* to size the knobs for, until a GPU answers */
    int count, sentences; /* for verify: how many small patterns and settings, or 0 if not given */
    int64_t seed;
    bool only_shared, exact, model_only, no_counters, no_answers, ascii, wants_help, wants_version;

    Pattern *pattern; /* these five come from options_load_setting */
    KernelFile *kernel;
    Lesson *lesson;
    Recording *recording;
    Setting setting;
    ExitStatus status; /* of a command that has come to its end */
    int signal;        /* that ended the command, or 0 */
};

bool options_parse(Options *options, int argc, char **argv, Error *error);
bool options_load_setting(Options *options, Error *error);
void options_release(Options *options);
void write_help(FILE *out);
/* The file that messages are about. */
Phrase input_name(const Options *options);
/* `context` may be NULL. */
void write_error(const Options *options, const char *context, const Error *error);
/* "FILE:LINE:COLUMN: ", the label and the message, then the line with a caret. */
void write_placed_error(const Options *options, const char *label, const Error *error);

bool command_explore(Options *options, Error *error);
bool command_model(Options *options, Error *error);
bool command_run(Options *options, Error *error);
bool command_export(Options *options, Error *error);
bool command_sweep(Options *options, Error *error);
bool command_fix(Options *options, Error *error);
bool command_check(Options *options, Error *error);
bool command_record(Options *options, Error *error);
bool command_calibrate(Options *options, Error *error);
bool command_verify(Options *options, Error *error);
/* Walks through the lesson in the explorer. Without a terminal, checks it and prints it. */
bool command_tour(Options *options, Error *error);
bool command_doctor(Options *options, Error *error);
bool command_list(Options *options, Error *error);

/* Of the setting, as the flags ask. See report_new_unseen. */
Report *new_report(const Options *options, Error *error);
/* Counts and predicts while the GPU, if there is one, measures. False if the program is faulty. */
bool complete_report(Report *report, Gpu *gpu, Error *error);

/* Works or waits a little, and finishes at most one point. `gpu` may be NULL. */
void drive_sweep(Sweep *sweep, Gpu *gpu);
/* For an output that has no place to say so. */
void warn_of_origin(const Sweep *sweep);

/* From here on, Ctrl-C, SIGTERM and a lost terminal only set what interruption returns. */
void catch_interruption(void);
int interruption(void);

/* A line on standard error that shows how far long work has got, if that is a terminal. */
typedef struct {
    double start_seconds, next_seconds;
    bool shown;
} Progress;

Progress progress_start(void);
/* With an estimate of the time left, if `share` grows evenly from 0 to 1. With a share of
 * NAN, it shows the time spent. */
void progress_show(Progress *progress, const char *doing, double share);
void progress_clear(Progress *progress);
