#include "compiler_process.h"

#include "coalex/cuda/kernel_file.h"
#include "coalex/cuda/ptx.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/landlock.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define COMPILER_PROCESS_ARGUMENT "--compiler-process"

enum { CANCEL_MILLISECONDS = 10, INSTANCE_BYTES = 1024 };

/* Each of these two is followed by its texts. */
typedef struct {
    bool compiles, assembles;
    bool line_info, runtime, few_traits;
    int arch, entry;
    char instance[INSTANCE_BYTES];
    size_t length;
} Order;

typedef struct {
    bool compiled;
    Error error;
    size_t length, assembly_length; /* 0 where there is no such text */
} Answer;

/* Either may be NULL. */
typedef struct {
    char *compiler, *assembly;
} Texts;

static bool send_all(int socket, const void *bytes, size_t length) {
    for (size_t done = 0; done < length;) {
        ssize_t sent = TEMP_FAILURE_RETRY(
            send(socket, (const char *)bytes + done, length - done, MSG_NOSIGNAL));
        if (sent <= 0)
            return false;
        done += (size_t)sent;
    }
    return true;
}

static bool receive_all(int socket, void *bytes, size_t length) {
    for (size_t done = 0; done < length;) {
        ssize_t got = TEMP_FAILURE_RETRY(recv(socket, (char *)bytes + done, length - done, 0));
        if (got <= 0)
            return false;
        done += (size_t)got;
    }
    return true;
}

static char *receive_text(int socket, size_t length) {
    char *text = calloc(length + 1, 1);
    if (text && receive_all(socket, text, length))
        return text;
    free(text);
    return NULL;
}

/* On top of what is mapped already, which under a sanitizer is terabytes. */
static void limit_memory(void) {
    char pages[32] = "0";
    FILE *status = fopen("/proc/self/statm", "re");
    if (status) {
        if (!fgets(pages, sizeof pages, status))
            pages[0] = '\0';
        fclose(status);
    }
    rlim_t most = strtoul(pages, NULL, 10) * (rlim_t)getpagesize() + COMPILER_GIB * GIB;
    setrlimit(RLIMIT_AS, &(struct rlimit){most, most});
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
}

/* The source that comes here includes only the toolkit's headers, but a macro can steer what those
 * include in turn. So Linux is asked to hide every other file. */
static void confine_to_toolkit(void) {
    struct landlock_ruleset_attr handled = {.handled_access_fs = LANDLOCK_ACCESS_FS_READ_FILE};
    int rules = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
    HeaderFolders folders = nvrtc_header_folders();
    for (int i = 0; i < folders.count; i++) {
        struct landlock_path_beneath_attr headers = {
            .allowed_access = LANDLOCK_ACCESS_FS_READ_FILE,
            .parent_fd = open(folders.paths[i].text, O_PATH | O_CLOEXEC)};
        syscall(SYS_landlock_add_rule, rules, LANDLOCK_RULE_PATH_BENEATH, &headers, 0);
        close(headers.parent_fd);
    }
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    syscall(SYS_landlock_restrict_self, rules, 0);
    close(rules);
}

typedef struct {
    const Order *order;
    const char *text;
    Answer answer;
    Texts results;
} Task;

static void assemble(Task *task) {
    Error *error = &task->answer.error;
    PtxModule *module = ptx_parse(task->text, error);
    if (module)
        task->results.assembly = ptx_assemble(module, task->order->entry, task->order->arch, error);
    ptx_free(module);
}

static void compile(Task *task) {
    const Order *order = task->order;
    NvrtcSource source = {.text = task->text,
                          .instance = *order->instance ? order->instance : NULL,
                          .arch = order->arch,
                          .line_info = order->line_info,
                          .runtime = order->runtime,
                          .few_traits = order->few_traits};
    NvrtcCubin cubin = {0};
    char *ptx = task->results.compiler = nvrtc_compile_source(
        &source, &task->answer.compiled, order->assembles ? &cubin : NULL, &task->answer.error);
    PtxModule *module = ptx && cubin.image ? ptx_parse(ptx, &(Error){0}) : NULL;
    if (module)
        task->results.assembly = ptx_assembly_in(module, &cubin);
    ptx_free(module);
    free(cubin.image);
    free(cubin.log);
}

