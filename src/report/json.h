#pragma once

#include "coalex/report.h"

#include <jansson.h>

/* NAN becomes null, and a whole number an integer. */
json_t *json_figure(double value);
/* A name as a string, and a number as an integer. */
json_t *json_control(int control, int64_t value);
json_t *json_device(const Hardware *hardware);
/* Writes and releases `value`, which may be NULL for want of memory. */
bool json_write(FILE *out, json_t *value, size_t flags, Error *error);
