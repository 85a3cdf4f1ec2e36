/* What a kernel's buffers start with. */
#pragma once

#include "question.h"

#include "coalex/cuda/kernel.h"

/* Reads the files that the question's data name. */
bool data_files_read(Question *question, Error *error);
/* From a data remark. `element` is the type to take if it names none. */
bool contents_given(const Scope *scope, const Remark *data, ScalarType element,
                    BufferContents *contents, Error *error);
/* Values from 0 up to but excluding `range`. */
bool contents_guessed(Contents kind, ScalarType element, int64_t range, BufferContents *contents,
                      Error *error);
enum { MOST_VARIABLE_BYTES = 1024 };
/* Those bytes, and then zeros. */
bool contents_of_bytes(const unsigned char bytes[MOST_VARIABLE_BYTES], BufferContents *contents,
                       Error *error);
/* As much of a range from 0 as the type holds. */
int64_t scalar_range(ScalarType type, int64_t range);
/* A number as that type holds it. */
int64_t scalar_bits(ScalarType type, double value);
double scalar_real(ScalarType type, int64_t bits);