/* The process keeps to one thread, since the compilers then take no locks to allocate or read. */
static void work(Task *task, int driver_version) {
    static bool opened;
    if (!opened) {
        /* To predict for a GPU that is older than NVRTC's oldest, the PTX of that one will do. */
        opened = nvrtc_open(driver_version, task->order->arch, &task->answer.error) ||
                 nvrtc_open(driver_version, 0, &(Error){0});
        if (!opened)
            return;
        confine_to_toolkit();
    }
    if (task->order->compiles)
        compile(task);
    else
        assemble(task);
}

static void send_answer(Answer answer, Texts texts) {
    answer.length = texts.compiler ? strlen(texts.compiler) : 0;
    answer.assembly_length = texts.assembly ? strlen(texts.assembly) : 0;
    if (send_all(STDIN_FILENO, &answer, sizeof answer) &&
        send_all(STDIN_FILENO, texts.compiler, answer.length))
        send_all(STDIN_FILENO, texts.assembly, answer.assembly_length);
}

static void serve(int driver_version) {
    limit_memory();
    Order order;
    char *text = NULL;
    while (receive_all(STDIN_FILENO, &order, sizeof order) &&
           (text = receive_text(STDIN_FILENO, order.length))) {
        Task task = {.order = &order, .text = text};
        alarm(COMPILER_SECONDS);
        work(&task, driver_version);
        alarm(0);
        send_answer(task.answer, task.results);
        free(task.results.compiler);
        free(task.results.assembly);
        free(text);
    }
}

/* The child is this program again. It turns off before main, so that any program which links this
 * file can open kernels. */
__attribute__((constructor)) static void become_compiler(int argc, char **argv) {
    if (argc != 3 || strcmp(argv[1], COMPILER_PROCESS_ARGUMENT) != 0)
        return;
    serve((int)strtol(argv[2], NULL, 10));
    _exit(0);
}

static struct {
    pthread_mutex_t lock;
    pid_t id; /* 0 without a child */
    int socket;
    int nvrtc_major; /* that it was to open */
} child = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* The compilers allocate much and briefly, and page faults would take a tenth of their time. */
static char allocator_settings[] =
    "GLIBC_TUNABLES=glibc.malloc.hugetlb=1:glibc.malloc.arena_max=1:glibc.malloc.top_pad=0x800000:"
    "glibc.malloc.mmap_threshold=0x2000000:glibc.malloc.trim_threshold=0x4000000:"
    "glibc.malloc.tcache_count=1000";

/* The caller frees the list, but not its strings. */
static char **child_environment(void) {
    size_t count = 0;
    while (environ[count])
        count++;
    char **variables = (char **)calloc(count + 2, sizeof *variables);
    if (variables) {
        variables[0] = allocator_settings;
        memcpy((void *)(variables + 1), (void *)environ, count * sizeof *variables);
    }
    return variables;
}

static int spawn_child(int socket, int driver_version) {
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    sigset_t no_signals, alarm_signal;
    sigemptyset(&no_signals);
    sigemptyset(&alarm_signal);
    sigaddset(&alarm_signal, SIGALRM);
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, socket, STDIN_FILENO);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &no_signals);
    posix_spawnattr_setsigdefault(&attributes, &alarm_signal);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    Word version = word_format("%d", driver_version);
    char *arguments[] = {program_invocation_name, (char[]){COMPILER_PROCESS_ARGUMENT}, version.text,
                         NULL};
    char **variables = child_environment();
    int failure = variables ? posix_spawn(&child.id, "/proc/self/exe", &files, &attributes,
                                          arguments, variables)
                            : ENOMEM;
    free((void *)variables);
    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&attributes);
    return failure;
}

