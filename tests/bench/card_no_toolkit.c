#include "card.h"
#include "table.h"

#include <math.h>

static double refuse(void) {
    table_failure("this benchmark was built without the CUDA Toolkit, so it cannot use the GPU");
    return NAN;
}

double card_copy_gbps(void) {
    return refuse();
}

double card_free_bytes(void) {
    return refuse();
}

void card_leave_only(double bytes) {
    (void)bytes;
    refuse();
}

void card_give_back(void) {}
