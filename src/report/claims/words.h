/* Words that several kinds of sentence share. */
#pragma once

#include "coalex/report/evidence.h"

/* "32", "4.5", "1.25" */
Word short_number(double value);
/* "load of tile on line 14 takes": the verb is `singular` or `plural`, to suit the site. */
Phrase site_clause(const Evidence *evidence, int index, const char *singular, const char *plural);
