/* Compiles on a thread of the file's own, and remembers each outcome. */
#include "file.h"

#include "guess.h"
#include "plan_program.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>

enum { LONGEST_QUOTED_NAME = 80 };

static const Survey *find_survey(KernelFile *file, const KernelChoices *choices,
                                 const CompileTarget *target, CompileFailure *failure) {
    SurveyNode *node = calloc(1, sizeof *node);
    if (!node) {
        error_no_memory(&failure->error);
        return NULL;
    }
    Scope scope = {&file->question, choices, NULL, 0};
    bool planned = survey_plan(&node->survey, &scope, target->arch, &failure->error);
    const SurveyNode *known = file->surveys;
    while (known && !(planned && surveys_are_alike(&known->survey, &node->survey)))
        known = known->next;
    if (!known && planned && survey_run(&node->survey, &file->question, target, failure)) {
        node->next = file->surveys;
        file->surveys = node;
        return &node->survey;
    }
    survey_release(&node->survey);
    free(node);
    return known ? &known->survey : NULL;
}

static bool has_device_lambda(const Unit *unit) {
    for (int at = 1; at < unit->tokens.count; at++)
        if (is_mark(&unit->tokens.items[at - 1], ']') &&
            is_among(&unit->tokens.items[at], "__device__ __host__"))
            return true;
    return false;
}

/* An error may come of a guess, and not of the user's text. */
static void name_guesses(const Instance *instance, CompileFailure *failure) {
    Error *error = &failure->error;
    size_t used = strlen(error->message);
    if (!error->bad_input || *failure->missing.text)
        return;
    if (instance->question->is_wrapped)
        snprintf(error->message + used, sizeof error->message - used,
                 "; the types were guessed: paste a whole kernel to give them");
    else if (instance->guessed_name && has_device_lambda(&instance->question->unit))
        snprintf(error->message + used, sizeof error->message - used,
                 "; a kernel cannot take a lambda here, so pass a struct with an operator()");
    else if (instance->guessed_name)
        snprintf(error->message + used, sizeof error->message - used,
                 "; %s is a guess, and --launch gives it",
                 strlen(instance->name.text) <= LONGEST_QUOTED_NAME
                     ? instance->name.text
                     : "the list of template arguments");
}

static bool compile_once(KernelFile *file, Compiled *job) {
    const Question *question = &file->question;
    const KernelChoices *choices = &job->choices;
    CompileTarget target = {job->arch, job->driver_version, &file->cancelled};
    Instance *instance = &job->instance;
    job->failure = (CompileFailure){0};
    *instance = (Instance){question, .survey = find_survey(file, choices, &target, &job->failure)};
    const char *label = choices->given[CHOICE_KERNEL]
                            ? question->controls->labels[choices->values[CHOICE_KERNEL]].text
                            : NULL;
    if (instance->survey)
        instance->option = survey_option(instance->survey, label, &job->failure.error);
    if (instance->option && instance_compile(instance, choices, &target, &job->failure)) {
        instance_guess(instance, choices);
        return true;
    }
    if (instance->option)
        name_guesses(instance, &job->failure);
    instance_release(instance);
    *instance = (Instance){0};
    return false;
}

/* A param or a choice defines a constant only once the compiler has missed it: elsewhere its name
 * may be an argument's. Returns whether it now does. */
static bool supply_missing(const Question *question, const Compiled *job) {
    const char *name = job->failure.missing.text;
    int control = *name ? control_claim(question, name) : NONE;
    if (control < FIXED_CHOICE_COUNT)
        return false;
    question->controls->compiles[control] = true;
    return !atomic_exchange(&question->controls->lacking[control], true) &&
           scope_has(&(Scope){question, &job->choices, NULL, 0}, name);
}

static void *work(void *argument) {
    KernelFile *file = argument;
    pthread_mutex_lock(&file->lock);
    for (Compiled *job; (job = file->wanted);) {
        file->wanted = NULL;
        file->working = job;
        pthread_mutex_unlock(&file->lock);
        do
            job->failed = !compile_once(file, job);
        while (job->failed && supply_missing(&file->question, job));
        if (job->failed && !*job->failure.error.source_line)
            error_quote(&job->failure.error, file->question.text);
        pthread_mutex_lock(&file->lock);
        job->next = file->compiled;
        file->compiled = job;
        file->working = NULL;
        eventfd_write(file->descriptor, 1);
        pthread_cond_broadcast(&file->finished);
    }
    file->worker_is_done = true;
    pthread_mutex_unlock(&file->lock);
    return NULL;
}

