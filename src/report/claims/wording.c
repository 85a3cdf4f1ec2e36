/* Claims in words. Nothing is decided here. */
#include "ratios.h"
#include "words.h"

#include <assert.h>
#include <math.h>
#include <string.h>

static const char *const stage_words[STAGE_COUNT] = {
    [STAGE_DRAM] = "DRAM",
    [STAGE_L2] = "L2",
    [STAGE_L1] = "L1",
    [STAGE_LATENCY] = "latency",
    [STAGE_LAUNCH] = "block launch",
    [STAGE_SHORT] = "the fixed cost of a launch",
    [STAGE_SCATTER] = "DRAM's rate of scattered accesses",
    [STAGE_SHARED] = "shared memory",
    [STAGE_ARITHMETIC] = "arithmetic",
};

static const char *const absorber_words[] = {
    [ABSORBER_L1] = "L1 absorbs", [ABSORBER_L2] = "L2 absorbs", [ABSORBER_BOTH] = "caches absorb"};

Word short_number(double value) {
    if (value >= 99.5)
        return word_count(value);
    return word_format("%.*g", value < 2 ? 3 : 2, value);
}

/* "twice", "1.25 times" */
static Word times(double ratio) {
    if (fabs(ratio - 2) < 0.05)
        return word_format("twice");
    return word_format("%s times", short_number(ratio).text);
}

static Word claimed_times(const Claim *claim) {
    return word_format("%s%s", claim->at_least ? "at least " : "", times(claim->figure).text);
}

static Word whole_percent(double share) {
    if (share > 0 && share < 0.001)
        return word_format("0.1%% or less");
    return share < 0.0995 ? word_percent(share) : word_format("%.0f%%", 100 * share);
}

const char *residence_words(Residence residence) {
    static const char *const words[RESIDENCE_COUNT] = {
        [RESIDENCE_UNKNOWN] = "",
        [RESIDENCE_NEAR_L2] = "near L2's size",
        [RESIDENCE_SHARED] = "in shared memory",
        [RESIDENCE_L1] = "in L1",
        [RESIDENCE_L2] = "in L2",
        [RESIDENCE_L2_AND_DRAM] = "partly in L2",
        [RESIDENCE_DRAM] = "in DRAM",
    };
    return words[residence];
}

Word share_words(const Evidence *evidence) {
    const PeakShare *share = &evidence->share;
    const char *source = share->basis == BASIS_COUNTED ? "counted" : "model";
    switch (share->kind) {
    case SHARE_USEFUL:
        return word_format("%s of peak", word_percent(share->value).text);
    case SHARE_DRAM:
        return word_format("DRAM at %.0f%%%s (%s)", 100 * share->value, share->at_least ? "+" : "",
                           source);
    case SHARE_SHARED_USEFUL:
        return word_format("%s of shared peak", word_percent(share->value).text);
    case SHARE_BANKS:
        return word_format("banks %.0f%% busy", 100 * share->value);
    default:
        break;
    }
    if (evidence->residence == RESIDENCE_L1 || evidence->residence == RESIDENCE_L2)
        return word_format("from %s", evidence->residence == RESIDENCE_L1 ? "L1" : "L2");
    return (Word){0};
}

Phrase site_clause(const Evidence *evidence, int index, const char *singular, const char *plural) {
    const Site *site = &evidence->program->sites[index];
    if (evidence->report->build.generated)
        return phrase_format("%s %s", memory_op_names[site->op], singular);
    Word buffer = site->space == SPACE_LOCAL ? word_format("local memory")
                                             : site_buffer_name(evidence->program, site);
    return phrase_format("%s%s of %s on line %d %s", memory_op_names[site->op],
                         site->is_group ? "s" : "", buffer.text, site->line,
                         site->is_group ? plural : singular);
}

static Phrase unused_reads(const Claim *cause, const char *reason) {
    return phrase_format(", which reads %s the bytes that are used: %s", claimed_times(cause).text,
                         reason);
}

static Phrase l2_waste(const Claim *cause, const char *reason) {
    if (isnan(cause->figure))
        return phrase_format(": %s", reason);
    return phrase_format(", which moves %s the useful bytes: %s", times(cause->figure).text,
                         reason);
}

