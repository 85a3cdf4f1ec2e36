/* Where profiles are found: built in, in a file, or stored by `coalex calibrate`. */
#include "coalex/store/profile.h"

#include "coalex/base/embedded.h"
#include "coalex/base/file.h"
#include "coalex/base/save.h"
#include "coalex/base/user_folder.h"
#include "coalex/store/cards.h"

#include <ctype.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SHIPPED_FOLDER "profiles/"
#define PREVIOUS_ENDING ".previous"
#define MAX_PROFILE_BYTES (64 * KIB)

static bool read_file(const char *path, Profile *profile, Error *error) {
    char *text = file_read_text(path, MAX_PROFILE_BYTES, error);
    bool read =
        text && (profile_parse(text, profile, error) ||
                 error_input(error, "cannot use the profile %.200s: %s", path, error->message));
    free(text);
    return read;
}

/* "RTX 4090" is rtx4090. */
static Phrase key_of(const char *name) {
    Phrase key = {0};
    for (const unsigned char *letter = (const unsigned char *)name; *letter; letter++)
        if (!strchr(" -_", *letter))
            phrase_append(&key, "%c", tolower(*letter));
    return key;
}

static bool open_named(const char *name, Profile *profile, Error *error) {
    Phrase key = key_of(name);
    const char *text = embedded_text(phrase_format(SHIPPED_FOLDER "%s.json", key.text).text);
    const KnownCard *card = card_named(key.text);
    if (text)
        return profile_parse(text, profile, error);
    /* A user's own profile may be named after its card, as may a folder of results. */
    if (card && !file_is_plain(name, NULL, &(Error){0})) {
        Hardware hardware = card_hardware(card);
        *profile = profile_scaled(&hardware);
        return true;
    }
    if (strpbrk(name, "./") || access(name, F_OK) == 0)
        return read_file(name, profile, error);
    return error_input(error, "gpu cannot be '%.40s'; valid values are " PROFILE_NAMES, name);
}

bool profile_open(const char *name, Profile *profile, Error *error) {
    if (!open_named(name, profile, error))
        return false;
    profile->asked_as = phrase_format("%s", name);
    return true;
}

Word profile_gpu(const Profile *profile) {
    Word name = hardware_short_name(&profile->hardware);
    if (profile->calibrated)
        return name;
    char shortened[sizeof name.text - sizeof " (not measured by coalex)"];
    text_clean_line(shortened, sizeof shortened, name.text);
    return word_format("%s (%s)", shortened, profile_caveat(profile));
}

const char *profile_caveat(const Profile *profile) {
    if (profile->calibrated)
        return "";
    return *profile->asked_as.text ? "not measured by coalex" : "uncalibrated";
}

/* "$XDG_DATA_HOME/coalex/profiles/nvidia-h200.json". */
static bool stored_path(const Hardware *gpu, Phrase *path, Error *error) {
    *path = user_data_folder();
    if (!*path->text)
        return error_work(error, "there is no place for profiles: set XDG_DATA_HOME or HOME");
    phrase_append(path, "/profiles/");
    for (const unsigned char *letter = (const unsigned char *)gpu->name; *letter; letter++)
        phrase_append(path, "%c", *letter < 128 && isalnum(*letter) ? tolower(*letter) : '-');
    phrase_append(path, ".json");
    return strlen(path->text) + sizeof PREVIOUS_ENDING < sizeof path->text ||
           error_work(error, "the path of the folder for profiles is too long");
}

static bool describes(const Profile *profile, const Hardware *gpu) {
    return strcmp(profile->hardware.name, gpu->name) == 0 &&
           profile->hardware.multiprocessors == gpu->multiprocessors;
}

bool profile_stored(const Hardware *hardware, Profile *profile, Error *error) {
    Phrase path;
    *error = (Error){0};
    if (!*hardware->name || !stored_path(hardware, &path, &(Error){0}) ||
        access(path.text, F_OK) != 0)
        return false;
    return file_is_plain(path.text, NULL, error) && read_file(path.text, profile, error) &&
           (describes(profile, hardware) ||
            error_input(error, "the profile %.200s is of another GPU", path.text));
}

Profile profile_scaled(const Hardware *hardware) {
    Profile h100 = {0};
    open_named("h100", &h100, &(Error){0});
    return profile_scaled_from(&h100, hardware);
}

/* Every report asks, so the answer is kept for as long as the GPU and its stored file stay. */
static struct {
    pthread_mutex_t lock;
    Phrase question;
    Profile profile; /* the GPU's own, or else the H100's */
    Error passed_over;
} last = {.lock = PTHREAD_MUTEX_INITIALIZER};

static Phrase question_about(const Hardware *gpu) {
    Phrase path;
    struct stat file = {0};
    if (*gpu->name && stored_path(gpu, &path, &(Error){0}))
        stat(path.text, &file);
    return phrase_format("%s %d %ju %jd %jd.%ld", gpu->name, gpu->multiprocessors,
                         (uintmax_t)file.st_ino, (intmax_t)file.st_size,
                         (intmax_t)file.st_mtim.tv_sec, file.st_mtim.tv_nsec);
}

static void find_nearest(const Hardware *gpu, Profile *profile, Error *passed_over) {
    Error error;
    if (profile_stored(gpu, profile, &error))
        return;
    if (*error.message)
        *passed_over = error;
    for (const EmbeddedFile *file = embedded_files; *gpu->name && file->path; file++)
        if (strncmp(file->path, SHIPPED_FOLDER, strlen(SHIPPED_FOLDER)) == 0 &&
            profile_parse(file->text, profile, &error) && describes(profile, gpu))
            return;
    open_named("h100", profile, &error);
}

Profile profile_for(const Hardware *hardware) {
    Phrase question = question_about(hardware);
    pthread_mutex_lock(&last.lock);
    if (strcmp(question.text, last.question.text) != 0)
        find_nearest(hardware, &last.profile, &last.passed_over);
    last.question = question;
    Profile nearest = last.profile;
    pthread_mutex_unlock(&last.lock);
    return !*hardware->name || describes(&nearest, hardware)
               ? nearest
               : profile_scaled_from(&nearest, hardware);
}

bool profile_passed_over(Error *error) {
    pthread_mutex_lock(&last.lock);
    *error = last.passed_over;
    pthread_mutex_unlock(&last.lock);
    return *error->message != '\0';
}

static bool make_folders(Phrase path, Error *error) {
    for (char *slash = strchr(path.text + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(path.text, 0700) != 0 && errno != EEXIST)
            return error_work(error, "cannot make %s: %s", path.text, strerror(errno));
        *slash = '/';
    }
    return true;
}

/* It may be of a newer coalex, or from a day when the GPU was idle. */
static bool keep_previous(const char *path, Error *error) {
    char *text = file_is_plain(path, NULL, &(Error){0})
                     ? file_read_text(path, MAX_PROFILE_BYTES, &(Error){0})
                     : NULL;
    bool kept = !text || save_text(phrase_format("%s" PREVIOUS_ENDING, path).text, text, true,
                                   &(bool){false}, error);
    free(text);
    return kept;
}

bool profile_store(const Profile *profile, Phrase *path, Error *error) {
    char *text = profile_text(profile, error);
    bool stored = text && stored_path(&profile->hardware, path, error) &&
                  make_folders(*path, error) && keep_previous(path->text, error) &&
                  save_text(path->text, text, true, &(bool){false}, error);
    free(text);
    return stored;
}
