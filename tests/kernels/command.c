#include "command.h"

#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TAIL_BYTES = 900 };

static void add_word(Command *command, const char *word, size_t length) {
    if (command->count == MOST_COMMAND_WORDS ||
        !(command->words[command->count++] = strndup(word, length)))
        abort();
}

void command_add(Command *command, const char *word) {
    add_word(command, word, strlen(word));
}

void command_add_words(Command *command, const char *words) {
    for (; *(words += strspn(words, " ")); words += strcspn(words, " "))
        add_word(command, words, strcspn(words, " "));
}

bool command_start(Command *command) {
    if (!(command->log = tmpfile()))
        abort();
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, fileno(command->log), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, fileno(command->log), STDERR_FILENO);
    /* nvcc finds its parts from its first word, so that must be the path. */
    Phrase in_toolkit = phrase_format(TOOLKIT_BIN_DIR "/%s", command->words[0]);
    char *words[COUNT_OF(command->words)];
    memcpy(words, command->words, sizeof words);
    if (access(in_toolkit.text, X_OK) == 0)
        words[0] = in_toolkit.text;
    bool started = posix_spawnp(&command->child, words[0], &files, NULL, words, environ) == 0;
    posix_spawn_file_actions_destroy(&files);
    return started;
}

int command_wait(Command *command) {
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(command->child, &status, 0));
    off_t size = lseek(fileno(command->log), 0, SEEK_END);
    if (size < 0 || !(command->output = calloc((size_t)size + 1, 1)) ||
        pread(fileno(command->log), command->output, (size_t)size, 0) != size)
        abort();
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

const char *command_tail(const Command *command) {
    size_t length = strlen(command->output);
    return command->output + (length > TAIL_BYTES ? length - TAIL_BYTES : 0);
}

void command_free(Command *command) {
    for (int i = 0; i < command->count; i++)
        free(command->words[i]);
    if (command->log)
        fclose(command->log);
    free(command->output);
    *command = (Command){0};
}
