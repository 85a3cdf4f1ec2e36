/* Counts a launch's requests access by access: a first look sizes the job, and then either a walk
 * visits every request or rounds of draws go on until they agree. The work is cut into tasks, whose
 * findings are taken in order, so the number of threads changes no count. */
#include "coalex/clock.h"
#include "coalex/parallel.h"
#include "task.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
    TASKS_A_THREAD = 8,     /* so that uneven tasks even out */
    THREADED_STEPS = 16384, /* less work than this does not repay a thread */
};

#define ROUGHNESS 1.25 /* of the first look, which gets the benefit of the doubt */

typedef enum { PHASE_FIRST_LOOK, PHASE_COUNT, PHASE_DONE } Phase;

struct CensusTaker {
    const Launch *launch;
    bool must_be_exact;
    Phase phase;
    int access;
    bool walked[MAX_ACCESSES]; /* counted exactly, in place of its sample */
    Task *tasks;
    int task_count;
    atomic_int next_task;
    double deadline;
    Evaluator *evaluators[MAX_THREADS];
    Census census;
    Population populations[];
};

CensusTaker *census_start(const Launch *launch, bool exact) {
    size_t accesses = (size_t)launch->pattern->access_count;
    CensusTaker *taker = calloc(1, sizeof *taker + accesses * sizeof(Population));
    if (!taker || !(taker->evaluators[0] = evaluator_new(launch))) {
        free(taker);
        return NULL;
    }
    taker->launch = launch;
    taker->must_be_exact = exact;
    return taker;
}

void census_free(CensusTaker *taker) {
    if (!taker)
        return;
    for (int thread = 0; thread < MAX_THREADS; thread++)
        evaluator_free(taker->evaluators[thread]);
    free(taker->tasks);
    free(taker);
}

const Census *census_result(const CensusTaker *taker) {
    return &taker->census;
}

static double expected_steps(const CensusTaker *taker, int access) {
    return taker->walked[access] ? population_walk_steps(&taker->populations[access])
                                 : THREADED_STEPS;
}

double census_progress(const CensusTaker *taker) {
    if (taker->phase != PHASE_COUNT)
        return taker->phase == PHASE_DONE;
    double done = 0, all = 1;
    for (int i = 0; i < taker->task_count; i++)
        done += taker->tasks[i].steps;
    done = fmin(done, expected_steps(taker, taker->access));
    for (int access = 0; access < taker->launch->pattern->access_count; access++) {
        all += expected_steps(taker, access);
        done += access < taker->access ? expected_steps(taker, access) : 0;
    }
    return done / all;
}

static bool choose_method(CensusTaker *taker, Error *error) {
    int accesses = taker->launch->pattern->access_count;
    double requests = 0, visits = 0, steps = 0;
    for (int i = 0; i < accesses; i++) {
        requests += taker->populations[i].sum.tally.requests;
        visits += population_visits(&taker->populations[i]);
        steps += population_walk_steps(&taker->populations[i]);
    }
    /* Only now do loops whose turns differ show their size. */
    if (requests > ROUGHNESS * MAX_REQUESTS)
        return error_input(error, "the launch has about %.2g requests; the limit is 2^%d (%.3g)",
                           requests, ilogb(MAX_REQUESTS), MAX_REQUESTS);
    if (taker->must_be_exact && steps > CENSUS_MOST_STEPS)
        return error_input(error,
                           "an exact count would visit about %.2g requests, and the limit is 2^%d "
                           "(%.2g); leave out --exact for a sample",
                           steps, ilogb(CENSUS_MOST_STEPS), CENSUS_MOST_STEPS);
    bool small = requests <= ROUGHNESS * CENSUS_EXACT_REQUESTS && visits <= MOST_VISITS;
    for (int i = 0; i < accesses; i++)
        taker->walked[i] = small || taker->must_be_exact || taker->populations[i].warps == 0;
    return true;
}

static void conclude(CensusTaker *taker) {
    Census *census = &taker->census;
    census->exact = census->checked = true;
    for (int i = 0; i < taker->launch->pattern->access_count; i++) {
        const Population *population = &taker->populations[i];
        if (!taker->walked[i]) {
            census->exact = false;
            tally_merge(&census->accesses[i], &population->sum.tally,
                        1 / (double)population->rounds);
            tally_round(&census->accesses[i]);
            census->margin = fmax(census->margin, population_margin(population));
            census->checked &= launch_proven_extent(taker->launch, i) != NONE;
        }
        tally_merge(&census->total, &census->accesses[i], 1);
    }
}

