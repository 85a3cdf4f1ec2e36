#include "bench.h"
#include "table.h"

#include <math.h>

double memcpy_gbps(void) {
    table_failure("this benchmark was built without the CUDA Toolkit, so it cannot time a copy");
    return NAN;
}
