/* Tries a guess out, by running a little of it. */
#pragma once

#include "instance.h"

/* From worst to best. */
typedef enum { TRIAL_FAULTS, TRIAL_TOO_LARGE, TRIAL_GOES_ON, TRIAL_ENDS } Trial;

/* Adjusts the plan's guessed contents and shared memory until it runs, if it can. It overwrites the
 * instance's usual plan. With TRIAL_FAULTS, `fault` is the last one met. */
Trial guess_settle(Instance *instance, const KernelChoices *choices, KernelPlan *plan,
                   Error *fault);
/* Whether the blocks that it tries make no request. */
bool guess_is_idle(Instance *instance, const KernelChoices *choices, const KernelPlan *plan);
/* The instructions that the first block runs, as far as a trial goes. */
int64_t guess_work(Instance *instance, const KernelChoices *choices, const KernelPlan *plan);
