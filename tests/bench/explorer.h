/* The explorer, driven as a user drives it. Failures go to the table. */
#pragma once

#include "support/pty.h"

/* Silence after which the screen holds the settled figure. One that is still being refined is
 * redrawn only every 0.25 s, though all but the noisiest settle far sooner. */
#define SURELY_SETTLED_SECONDS 0.3
#define USUALLY_SETTLED_SECONDS 0.12
#define LIKELY_SETTLED_SECONDS 0.015

/* Seconds are counted from the key, or from the start. What did not happen is NAN. */
typedef struct {
    double drawn_seconds, measured_seconds;
    double gbps;
} Response;

/* `arguments` are split at spaces. */
Pty *explorer_open_with(const char *folder, const char *arguments);
Pty *explorer_open(void);
/* Waits for the first frame and, with a GPU, the first figure. */
Response explorer_await_start(Pty *pty, double started, bool has_gpu);
/* Opens it and waits for a settled figure. NULL on failure. */
Pty *explorer_open_measured(void);
void explorer_close(Pty *pty);

/* The measured figure on screen, or NAN. */
double explorer_gbps(Pty *pty);
void explorer_note_screen(Pty *pty, const char *what);
/* Sends keys that start a measurement and waits for its first figure. `what` names a failure. */
Response explorer_press(Pty *pty, const char *keys, const char *what);
/* The same, but returns the GB/s once the screen has been still for `still_seconds`. */
double explorer_measure(Pty *pty, const char *keys, const char *what, double still_seconds);
/* False if the screen still shows the text after `seconds`. */
bool explorer_await_gone(Pty *pty, const char *text, double seconds);
/* Keeps the screen current until a time of clock_seconds. */
void explorer_idle_until(Pty *pty, double moment);
