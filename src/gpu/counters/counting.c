#include "counting.h"

#include "coalex/base/clock.h"
#include "context.h"
#include "gpu/lock/claim.h"
#include "gpu/timing/load.h"
#include "profiler.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>

#define BUSY_RETRY_SECONDS 5.0

#define SHORT_LAUNCH_US 100 /* its data may fit in L2, which takes a few launches to settle */
#define LONG_LAUNCH_US 20e3 /* what it finds in L2 is nothing beside what it moves */

enum { OLDEST_ARCH = 75, SHORT_WARM_UPS = 3 };

/* What the two threads share. The mutex is held whenever the run is in use, also for the length of
 * a counted launch, so that no timing can start beside one. */
static struct {
    pthread_mutex_t mutex;
    pthread_cond_t offered;
    bool has_thread, busy;
    atomic_bool wants_new_process;
    Mailbox *mailbox;
    const Run *run;  /* NULL once answered or withdrawn */
    uint64_t ticket; /* tells one offer from the next */
    GpuEvent answer;
} shared = {.mutex = PTHREAD_MUTEX_INITIALIZER, .offered = PTHREAD_COND_INITIALIZER};

/* The counting thread's own. */
typedef struct {
    CUdevice device;
    int arch;
    Phrase claim_name;
    int claim; /* on the counters, among instances; negative without it */
    CUcontext context;
    Modules modules;
    Profiler *profiler;
    Error refusal;
    double refused_until;
    uint64_t ticket;
    Run run;         /* the offered one, with its kernel loaded in `context` */
    unsigned choice; /* of metrics for it */
} Counter;

/* With the mutex held. */
static bool is_wanted(const Counter *counter) {
    return shared.run && shared.ticket == counter->ticket && !mailbox_has_news(shared.mailbox);
}

static bool still_wanted(const Counter *counter) {
    pthread_mutex_lock(&shared.mutex);
    bool wanted = is_wanted(counter);
    pthread_mutex_unlock(&shared.mutex);
    return wanted;
}

static bool set_up(Counter *counter, Error *error) {
    if (counter->arch < OLDEST_ARCH)
        return error_work(error,
                          "they need compute capability 7.5 and this GPU has %.1f; use 'coalex "
                          "export' and an older profiler",
                          counter->arch / 10.0);
    shared.wants_new_process = true;
    return profiler_available(error) && context_create(&counter->context, counter->device, error) &&
           ((counter->profiler = profiler_new()) || error_no_memory(error)) &&
           profiler_open(counter->profiler, counter->device, counter->context, error);
}

static void give_up(Counter *counter, const Error *error) {
    bool busy = counter->profiler && profiler_found_busy(counter->profiler);
    counter->refusal = *error;
    counter->refused_until = busy ? clock_seconds() + BUSY_RETRY_SECONDS : INFINITY;
    shared.wants_new_process = busy;
    profiler_free(counter->profiler);
    modules_unload(&counter->modules);
    context_destroy(counter->context);
    counter->profiler = NULL;
    counter->context = NULL;
    claim_drop(counter->claim);
    counter->claim = NONE;
}

/* CUPTI serves one client, and asking it costs a new context, for which all would have to wait. */
static bool claim_counters(Counter *counter, Error *error) {
    if (!counter->profiler)
        counter->claim = claim_try(counter->claim_name.text);
    return counter->claim != CLAIM_TAKEN ||
           error_work(error, "another coalex has them until it is idle; measure again then");
}

static unsigned metrics_for(const Run *run) {
    unsigned choice = run->job->uses_shared ? METRICS_SHARED : 0;
    if (run->job->kind == CODE_PTX)
        choice |= METRICS_L2_HITS | METRICS_ATOMICS;
    if (run->job->kind == CODE_PTX && run->job->uses_shared)
        choice |= METRICS_MATRICES;
    if (run->job->uses_atomics)
        choice |= METRICS_ATOMICS;
    return run->job->uses_local ? choice | METRICS_LOCAL : choice;
}

/* This context has a copy of its own of the kernel's variables. */
static bool load_if_wanted(Counter *counter, Error *error) {
    pthread_mutex_lock(&shared.mutex);
    bool loaded = true;
    if (is_wanted(counter)) {
        Run *run = &counter->run;
        *run = *shared.run;
        /* Another choice costs nine times what the atomics add to a reading, so they stay. */
        counter->choice = metrics_for(run) | (counter->choice & METRICS_ATOMICS);
        loaded = context_reaches(run->device->scratch, error) &&
                 run_load(run, JOB_TIMED, &counter->modules, error) &&
                 run_fill_buffers(run, error) && context_wait(error);
    }
    pthread_mutex_unlock(&shared.mutex);
    return loaded;
}

static int warm_ups_for(const Run *run) {
    if (run->empties_l2 || run->last_time_us > LONG_LAUNCH_US)
        return 0;
    return run->last_time_us < SHORT_LAUNCH_US ? SHORT_WARM_UPS : 1;
}

/* The counted launch follows others at once, as a timed one does. It then finds the same in L2, and
 * the GPU's change of contexts is over. */
