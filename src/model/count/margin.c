#include "margin.h"

#include <math.h>

#define STANDARD_ERRORS 3
#define RARE_DRAWS 3         /* n draws seldom miss a sort of block with a share above 3/n */
#define LEAST_DEVIATION 0.05 /* allowed for such a sort, even where all blocks seen are alike */

/* One watched count in one stratum, a block. */
typedef struct {
    double mean, least, most;
    double variance; /* between drawn neighbours, so that a steady trend adds little */
} Spread;

static double count_of(const DrawnBlock *block, const int *sites, int site_count, int watched) {
    double count = 0;
    for (int i = 0; i < site_count; i++)
        count += block->counts[sites[i] * WATCHED_COUNTS + watched];
    return count;
}

static Spread spread_of(const Stratum *stratum, const int *sites, int site_count, int watched) {
    Spread spread = {.least = INFINITY};
    for (int i = 0; i < site_count; i++) {
        double counts[WATCHED_COUNTS];
        tally_watched_counts(&stratum->sums[sites[i]].tally, counts);
        spread.mean += counts[watched] / (double)stratum->counted;
    }
    for (int block = 0; block < stratum->drawn_count; block++) {
        const DrawnBlock *own = &stratum->drawn[block];
        double count = count_of(own, sites, site_count, watched);
        if (own->neighbour != NONE) {
            double next = count_of(&stratum->drawn[own->neighbour], sites, site_count, watched);
            spread.variance += pow(count - next, 2) / (2.0 * (stratum->drawn_count - 1));
        }
        spread.least = fmin(spread.least, count);
        spread.most = fmax(spread.most, count);
    }
    return spread;
}

static bool are_alike(const Strata *strata, int a, int b) {
    return !strata->is_sorted || strata->items[a].kind == strata->items[b].kind;
}

/* What the uncounted blocks of stratum `first`'s kind would add or lack, if all were of a rare sort
 * that kinds do not tell. That sort is taken to stray as far as any block seen, at an edge too:
 * block 0 meets most conditions that set blocks apart. 0 unless `first` is the kind's first. */
static double rare_excess(const Strata *strata, const Spread *spreads, int first) {
    double total = 0, unseen_total = 0, unseen_blocks = 0, least = INFINITY, most = 0;
    for (int i = 0; i < strata->count; i++) {
        if (!are_alike(strata, i, first))
            continue;
        if (i < first)
            return 0;
        double size = (double)strata->items[i].size, counted = (double)strata->items[i].counted;
        total += size * spreads[i].mean;
        unseen_total += (size - counted) * spreads[i].mean;
        unseen_blocks += size - counted;
        least = fmin(least, fmin(spreads[i].least, spreads[i].mean));
        most = fmax(most, fmax(spreads[i].most, spreads[i].mean));
    }
    if (unseen_blocks == 0)
        return 0;
    double mean = fmax(unseen_total, total * LEAST_DEVIATION) / unseen_blocks;
    return unseen_blocks *
           fmin(fmax(fmax(most - mean, mean - least), LEAST_DEVIATION * mean), mean);
}

static Margin margin_of(const Strata *strata, const int *sites, int site_count, int watched) {
    Spread spreads[MAX_STRATA];
    double total = 0, variance = 0, drawn_blocks = 0, excess = 0;
    for (int i = 0; i < strata->count; i++) {
        const Stratum *stratum = &strata->items[i];
        double size = (double)stratum->size, counted = (double)stratum->counted;
        spreads[i] = spread_of(stratum, sites, site_count, watched);
        total += size * spreads[i].mean;
        variance += size * (size - counted) * spreads[i].variance / counted;
        drawn_blocks += stratum->walked ? 0 : counted;
    }
    if (total == 0 || drawn_blocks == 0)
        return (Margin){0};
    for (int i = 0; i < strata->count; i++)
        excess += rare_excess(strata, spreads, i);
    return (Margin){.noise = STANDARD_ERRORS * sqrt(variance) / total,
                    .unseen = RARE_DRAWS / drawn_blocks * excess / total};
}

Margin strata_margin(const Strata *strata, const bool *chosen) {
    int sites[MAX_SITES], site_count = 0;
    for (int site = 0; site < program_all_sites(strata->program); site++)
        if (chosen[site])
            sites[site_count++] = site;
    Margin widest = {0};
    for (int watched = 0; watched < WATCHED_COUNTS && site_count > 0; watched++) {
        Margin margin = margin_of(strata, sites, site_count, watched);
        widest = (Margin){fmax(widest.noise, margin.noise), fmax(widest.unseen, margin.unseen)};
    }
    return widest;
}