/* Returns its wait status. */
static int end_child(void) {
    int status = 0;
    close(child.socket);
    kill(child.id, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(child.id, &status, 0));
    child.id = 0;
    return status;
}

/* So that its time and memory count as this program's. */
__attribute__((destructor)) static void end_idle_child(void) {
    if (pthread_mutex_trylock(&child.lock) != 0)
        return;
    if (child.id)
        end_child();
    pthread_mutex_unlock(&child.lock);
}

static bool have_child(const CompileTarget *target, Error *error) {
    int nvrtc_major = nvrtc_newest_major(target->driver_version, target->arch);
    if (child.id) {
        bool has_died = poll(&(struct pollfd){child.socket, POLLIN, 0}, 1, 0) > 0;
        if (!has_died && child.nvrtc_major == nvrtc_major)
            return true;
        end_child();
    }
    int ends[2] = {NONE, NONE};
    int failure = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0
                      ? spawn_child(ends[1], target->driver_version)
                      : errno;
    close(ends[1]);
    child.socket = ends[0];
    child.nvrtc_major = nvrtc_major;
    if (failure == 0)
        return true;
    close(ends[0]);
    child.id = 0;
    return error_work(error, "cannot start the compiler's process: %s", strerror(failure));
}

static bool await_answer(const CompileTarget *target) {
    while (!atomic_load(target->cancelled))
        if (poll(&(struct pollfd){child.socket, POLLIN, 0}, 1, CANCEL_MILLISECONDS) > 0)
            return true;
    return false;
}

static void explain_end(int status, Error *error) {
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
        error_input(error, "the compiler took longer than the limit of %d s", COMPILER_SECONDS);
    else
        error_input(error, "the compiler crashed, or needed more than the limit of %d GiB",
                    COMPILER_GIB);
}

static bool receive_if_any(size_t length, char **text) {
    return length == 0 || (*text = receive_text(child.socket, length));
}

static Texts exchange(const CompileTarget *target, const Order *order, const char *text,
                      bool *compiled, Error *error) {
    Answer answer;
    Texts texts = {0};
    if (!send_all(child.socket, order, sizeof *order) ||
        !send_all(child.socket, text, order->length) || !await_answer(target) ||
        !receive_all(child.socket, &answer, sizeof answer) ||
        !receive_if_any(answer.length, &texts.compiler) ||
        !receive_if_any(answer.assembly_length, &texts.assembly)) {
        free(texts.compiler);
        explain_end(end_child(), error);
        return (Texts){0};
    }
    *compiled = answer.compiled;
    if (!texts.compiler && !texts.assembly)
        *error = answer.error;
    return texts;
}

static Texts ask(const CompileTarget *target, Order *order, const char *text, bool *compiled,
                 Error *error) {
    order->arch = target->arch;
    order->length = strlen(text);
    pthread_mutex_lock(&child.lock);
    Texts texts = {0};
    if (have_child(target, error))
        texts = exchange(target, order, text, compiled, error);
    pthread_mutex_unlock(&child.lock);
    return texts;
}

char *process_compile(const CompileTarget *target, NvrtcSource source, bool *compiled,
                      char **assembly, Error *error) {
    Order order = {.compiles = true,
                   .assembles = assembly != NULL,
                   .line_info = source.line_info,
                   .runtime = source.runtime,
                   .few_traits = source.few_traits};
    snprintf(order.instance, sizeof order.instance, "%s", source.instance ? source.instance : "");
    Texts texts = ask(target, &order, source.text, compiled, error);
    if (assembly)
        *assembly = texts.assembly;
    return texts.compiler;
}

char *process_assemble(const CompileTarget *target, const char *ptx, int entry, Error *error) {
    return ask(target, &(Order){.assembles = true, .entry = entry}, ptx, &(bool){false}, error)
        .assembly;
}