/* Each goes on from the name of the stage. */
static Phrase memory_cause_words(const Claim *cause) {
    switch (cause->kind) {
    case CLAIM_DRAM_ALL_USED:
        return phrase_format(", and every byte that it moves is used");
    case CLAIM_DRAM_TABLES:
        return phrase_format(", which moves each byte once; %s of them are the index table's",
                             whole_percent(cause->figure).text);
    case CLAIM_DRAM_ONCE:
        return phrase_format(". Requests take %s the ideal sectors, but %s the excess: DRAM moves "
                             "each byte once",
                             times(cause->figure).text, absorber_words[cause->subject]);
    case CLAIM_DRAM_BROADCAST:
        return phrase_format(": each request is a broadcast, and DRAM reads more than its one "
                             "element");
    case CLAIM_DRAM_FILLS:
        return phrase_format(", which moves %s the bytes that are used: a sector that is only "
                             "partly written must be read first",
                             claimed_times(cause).text);
    case CLAIM_DRAM_UPDATES:
        return phrase_format(", which moves %s the bytes that are used: it writes whole sectors, "
                             "of which lanes change only a part",
                             claimed_times(cause).text);
    case CLAIM_DRAM_REREADS:
        return phrase_format(", which moves %s the bytes that are used: they are needed again only "
                             "after they have left the caches",
                             claimed_times(cause).text);
    case CLAIM_DRAM_SECTORS:
        return unused_reads(cause, "lanes use only a part of each 32-byte sector");
    case CLAIM_DRAM_PIECES:
        return unused_reads(cause, "it reads 64 bytes at a time, however few the lanes use");
    case CLAIM_DRAM_PREFETCH:
        return unused_reads(cause, "the prefetch brings in sectors that no lane asks for");
    case CLAIM_DRAM_BELOW_PEAK:
        return phrase_format(": its bytes, at %s of the peak, do not explain the time",
                             whole_percent(cause->figure).text);
    case CLAIM_L2_HOT_LINES:
        return phrase_format(": all SMs queue for the same few lines, which it serves one request "
                             "at a time");
    case CLAIM_L2_ATOMICS:
        if (cause->figure <= NOTABLE)
            return phrase_format(", which carries out atomics sector by sector");
        return phrase_format(", which carries out atomics sector by sector; requests take %s the "
                             "ideal",
                             times(cause->figure).text);
    case CLAIM_L2_LOCAL:
        return phrase_format(": stores to local memory pass through L1 to it");
    case CLAIM_L2_PARTIAL:
        return phrase_format(": stored sectors reach it only partly written, and it must merge "
                             "each one");
    case CLAIM_L2_BROADCAST:
        return phrase_format(": each request is a broadcast, which takes a whole sector");
    case CLAIM_L2_ALL_USED:
        return phrase_format(", and every byte on the path to it is used");
    case CLAIM_L2_BYPASSED:
        return l2_waste(cause, "with L1 bypassed, a sector is fetched again for another use");
    case CLAIM_L2_SECTORS:
        return l2_waste(cause, "requests use only a part of their sectors");
    default:
        return (Phrase){0};
    }
}

static Phrase cause_words(const Claim *cause, const Evidence *evidence) {
    switch (cause->kind) {
    case CLAIM_L1_PASSES:
        return phrase_format(
            ": a request touches %s line%s on average, and takes %s passes through it",
            short_number(cause->other).text,
            strcmp(short_number(cause->other).text, "1") ? "s" : "",
            short_number(cause->figure).text);
    case CLAIM_L1_REQUESTS:
        return phrase_format(", which takes one request, or a part of one, at a time%s",
                             cause->figure < LINE_BYTES ? ": wider requests would help" : "");
    case CLAIM_IN_FLIGHT:
        return phrase_format(": %s, where %s would hide the latency",
                             word_bytes(cause->figure).text, word_bytes(cause->other).text);
    case CLAIM_BARRIERS:
        return phrase_format(": warps wait at barriers and for shared memory");
    case CLAIM_BLOCKS:
        return phrase_format(", not memory: %s at %.2g ns each",
                             word_plural(cause->figure, "block").text, cause->other);
    case CLAIM_FIXED_COST:
        return phrase_format(": any launch takes about %s", word_duration(cause->figure).text);
    case CLAIM_CONFLICTS:
        if (cause->subject == NONE)
            return phrase_format("'s bank conflicts");
        return phrase_format("'s bank conflicts: the %s %s wavefronts where %s would do",
                             site_clause(evidence, cause->subject, "takes", "take").text,
                             short_number(cause->figure).text, short_number(cause->other).text);
    case CLAIM_NO_CONFLICTS:
        return phrase_format(", with no bank conflicts");
    default:
        return memory_cause_words(cause);
    }
}

