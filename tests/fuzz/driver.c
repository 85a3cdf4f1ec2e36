/* Stands in for libFuzzer in the tests: runs each seed, then the same few mutants of them every
 * time. Usage: fuzz_READER MUTANTS DICTIONARY SEED... */
#include "target.h"

#include <ctype.h>
#include <signal.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum { MOST_BYTES = 16384, MOST_WORDS = 256, MOST_EDITS = 3, LONGEST_SPAN = 24 };

typedef struct {
    char bytes[MOST_BYTES];
    size_t size;
} Input;

typedef struct {
    Word words[MOST_WORDS];
    size_t count;
} Dictionary;

static Input current;

static size_t draw(size_t bound) {
    static unsigned short state[3] = {1, 2, 3};
    return (size_t)nrand48(state) % bound;
}

static void read_seed(Input *input, const char *path) {
    FILE *in = fopen(path, "re");
    require(in != NULL, path);
    input->size = fread(input->bytes, 1, sizeof input->bytes, in);
    fclose(in);
}

/* libFuzzer's form: a quoted word, with \\, \" and \xHH. */
static Word unquoted(const char *line) {
    Word word = {0};
    for (char *to = word.text; *++line != '"'; to++) {
        line += *line == '\\';
        *to = *line;
        if (line[-1] == '\\' && *line == 'x') {
            *to = (char)strtol(word_format("%.2s", line + 1).text, NULL, 16);
            line += 2;
        }
    }
    return word;
}

static void read_dictionary(Dictionary *dictionary, const char *path) {
    FILE *in = fopen(path, "re");
    require(in != NULL, path);
    for (Word line; dictionary->count < MOST_WORDS && fgets(line.text, sizeof line.text, in);)
        if (*line.text == '"')
            dictionary->words[dictionary->count++] = unquoted(line.text);
    fclose(in);
    require(dictionary->count > 0, path);
}

static void splice(Input *input, size_t at, size_t removed, const char *bytes, size_t added) {
    if (input->size - removed + added > sizeof input->bytes)
        return;
    memmove(input->bytes + at + added, input->bytes + at + removed, input->size - at - removed);
    memcpy(input->bytes + at, bytes, added);
    input->size += added - removed;
}

static bool is_digit_at(const Input *input, size_t at) {
    return at < input->size && isdigit((unsigned char)input->bytes[at]);
}

/* This edit mostly leaves the input valid, and so reaches what lies behind the reader. */
static void change_number(Input *input, size_t at) {
    while (at < input->size && !is_digit_at(input, at))
        at++;
    size_t length = 0;
    while (is_digit_at(input, at + length))
        length++;
    Word number = word_format("%llu", (1ULL << draw(draw(64) + 1)) - draw(2));
    splice(input, at, length, number.text, strlen(number.text));
}

static void mutate(Input *input, const Dictionary *dictionary) {
    size_t at = draw(input->size + 1), span = draw(LONGEST_SPAN), kind = draw(6);
    span = MIN(span, input->size - at);
    Word word = dictionary->words[draw(dictionary->count)];
    if (kind == 0) {
        splice(input, at, span, "", 0);
    } else if (kind == 1) {
        splice(input, at, span > 0, &(char){(char)draw(256)}, 1);
    } else if (kind == 2) {
        splice(input, at, 0, word.text, strlen(word.text));
    } else if (kind == 3) {
        memcpy(word.text, input->bytes + at, span);
        splice(input, draw(input->size + 1), 0, word.text, span);
    } else {
        change_number(input, at);
    }
}

static void show_input(int number) {
    static const char heading[] = "The input was:\n";
    if (write(STDERR_FILENO, heading, strlen(heading)) < 0 ||
        write(STDERR_FILENO, current.bytes, current.size) < 0)
        _exit(EXIT_FAILURE);
    _exit(128 + number);
}

int main(int argc, char **argv) {
    static Dictionary dictionary;
    require(argc > 3, "the arguments are MUTANTS DICTIONARY SEED...");
    signal(SIGABRT, show_input);
    read_dictionary(&dictionary, argv[2]);
    long seeds = argc - 3, runs = seeds + strtol(argv[1], NULL, 10);
    for (long run = 0; run < runs; run++) {
        read_seed(&current, argv[3 + run % seeds]);
        for (size_t edits = run < seeds ? 0 : 1 + draw(MOST_EDITS); edits > 0; edits--)
            mutate(&current, &dictionary);
        LLVMFuzzerTestOneInput((const uint8_t *)current.bytes, current.size);
    }
    printf("%ld seeds and %ld mutants passed\n", seeds, runs - seeds);
    return 0;
}
