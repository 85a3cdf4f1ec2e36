/* Where profiles are found: built in, in a file, or stored by `coalex calibrate`. */
#include "coalex/profile.h"

#include "coalex/embedded.h"
#include "coalex/save.h"
#include "coalex/user_folder.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SHIPPED_FOLDER "profiles/"

enum { MAX_PROFILE_BYTES = 16 * 1024 };

static bool read_file(const char *path, Profile *profile, Error *error) {
    char text[MAX_PROFILE_BYTES + 1], shown[200];
    text_clean_line(shown, sizeof shown, path);
    FILE *file = fopen(path, "r");
    size_t length = file ? fread(text, 1, sizeof text, file) : 0;
    int failure = !file || ferror(file) ? errno : 0;
    if (file)
        fclose(file);
    if (failure)
        return error_input(error, "cannot read the profile %s: %s", shown, strerror(failure));
    if (length > MAX_PROFILE_BYTES)
        return error_input(error, "%s is too large to be a profile", shown);
    text[length] = '\0';
    Error cause = {0};
    return profile_parse(text, profile, &cause) ||
           error_input(error, "cannot use the profile %s: %s", shown, cause.message);
}

bool profile_open(const char *name, Profile *profile, Error *error) {
    const char *text = embedded_text(phrase_format(SHIPPED_FOLDER "%s.json", name).text);
    if (text)
        return profile_parse(text, profile, error);
    if (strpbrk(name, "./") || access(name, F_OK) == 0)
        return read_file(name, profile, error);
    char shown[41];
    text_clean_line(shown, sizeof shown, name);
    return error_input(error, "gpu cannot be '%s'; valid values are h100, h200 or a profile's file",
                       shown);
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
    return strlen(path->text) + 1 < sizeof path->text ||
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
    return read_file(path.text, profile, error) &&
           (describes(profile, hardware) ||
            error_input(error, "the profile %s is of another GPU; calibrate again", path.text));
}

Profile profile_scaled(const Hardware *hardware) {
    static const CostId of_dram[] = {COST_DRAM_READ,       COST_DRAM_WRITE,
                                     COST_DRAM_READ_LINE,  COST_DRAM_READ_CHUNK,
                                     COST_DRAM_WRITE_LINE, COST_DRAM_WRITE_CHUNK};
    Profile h100 = {0};
    profile_open("h100", &h100, &(Error){0});
    Profile profile = {.hardware = *hardware};
    memcpy(profile.costs, h100.costs, sizeof profile.costs);
    for (int i = 0; i < COUNT_OF(of_dram) && hardware->peak_gbps > 0; i++)
        profile.costs[of_dram[i]] *= h100.hardware.peak_gbps / hardware->peak_gbps;
    if (hardware->l2_bytes > 0)
        profile.costs[COST_L2_BYTES] *= (double)hardware->l2_bytes / (double)h100.hardware.l2_bytes;
    return profile;
}

Profile profile_for(const Hardware *hardware) {
    Profile profile = {0};
    Error error;
    if (*hardware->name ? profile_stored(hardware, &profile, &error)
                        : profile_open("h100", &profile, &error))
        return profile;
    for (const EmbeddedFile *file = embedded_files; file->path; file++)
        if (strncmp(file->path, SHIPPED_FOLDER, strlen(SHIPPED_FOLDER)) == 0 &&
            profile_parse(file->text, &profile, &error) && describes(&profile, hardware))
            return profile;
    return profile_scaled(hardware);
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

bool profile_store(const Profile *profile, Phrase *path, Error *error) {
    char *text = profile_text(profile, error);
    bool stored = text && stored_path(&profile->hardware, path, error) &&
                  make_folders(*path, error) &&
                  save_text(path->text, text, true, &(bool){false}, error);
    free(text);
    return stored;
}