static Phrase sole_limit_words(Stage stage, const Claim *cause) {
    if (stage == STAGE_SHORT)
        return phrase_format("Too short to time memory");
    if (stage == STAGE_LATENCY && cause->kind != CLAIM_BARRIERS)
        return phrase_format("Too few bytes in flight%s",
                             cause->kind == CLAIM_NONE ? " to hide the latency" : "");
    if (stage == STAGE_SCATTER)
        return phrase_format("Probably limited by %s%s", stage_words[stage],
                             cause->kind == CLAIM_NONE ? ", not by its bytes" : "");
    if (stage == STAGE_ARITHMETIC)
        return phrase_format("Limited by arithmetic, not memory: the instructions take longer to "
                             "issue than the accesses to serve");
    return phrase_format("Limited by %s", stage_words[stage]);
}

static Phrase limit_words(const Verdict *verdict, const Evidence *evidence) {
    const Claim *limit = &verdict->limit;
    Stage stage = (Stage)limit->subject;
    Phrase cause = cause_words(&verdict->cause, evidence);
    switch (limit->kind) {
    case CLAIM_LIMIT:
        return phrase_format("%s%s.", sole_limit_words(stage, &verdict->cause).text, cause.text);
    case CLAIM_BRIEF:
        return phrase_format("The launch is too short to load the GPU.");
    case CLAIM_LIMIT_EITHER:
        if (stage == STAGE_DRAM && limit->rival == STAGE_SCATTER)
            return phrase_format(
                "Limited by DRAM's bytes, or else by its rate of scattered accesses.");
        return phrase_format("%s%s. Or limited by %s, which is close behind.",
                             sole_limit_words(stage, &verdict->cause).text, cause.text,
                             stage_words[limit->rival]);
    case CLAIM_UNEXPLAINED:
        if (limit->figure > 1)
            return phrase_format("No limit that coalex models fits the time.");
        return phrase_format("No one limit explains the time; the nearest is %s.",
                             stage_words[stage]);
    case CLAIM_UP_TO_CACHES:
        return phrase_format(
            "The limit depends on how much the caches keep, which only counters can tell.");
    case CLAIM_LEFT_OUT:
        return phrase_format("The limit is not known, since the prediction leaves out what is not "
                             "counted.");
    case CLAIM_NO_REQUESTS:
        if (evidence->program->site_count + evidence->program->uncounted_count == 0)
            return phrase_format(
                "The compiled kernel has no access. The compiler removes a load "
                "whose value is not used, and a store that is sure to be invalid.");
        if (evidence->program->site_count == 0)
            return phrase_format("The kernel has no access that coalex can count.");
        if (evidence->program->uncounted_count > 0)
            return phrase_format("No lane is active in any access that coalex can count.");
        return phrase_format("No lane is active in any access.");
    default:
        return (Phrase){0};
    }
}

static Phrase bug_words(const Claim *bug, const Program *program) {
    if (bug->kind == CLAIM_NONE)
        return (Phrase){0};
    const char *buffer = program->buffers[bug->subject].name;
    if (bug->kind == CLAIM_REPEATED_STORES)
        return phrase_format("The same bytes of %s are stored %s on average.", buffer,
                             times(bug->figure).text);
    if (isnan(bug->other))
        return phrase_format("Threads touch only %s of %s.", whole_percent(bug->figure).text,
                             buffer);
    bool reads_more = bug->rival == OP_LOAD;
    return phrase_format(
        "%s overlap: threads touch only %s of %s, and %s those bytes %s on average.",
        reads_more ? "Reads" : "Writes", whole_percent(bug->figure).text, buffer,
        reads_more ? "read" : "write", times(bug->other).text);
}