static bool finish_access(CensusTaker *taker, Error *error) {
    if (taker->access + 1 < taker->launch->pattern->access_count) {
        taker->access++;
        return true;
    }
    if (taker->phase == PHASE_COUNT)
        conclude(taker);
    else if (!choose_method(taker, error))
        return false;
    taker->access = 0;
    taker->phase++;
    return true;
}

/* Rounds past the one that settles the sample are wasted, so they are never more than a third. */
static int tasks_wanted(const CensusTaker *taker, int threads) {
    const Population *population = &taker->populations[taker->access];
    double count = taker->walked[taker->access] ? population_walk_steps(population) / THREADED_STEPS
                   : population_draws(population) < THREADED_STEPS
                       ? 1
                       : fmax((double)population->rounds / 2, 2);
    return threads > 1 ? (int)fmax(fmin(count, TASKS_A_THREAD * threads), 1) : 1;
}

static bool plan_tasks(CensusTaker *taker, int threads, Error *error) {
    Population *population = &taker->populations[taker->access];
    if (!population->launch) {
        if (!population_describe(population, taker->launch, taker->access))
            return error_no_memory(error);
        if (!draw_edges(population, taker->evaluators[0], error))
            return false;
    }
    int count = tasks_wanted(taker, threads);
    free(taker->tasks);
    if (!(taker->tasks = malloc((size_t)count * sizeof *taker->tasks)))
        return error_no_memory(error);
    for (int i = 0; i < count; i++)
        taker->tasks[i] = taker->walked[taker->access]
                              ? task_stretch(population, i, count)
                              : task_round(population, population->rounds + i);
    taker->task_count = count;
    return true;
}

static bool is_working(const Task *task) {
    return task->next < task->end && !task->failed;
}

/* Makes at least one slice. It works on a copy, since neighbours would fight over cache lines. */
static void work_on_tasks(void *job, int thread) {
    CensusTaker *taker = job;
    bool has_time = true;
    for (int i = 0; has_time && (i = taker->next_task++) < taker->task_count;) {
        Task task = taker->tasks[i];
        for (; has_time && is_working(&task); has_time = clock_seconds() < taker->deadline)
            task.failed = !task.advance(&task, taker->evaluators[thread]);
        taker->tasks[i] = task;
    }
}

/* Returns whether more work remains. Nothing after a fault matters, but an earlier one may. */
static bool run_tasks(CensusTaker *taker, int threads) {
    int able = 1;
    while (able < MIN(threads, taker->task_count) &&
           (taker->evaluators[able] || (taker->evaluators[able] = evaluator_new(taker->launch))))
        able++;
    taker->next_task = 0;
    taker->deadline = threads > 1 ? clock_seconds() + PARALLEL_SECONDS : 0;
    parallel_run(able, work_on_tasks, taker);
    bool working = false, failed = false;
    for (Task *task = taker->tasks; task < taker->tasks + taker->task_count; task++) {
        task->failed = failed = failed || task->failed;
        working |= is_working(task);
    }
    return working;
}

static bool take_findings(CensusTaker *taker, Error *error) {
    Population *population = &taker->populations[taker->access];
    bool *walked = &taker->walked[taker->access];
    int count = taker->task_count;
    taker->task_count = 0;
    for (const Task *task = taker->tasks; task < taker->tasks + count; task++) {
        if (task->failed) {
            *error = task->error;
            return false;
        }
        if (*walked) {
            tally_merge(&taker->census.accesses[taker->access], &task->findings.tally, 1);
            continue;
        }
        population_add_round(population, &task->findings);
        if (taker->phase == PHASE_FIRST_LOOK)
            return population_widen_rounds(population) || finish_access(taker, error);
        if ((*walked = population_is_cheaper_to_walk(population)))
            return true;
        if (population_has_enough(population))
            return finish_access(taker, error);
    }
    return !*walked || finish_access(taker, error);
}

CensusState census_advance_on(CensusTaker *taker, int threads, Error *error) {
    if (taker->phase == PHASE_DONE)
        return CENSUS_DONE;
    if ((taker->task_count == 0 && !plan_tasks(taker, threads, error)) ||
        !(run_tasks(taker, threads) || take_findings(taker, error)))
        return CENSUS_FAULT;
    return taker->phase == PHASE_DONE ? CENSUS_DONE : CENSUS_WORKING;
}

CensusState census_advance(CensusTaker *taker, Error *error) {
    return census_advance_on(taker, 1, error);
}

CensusState census_finish(CensusTaker *taker, Error *error) {
    CensusState state = CENSUS_WORKING;
    while (state == CENSUS_WORKING)
        state = census_advance(taker, error);
    return state;
}
