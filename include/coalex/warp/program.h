/* A launch of a pattern, as a Program. Its first sites and buffers are the pattern's accesses and
 * buffers, in their order; the tables follow. */
#pragma once

#include "coalex/program/program.h"
#include "coalex/warp/launch.h"

/* Returns a program for program_free, or NULL. It borrows the launch. */
Program *launch_program_new(const Launch *launch, Error *error);
