/* A plan's buffers, and what fills each. */
#pragma once

#include "maker.h"

/* Also puts the plan's numbers among the argument bytes. After an error, it has released all. */
bool buffers_make(Maker *maker, unsigned char *bytes, Error *error);
/* Adds an assumption for each kind of contents that was not given. */
void buffers_state(Maker *maker);
/* Whether the knob `contents` changes anything. */
bool plan_guesses_contents(const Instance *instance, const KernelPlan *plan);