/* An `arch` of 0 is any. */
static bool serves(const KernelFile *file, const Compiled *job, const KernelChoices *choices,
                   int arch) {
    if (!job || (arch != 0 && job->arch != arch))
        return false;
    for (int i = 0; i < file->question.controls->name_count; i++)
        if (file->question.controls->compiles[i] &&
            (job->choices.given[i] != choices->given[i] ||
             (choices->given[i] && job->choices.values[i] != choices->values[i])))
            return false;
    return true;
}

static const Compiled *find_compiled(const KernelFile *file, const KernelChoices *choices,
                                     int arch) {
    const Compiled *job = file->compiled;
    while (job && !serves(file, job, choices, arch))
        job = job->next;
    return job;
}

/* Signals are for the thread that handles them. */
static bool start_worker(KernelFile *file) {
    if (file->has_worker && !file->worker_is_done)
        return true;
    if (file->has_worker)
        pthread_join(file->worker, NULL);
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    file->worker_is_done = false;
    file->has_worker = pthread_create(&file->worker, NULL, work, file) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return file->has_worker;
}

/* With the lock held. */
static CompileState ask(KernelFile *file, const KernelChoices *choices, const Hardware *hardware,
                        CompileFailure *failure) {
    const Compiled *done = find_compiled(file, choices, hardware->arch);
    if (done && done->failed) {
        *failure = done->failure;
        return COMPILE_FAILED;
    }
    if (done) {
        file->latest = &done->instance;
        return COMPILE_DONE;
    }
    if (serves(file, file->working, choices, hardware->arch))
        return COMPILE_WORKING;
    if ((!file->wanted && !(file->wanted = calloc(1, sizeof *file->wanted))) ||
        !start_worker(file)) {
        *failure = (CompileFailure){0};
        error_no_memory(&failure->error);
        return COMPILE_FAILED;
    }
    file->wanted->choices = *choices;
    file->wanted->arch = hardware->arch;
    file->wanted->driver_version =
        hardware->driver_version > 0 ? hardware->driver_version : NEWEST_CUDA;
    return COMPILE_WORKING;
}

CompileState kernel_file_compile(KernelFile *file, const KernelChoices *choices,
                                 const Hardware *hardware, CompileFailure *failure) {
    pthread_mutex_lock(&file->lock);
    eventfd_read(file->descriptor, &(eventfd_t){0});
    CompileState state = ask(file, choices, hardware, failure);
    pthread_mutex_unlock(&file->lock);
    return state;
}

static const Instance *await_instance(KernelFile *file, const KernelChoices *choices,
                                      const Hardware *hardware, Error *error) {
    CompileFailure failure;
    CompileState state;
    pthread_mutex_lock(&file->lock);
    while ((state = ask(file, choices, hardware, &failure)) == COMPILE_WORKING)
        pthread_cond_wait(&file->finished, &file->lock);
    const Instance *instance = state == COMPILE_DONE ? file->latest : NULL;
    pthread_mutex_unlock(&file->lock);
    if (!instance)
        *error = failure.error;
    return instance;
}

bool kernel_file_await(KernelFile *file, const KernelChoices *choices, const Hardware *hardware,
                       Error *error) {
    return await_instance(file, choices, hardware, error) != NULL;
}

Program *kernel_file_program(KernelFile *file, const KernelChoices *choices, CacheMode cache,
                             const Hardware *hardware, Error *error) {
    const Instance *instance = await_instance(file, choices, hardware, error);
    if (!instance)
        return NULL;
    KernelPlan plan;
    Program *program = plan_choose(instance, choices, &plan, error)
                           ? plan_program(instance, choices, &plan, cache, error)
                           : NULL;
    if (!program && !*error->source_line)
        error_quote(error, file->question.text);
    return program;
}

const Instance *file_instance(KernelFile *file, const KernelChoices *choices) {
    pthread_mutex_lock(&file->lock);
    const Compiled *done = find_compiled(file, choices, 0);
    const Instance *instance = done && !done->failed ? &done->instance : file->latest;
    pthread_mutex_unlock(&file->lock);
    return instance;
}

void file_stop_compiling(KernelFile *file) {
    pthread_mutex_lock(&file->lock);
    free(file->wanted);
    file->wanted = NULL;
    file->cancelled = true;
    pthread_mutex_unlock(&file->lock);
    if (file->has_worker)
        pthread_join(file->worker, NULL);
    for (Compiled *job; (job = file->compiled);) {
        file->compiled = job->next;
        instance_release(&job->instance);
        free(job);
    }
    for (SurveyNode *node; (node = file->surveys);) {
        file->surveys = node->next;
        survey_release(&node->survey);
        free(node);
    }
}
