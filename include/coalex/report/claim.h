/* What coalex says about a launch, as values. Each is worded last, and can be held against the
 * GPU's counters and clock. See doc/why.md. */
#pragma once

#include "coalex/report/evidence.h"

/* The comments give what `figure`, `other` and `subject` hold. */
typedef enum {
    CLAIM_NONE,

    /* The header. */
    CLAIM_RESIDENCE, /* subject: a Residence */
    CLAIM_SHARE,     /* the share; subject: a ShareKind */

    /* What sets the time. */
    CLAIM_LIMIT,        /* subject: a Stage */
    CLAIM_LIMIT_EITHER, /* subject and rival: two Stages, of which one or both set it */
    CLAIM_UNEXPLAINED,  /* the busy share of the busiest Stage, which is the subject */
    CLAIM_UP_TO_CACHES, /* only counters can tell, by how much the caches keep */
    CLAIM_LEFT_OUT,     /* it may be the accesses that are not counted */
    CLAIM_NO_REQUESTS,

    /* Why that stage has so much to do. */
    CLAIM_DRAM_ALL_USED,
    CLAIM_DRAM_TABLES, /* the share of its bytes that are tables */
    CLAIM_DRAM_ONCE,   /* sectors over the ideal; subject: an Absorber */
    CLAIM_DRAM_BROADCAST,
    CLAIM_DRAM_FILLS, /* these three: its bytes over those that are used */
    CLAIM_DRAM_UPDATES,
    CLAIM_DRAM_REREADS,
    CLAIM_DRAM_SECTORS, /* these three: the bytes that it reads over those that are used */
    CLAIM_DRAM_PIECES,
    CLAIM_DRAM_PREFETCH,
    CLAIM_DRAM_BELOW_PEAK, /* its share of the peak */
    CLAIM_L2_HOT_LINES,
    CLAIM_L2_ATOMICS, /* sectors over the ideal */
    CLAIM_L2_LOCAL,
    CLAIM_L2_PARTIAL,
    CLAIM_L2_BROADCAST,
    CLAIM_L2_ALL_USED,
    CLAIM_L2_BYPASSED, /* these two: the bytes on the path over those that requests ask for */
    CLAIM_L2_SECTORS,
    CLAIM_L1_PASSES,   /* passes and lines of a request */
    CLAIM_L1_REQUESTS, /* the bytes of a request */
    CLAIM_IN_FLIGHT,   /* the bytes that are, and those that would hide the latency */
    CLAIM_BARRIERS,
    CLAIM_BLOCKS,     /* how many, and the nanoseconds of each */
    CLAIM_FIXED_COST, /* microseconds */
    CLAIM_CONFLICTS,  /* wavefronts and the ideal of a request of the site that is the subject */
    CLAIM_NO_CONFLICTS,

    /* Signs of a bug. The subject is a buffer. */
    CLAIM_GAPS,            /* the share that is touched, and how often by rival, a MemoryOp */
    CLAIM_REPEATED_STORES, /* how often a stored byte is, on average */

    /* Reasons to distrust the figure. */
    CLAIM_WITHOUT_LOCK,
    CLAIM_DISTURBED, /* launches held up, and all launches */
    CLAIM_LOW_CLOCK,
    CLAIM_COUNTS_DIFFER, /* counted and modelled; subject: which of the Ties */
    CLAIM_SPILLS,        /* bytes of a thread */
    CLAIM_TIME_DIFFERS,  /* the predicted microseconds */

    /* What else is worth knowing. */
    CLAIM_SQUEEZED, /* the bytes that the data spans */
    CLAIM_BRIEF,
    CLAIM_IDLE_SMS, /* those with work, and all */
    CLAIM_FITS_L2,
    CLAIM_ABSORBED,         /* subject: an Absorber */
    CLAIM_EXCESS_HIDDEN,    /* sectors over the ideal */
    CLAIM_CONFLICTS_HIDDEN, /* as CLAIM_CONFLICTS */
    CLAIM_MORE_IN_FLIGHT,

    /* The request on show, which is checked where all requests cost the same. */
    CLAIM_REQUEST_SECTORS,
    CLAIM_REQUEST_WAVEFRONTS,
    CLAIM_REQUEST_PASSES,    /* through L1, and the fewest that another lane order would take */
    CLAIM_REQUEST_REFETCHED, /* L1 does not keep its sectors for the other instructions */
    CLAIM_OTHERS_WORSE,      /* the share of the launch's sectors that are excess */
} ClaimKind;

/* Which cache keeps excess sectors from DRAM. */
typedef enum { ABSORBER_L1, ABSORBER_L2, ABSORBER_BOTH } Absorber;

typedef struct {
    double figure, other;
    ClaimKind kind;
    int subject, rival;
    bool at_least; /* the figure is a lower bound */
} Claim;

/* Any may be CLAIM_NONE. */
typedef struct {
    Claim limit, cause; /* one sentence */
    bool is_predicted;  /* no clock stands behind that sentence, which says so */
    Claim bug;
    Claim aside; /* the gravest doubt, or else a remark */
} Verdict;

/* Says nothing until there is a prediction. */
Verdict verdict_of(const Evidence *evidence);
Phrase verdict_words(const Verdict *verdict, const Evidence *evidence);
/* "in DRAM". May be empty. */
const char *residence_words(Residence residence);
/* "94.7% of peak", "DRAM at 68% (counted)", or for data in a cache "from L2". May be empty. */
Word share_words(const Evidence *evidence);

enum { EXPLANATION_CLAIMS = 3 };

/* A sentence or two on the request on show, and what they say that the GPU can bear out. */
typedef struct {
    Phrase words;
    Claim claims[EXPLANATION_CLAIMS];
} Explanation;

Explanation explanation_of(const Report *report);

typedef enum { CLAIM_UNTESTED, CLAIM_HOLDS, CLAIM_CONTRADICTED } Ruling;

/* `truth` is of the same report, with its counters. `seen` gets the figure that was gone by. */
Ruling claim_check(const Claim *claim, const Evidence *truth, double *seen);

typedef struct {
    int checked, contradicted; /* claims */
} AuditTotals;

/* Checks all that a counted and predicted report would say with each kind of knowledge, and adds
 * to the totals. Writes a line that starts with # for each contradiction, and returns how many.
 * What is marked as predicted may miss, and is only added up. */
int report_audit(const Report *report, AuditTotals totals[KNOWLEDGE_COUNT], FILE *notes);
