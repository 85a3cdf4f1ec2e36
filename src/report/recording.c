#include "coalex/recording.h"

#include "coalex/embedded.h"
#include "json.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

#define MAX_RECORDING_BYTES (64 * MIB)

struct Recording {
    Hardware hardware;
    char name[256];
    json_t *runs; /* by setting: [time_us, useful_bytes, noise, launches] */
};

/* Part of the format: a pattern's digest, then each knob that is not at its default and each param.
 */
static Phrase key_of(const Setting *setting) {
    Phrase key = setting->pattern ? phrase_format("%016" PRIx64, pattern_digest(setting->pattern))
                                  : phrase_format("knobs");
    Controls controls = setting_controls(setting);
    for (int i = 0; i < controls.count; i++) {
        int control = controls.ids[i];
        int64_t value = control_value(setting, control);
        if (control >= KNOB_COUNT)
            phrase_append(&key, " %" PRId64, value);
        else if (value != knob_table[control].initial)
            phrase_append(&key, " %s=%s", knob_table[control].name,
                          control_text(control, value).text);
    }
    return key;
}

static bool read_run(json_t *run, Timing *timing) {
    *timing = (Timing){.settled = true, .recorded = true};
    if (json_unpack(run, "[FFFi!]", &timing->time_us, &timing->useful_bytes, &timing->noise,
                    &timing->launches) != 0)
        return false;
    return timing->time_us > 1e-3 && timing->time_us < 1e12 && timing->useful_bytes >= 1 &&
           timing->useful_bytes < 1e18 && timing->noise >= 0 && timing->noise < 100 &&
           timing->launches > 0;
}

Recording *recording_new(const Hardware *hardware, Error *error) {
    Recording *recording = calloc(1, sizeof *recording);
    if (!recording || !(recording->runs = json_object())) {
        free(recording);
        error_no_memory(error);
        return NULL;
    }
    recording->hardware = *hardware;
    return recording;
}

void recording_free(Recording *recording) {
    if (recording)
        json_decref(recording->runs);
    free(recording);
}

static bool read_recording(json_t *root, Recording *recording, Error *error) {
    json_int_t format = json_integer_value(json_object_get(root, "format"));
    json_t *runs = json_object_get(root, "runs");
    if (format > RECORDING_FORMAT)
        return error_input(error,
                           "it has format %lld, and this coalex reads format %d; update coalex",
                           (long long)format, RECORDING_FORMAT);
    if (format != RECORDING_FORMAT || !json_is_object(runs))
        return error_input(error, "it is not a recording, which has \"format\": %d and \"runs\"",
                           RECORDING_FORMAT);
    int number = 1;
    for (void *run = json_object_iter(runs); run; run = json_object_iter_next(runs, run), number++)
        if (!read_run(json_object_iter_value(run), &(Timing){0}))
            return error_input(error, "run %d is not [time_us, useful_bytes, noise, launches]",
                               number);
    json_decref(recording->runs);
    recording->runs = json_incref(runs);
    return json_read_hardware(root, &recording->hardware, error);
}

static json_t *load(const char *name, Error *error) {
    const char *shipped = embedded_text(phrase_format("recordings/%s.json", name).text);
    struct stat status;
    json_error_t failure;
    if (!shipped && stat(name, &status) != 0) {
        error_input(error, "%s; valid values are h100 or a file from coalex record",
                    strerror(errno));
        return NULL;
    }
    if (!shipped && (!S_ISREG(status.st_mode) || status.st_size > MAX_RECORDING_BYTES)) {
        error_input(error, "it must be a plain file of at most %s",
                    word_bytes(MAX_RECORDING_BYTES).text);
        return NULL;
    }
    json_t *root = shipped ? json_loads(shipped, 0, &failure) : json_load_file(name, 0, &failure);
    if (!root)
        error_input(error, "it is unreadable, cut short or not JSON, at line %d", failure.line);
    return root;
}

Recording *recording_open(const char *name, Error *error) {
    json_t *root = load(name, error);
    Recording *recording = root ? recording_new(&(Hardware){0}, error) : NULL;
    bool read = recording && read_recording(root, recording, error);
    json_decref(root);
    if (read) {
        text_clean_line(recording->name, sizeof recording->name, name);
        return recording;
    }
    recording_free(recording);
    if (error->bad_input)
        error_input(error, "cannot use the recording %s: %s", name, error->message);
    return NULL;
}

const Hardware *recording_hardware(const Recording *recording) {
    return &recording->hardware;
}

const char *recording_name(const Recording *recording) {
    return recording->name;
}

int recording_size(const Recording *recording) {
    return (int)json_object_size(recording->runs);
}

bool recording_find(const Recording *recording, const Setting *setting, Timing *timing) {
    json_t *run = json_object_get(recording->runs, key_of(setting).text);
    if (!run || !read_run(run, timing))
        return false;
    timing->uncertainty = timing_uncertainty(timing->noise, timing->launches);
    return true;
}

bool recording_add(Recording *recording, const Setting *setting, const Timing *timing,
                   Error *error) {
    json_t *run = json_pack("[fofi]", timing->time_us, json_figure(timing->useful_bytes),
                            round(1e4 * timing->noise) / 1e4, timing->launches);
    return json_object_set_new(recording->runs, key_of(setting).text, run) == 0 ||
           error_no_memory(error);
}

/* A run a line, so that two recordings can be compared with diff. */
static bool write_recording(FILE *out, const Recording *recording, Error *error) {
    fprintf(out, "{\"format\": %d,\n\"device\": ", RECORDING_FORMAT);
    bool written = json_write(out, json_hardware(&recording->hardware), 0, error);
    fputs(",\n\"runs\": {", out);
    const char *separator = "";
    for (void *run = json_object_iter(recording->runs); run && written;
         run = json_object_iter_next(recording->runs, run), separator = ",") {
        fprintf(out, "%s\n", separator);
        written = json_write(out, json_string(json_object_iter_key(run)), JSON_ENCODE_ANY, error) &&
                  fputc(':', out) &&
                  json_write(out, json_incref(json_object_iter_value(run)), JSON_COMPACT, error);
    }
    fputs("\n}}\n", out);
    return written;
}

char *recording_text(const Recording *recording, Error *error) {
    TextBuffer buffer;
    if (!text_buffer_begin(&buffer, error))
        return NULL;
    bool written = write_recording(buffer.out, recording, error);
    char *text = text_buffer_end(&buffer, error);
    if (written)
        return text;
    free(text);
    return NULL;
}
