/* The kernels and launches that a file offers, for one set of values of its constants. */
#pragma once

#include "cuda/ptx/plain_name.h"
#include "question.h"

typedef struct {
    Word label;          /* the kernel's name, with a number from its second launch on */
    int call;            /* among the findings */
    const Remark *typed; /* its launch, or NULL */
    bool is_own;         /* and not a header's */
    bool calls_runtime;  /* or launches others, so that it cannot be opened */
} Option;

typedef struct {
    Overrides overrides;
    LIST(ProbeRequest) requests;
    int arch;

    Findings findings;
    LIST(Option) options;
    char *ptx; /* whose entries are the calls, where there is no kernel to point to in a .cu */
} Survey;

/* Fills in what the survey depends on, without the compiler. It starts zeroed, and is for
 * survey_release whether these succeed or not. */
bool survey_plan(Survey *survey, const Scope *scope, int arch, Error *error);
bool surveys_are_alike(const Survey *a, const Survey *b);
bool survey_run(Survey *survey, const Question *question, const CompileTarget *target,
                CompileFailure *failure);
void survey_release(Survey *survey);
/* The one with that label or that number from 1, or without a label the one to start with. */
const Option *survey_option(const Survey *survey, const char *label, Error *error);
/* Whether the constant is written with numbers alone, so that another number can take its place. */
bool constant_is_literal(const Unit *unit, int symbol);
