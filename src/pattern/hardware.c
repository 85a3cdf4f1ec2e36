#include "coalex/hardware.h"

const Hardware nominal_hardware = {.arch = 90,
                                   .multiprocessors = 132,
                                   .l2_bytes = 50 * MIB,
                                   .free_bytes = 64 * GIB,
                                   .peak_gbps = 3352};

Word hardware_driver(const Hardware *hardware) {
    Word cuda = word_format("CUDA %d.%d", hardware->driver_version / 1000,
                            hardware->driver_version % 1000 / 10);
    return *hardware->driver_release ? word_format("%s (%s)", hardware->driver_release, cuda.text)
                                     : cuda;
}
