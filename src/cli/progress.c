#include "cli.h"

#include "coalex/clock.h"

#include <signal.h>
#include <unistd.h>

#define QUIET_SECONDS 0.3
#define UPDATE_SECONDS 0.1

Progress progress_start(void) {
    return (Progress){.next_seconds = clock_seconds() + QUIET_SECONDS};
}

void progress_show(Progress *progress, const char *doing, double share) {
    if (clock_seconds() < progress->next_seconds)
        return;
    progress->next_seconds = clock_seconds() + UPDATE_SECONDS;
    progress->shown = isatty(STDERR_FILENO);
    if (progress->shown)
        fprintf(stderr, "\r%-40s\r", word_format("%s: %.0f%%", doing, 100 * share).text);
}

void progress_clear(Progress *progress) {
    if (progress->shown)
        fprintf(stderr, "\r%40s\r", "");
    progress->shown = false;
}

static volatile sig_atomic_t caught_signal;

static void note_signal(int signal) {
    caught_signal = signal;
}

void catch_interruption(void) {
    signal(SIGINT, note_signal);
    signal(SIGTERM, note_signal);
}

int interruption(void) {
    return caught_signal;
}