static Phrase doubt_words(const Claim *doubt, const Evidence *evidence) {
    switch (doubt->kind) {
    case CLAIM_WITHOUT_LOCK:
        return phrase_format(
            "Measured without the lock: another program would not give up this GPU.");
    case CLAIM_DISTURBED:
        return phrase_format("Other work shares this GPU: it held up %.0f of %.0f launches.",
                             doubt->figure, doubt->other);
    case CLAIM_LOW_CLOCK:
        return timing_clock_words(evidence->timing, evidence->gpu);
    case CLAIM_COUNTS_DIFFER:
        return phrase_format("The counters disagree with the model: %s %s, not %s.",
                             word_count(doubt->figure).text,
                             evidence_ties(evidence).items[doubt->subject].name,
                             word_estimate(doubt->other, evidence->counts->margin).text);
    case CLAIM_SPILLS:
        return phrase_format("Registers spill to local memory (%.0f B a thread).", doubt->figure);
    case CLAIM_TIME_DIFFERS:
        return phrase_format(
            "The model disagrees: it expected %s%s.", word_duration(doubt->figure).text,
            evidence->report->analysis.profile.calibrated ? "" : "; run coalex calibrate");
    default:
        assert(doubt->kind == CLAIM_NONE);
        return (Phrase){0};
    }
}

static Phrase aside_words(const Claim *aside, const Evidence *evidence) {
    switch (aside->kind) {
    case CLAIM_SQUEEZED:
        return phrase_format("Little GPU memory is free, so the data spans only %s.",
                             word_bytes(aside->figure).text);
    case CLAIM_BRIEF:
        return limit_words(&(Verdict){.limit = *aside}, evidence);
    case CLAIM_IDLE_SMS:
        return phrase_format("Only %.0f of %.0f SMs %s work.", aside->figure, aside->other,
                             aside->figure == 1 ? "has" : "have");
    case CLAIM_FITS_L2:
        return phrase_format("The data fits in L2, so DRAM is idle.");
    case CLAIM_ABSORBED:
        return phrase_format("%s%s the excess sectors.",
                             aside->subject == ABSORBER_BOTH ? "The " : "",
                             absorber_words[aside->subject]);
    case CLAIM_EXCESS_HIDDEN:
        return phrase_format("That hides the cost of %s the ideal sectors.",
                             times(aside->figure).text);
    case CLAIM_CONFLICTS_HIDDEN:
        return phrase_format("Banks conflict too: the %s %s wavefronts where %s would do.",
                             site_clause(evidence, aside->subject, "takes", "take").text,
                             short_number(aside->figure).text, short_number(aside->other).text);
    case CLAIM_MORE_IN_FLIGHT:
        return phrase_format("More bytes in flight would still help.");
    default:
        return doubt_words(aside, evidence);
    }
}

/* Beside a measurement, the prediction is of another GPU, but of the launch made for this one. */
static Phrase prediction_heading(const Evidence *evidence) {
    if (!evidence->timing)
        return phrase_format("Predicted:");
    return phrase_format("Predicted for this launch on %s:",
                         report_predicted_gpu(evidence->report).text);
}

Phrase verdict_words(const Verdict *verdict, const Evidence *evidence) {
    const Phrase sentences[] = {limit_words(verdict, evidence),
                                bug_words(&verdict->bug, evidence->program),
                                aside_words(&verdict->aside, evidence)};
    Phrase words = {0};
    ClaimKind limit = verdict->limit.kind;
    if (verdict->is_predicted && limit != CLAIM_NO_REQUESTS && limit != CLAIM_LEFT_OUT)
        words = prediction_heading(evidence);
    for (int i = 0; i < COUNT_OF(sentences); i++)
        if (*sentences[i].text)
            phrase_append(&words, "%s%s", *words.text ? " " : "", sentences[i].text);
    return words;
}

Phrase report_verdict(const Report *report) {
    Evidence evidence = report_evidence(report);
    Verdict verdict = verdict_of(&evidence);
    return verdict_words(&verdict, &evidence);
}
