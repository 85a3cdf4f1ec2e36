/* Scattered addresses may draw on far fewer lines than they span, as when a gather reads the start
 * of each row. How often unrelated blocks meet on a line tells how many there are. */
#pragma once

#include "reuse.h"

typedef struct PoolSearch PoolSearch;

/* Borrows the shape. NULL if no buffer needs it, or without memory. */
PoolSearch *pool_search_new(const Shape *shape);
void pool_search_free(PoolSearch *search);
/* Works for about a millisecond. Returns whether more remains. */
bool pool_search_advance(PoolSearch *search);
/* Of the stream's buffer. `search` may be NULL. */
Pool pool_search_result(const PoolSearch *search, const Stream *stream);
