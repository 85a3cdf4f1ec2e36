/* How far predictions lie from measurements. */
#pragma once

enum { MOST_ERRORS = 10000 };

typedef struct {
    double errors[MOST_ERRORS];
    int count;
} Errors;

/* Notes |predicted / measured - 1|. */
void errors_note(Errors *errors, double predicted, double measured);
double errors_quantile(Errors *errors, double share);
void errors_print(const char *what, Errors *errors);
