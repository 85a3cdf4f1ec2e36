#pragma once

#include "coalex/model.h"

/* Fills in the cost's repeats. `lane_lines` numbers each active lane's line, from 0. */
void count_atomic_repeats(const Request *request, const uint8_t *lane_lines, RequestCost *cost);
