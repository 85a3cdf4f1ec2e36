/* What a whole launch moves between L1, L2 and DRAM. */
#pragma once

#include "reuse.h"

/* Of one stream, through the whole launch. */
typedef struct {
    double scale;              /* from its Sample to the launch */
    double misses[UNIT_COUNT]; /* uses that the unit's cache cannot serve */
    double distinct[UNIT_COUNT];
    double shared_reads; /* of the sectors read from L2, those that other SMs ask for at once */
    double merged_reads; /* and those that cross the link, but that L2 serves with another warp's */
    Sent sent;
    double fills;            /* sectors read from DRAM because they were written only in part */
    double first_fills;      /* the same, if L2 began empty and lost nothing */
    double late_sectors;     /* written in full, but in parts that reach L2 apart */
    double late_fills;       /* times that L2 fills such a sector and writes it back meanwhile */
    double stalling_sectors; /* sent in part, to sectors that get several parts */
} Flow;

typedef struct {
    const Shape *shape;
    const Sample *samples;
    const Profile *profile;
    Flow flows[MAX_SITES]; /* by stream */
    double footprint_bytes, least_footprint_bytes;
} Traffic;

void traffic_estimate(Traffic *traffic, const Shape *shape, const Sample *samples,
                      const Profile *profile);