static bool queue_counted_launch(Counter *counter, Error *error) {
    Run *run = &counter->run;
    for (int i = warm_ups_for(run); i > 0; i--)
        if (!run_set_up(run, error) || !run_launch(run, error))
            return false;
    return run_set_up(run, error) && profiler_open_range(counter->profiler, error) &&
           run_launch(run, error) && profiler_close_range(counter->profiler, error);
}

/* A pass needs its range even if nobody wants it. */
static bool launch_if_wanted(Counter *counter, Error *error) {
    pthread_mutex_lock(&shared.mutex);
    bool wanted = is_wanted(counter), launched = false;
    if (wanted) {
        mailbox_note_wait(shared.mailbox, WAIT_LAUNCH);
        launched = queue_counted_launch(counter, error) && context_wait(error);
        mailbox_note_wait(shared.mailbox, WAIT_NONE);
    }
    pthread_mutex_unlock(&shared.mutex);
    if (wanted)
        return launched;
    return profiler_open_range(counter->profiler, error) &&
           profiler_close_range(counter->profiler, error);
}

/* An abandoned reading is no failure. It leaves `counters` meaningless, and nobody wants them. */
static bool take_reading(Counter *counter, Counters *counters, Error *error) {
    Profiler *profiler = counter->profiler;
    if (!load_if_wanted(counter, error) ||
        !profiler_begin_reading(profiler, counter->choice, error))
        return false;
    for (bool was_last = false; !was_last;) {
        if (!still_wanted(counter))
            return true;
        if (!profiler_begin_pass(profiler, error) || !launch_if_wanted(counter, error) ||
            !profiler_end_pass(profiler, &was_last, error))
            return false;
    }
    return profiler_end_reading(profiler, counters, error);
}

static GpuEvent count(Counter *counter) {
    if (clock_seconds() < counter->refused_until)
        return (GpuEvent){.kind = GPU_NO_COUNTERS, .error = counter->refusal};
    GpuEvent event = {.kind = GPU_COUNTED};
    if (!claim_counters(counter, &event.error))
        return (GpuEvent){.kind = GPU_NO_COUNTERS, .error = event.error};
    bool counted = (counter->profiler || set_up(counter, &event.error)) &&
                   (!still_wanted(counter) || take_reading(counter, &event.counters, &event.error));
    if (!counted) {
        event.kind = GPU_NO_COUNTERS;
        give_up(counter, &event.error);
    }
    return event;
}

/* With the mutex held. The main thread has the GPU's lock for as long as its offer stands. */
static void accept_offer(Counter *counter) {
    const Device *device = shared.run->device;
    lock_join();
    counter->ticket = shared.ticket;
    shared.busy = true;
    counter->device = device->handle;
    counter->arch = device->hardware.arch;
    counter->claim_name = phrase_format("coalex/%s/counters", device->uuid);
}

static void await_offer(Counter *counter) {
    pthread_mutex_lock(&shared.mutex);
    while (!shared.run || shared.ticket == counter->ticket)
        pthread_cond_wait(&shared.offered, &shared.mutex);
    accept_offer(counter);
    pthread_mutex_unlock(&shared.mutex);
}

static void answer_offer(Counter *counter) {
    GpuEvent event = count(counter);
    pthread_mutex_lock(&shared.mutex);
    shared.busy = false;
    if (is_wanted(counter)) {
        shared.answer = event;
        shared.run = NULL;
        mailbox_note_counted(shared.mailbox);
    }
    pthread_mutex_unlock(&shared.mutex);
}

static void *answer_offers(void *unused) {
    static Counter counter = {.claim = NONE};
    for (;;) {
        await_offer(&counter);
        answer_offer(&counter);
        lock_leave();
    }
    return unused;
}

static bool start_thread(Mailbox *mailbox) {
    pthread_t thread;
    shared.mailbox = mailbox;
    shared.has_thread = pthread_create(&thread, NULL, answer_offers, NULL) == 0;
    return shared.has_thread;
}

bool counting_read(const Run *run, Mailbox *mailbox, GpuEvent *event) {
    if (!shared.has_thread && !start_thread(mailbox)) {
        event->kind = GPU_NO_COUNTERS;
        error_work(&event->error, "cannot start a thread for them; raise 'ulimit -u'");
        return true;
    }
    pthread_mutex_lock(&shared.mutex);
    shared.run = run;
    shared.ticket++;
    pthread_cond_signal(&shared.offered);
    pthread_mutex_unlock(&shared.mutex);

    mailbox_await_counted(mailbox);

    pthread_mutex_lock(&shared.mutex);
    bool answered = !shared.run;
    shared.run = NULL;
    *event = shared.answer;
    pthread_mutex_unlock(&shared.mutex);
    return answered;
}

bool counting_is_busy(void) {
    pthread_mutex_lock(&shared.mutex);
    bool busy = shared.busy;
    pthread_mutex_unlock(&shared.mutex);
    return busy;
}

bool counting_wants_new_process(void) {
    return shared.wants_new_process;
}
