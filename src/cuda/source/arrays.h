/* Arguments that describe an array: its data, then each dimension's size, then each one's stride.
 * Numba and PyTorch's accessors pass them so. */
#pragma once

#include "instance.h"

/* Names the sizes and strides among the instance's arguments, which are in order. */
void arrays_find(Instance *instance);
/* Each stride that is a guess becomes that of an array without gaps, in rows. */
void arrays_pack(const Instance *instance, KernelPlan *plan);
