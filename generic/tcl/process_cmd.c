/*
 *   process spawn ?OPTION VALUE ...? COMMAND   starts the list COMMAND, and returns its id
 *       -env DICT, -unset NAMES                changes to the environment that it inherits
 *       -cwd DIRECTORY
 *       -stdin, -stdout, -stderr CHANNEL
 *       -session BOOLEAN                       a session of its own, out of the terminal's reach
 *       -orphaned SIGNAL                       sent to it when this thread ends, even by SIGKILL
 *   process wait PID ?MILLISECONDS?            its status (128+N for signal N); "" if it still runs
 *   process kill ?-group? PID SIGNAL           whether there was such a process
 */
#include "tcl/process_cmd.h"

#include "mad/util.h"
#include "tcl/binding.h"
#include "tcl/signal_names.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { STREAMS = 3, STATUS_NOT_STARTED = 127, STATUS_SIGNALLED = 128 };
enum { US_PER_MS = 1000, POLL_NS = 500000 };
enum { OPT_STDIN, OPT_STDOUT, OPT_STDERR, OPT_CWD, OPT_ENV, OPT_ORPHANED, OPT_SESSION, OPT_UNSET };
enum { OPTIONS = OPT_UNSET + 1 };

/* All that the child needs, made ready before the fork, after which it must not allocate. */
typedef struct {
    char **argv;
    char **envp;
    char *cwd;
    int streams[STREAMS];
    int session;
    int orphaned;
    pid_t parent;
} IbsLaunch;

/* Sets the code IBSCOPE PROCESS ENOENT or the like. */
static int fail(Tcl_Interp *interp, const char *action, Tcl_Obj *subject, int error)
{
    Tcl_SetErrno(error);
    Tcl_SetErrorCode(interp, "IBSCOPE", "PROCESS", Tcl_ErrnoId(), (char *)NULL);
    Tcl_SetObjResult(interp, Tcl_ObjPrintf("cannot %s \"%s\": %s", action, Tcl_GetString(subject),
                                           Tcl_ErrnoMsg(error)));
    return TCL_ERROR;
}

static char *copy_string(const char *text)
{
    const size_t size = strlen(text) + 1;
    return memcpy(Tcl_Alloc((unsigned)size), text, size);
}

static char *native_string(Tcl_Obj *text)
{
    Tcl_DString native;
    char *copy = copy_string(Tcl_UtfToExternalDString(NULL, Tcl_GetString(text), -1, &native));
    Tcl_DStringFree(&native);
    return copy;
}

static char **new_vector(size_t count)
{
    const size_t size = (count + 1) * sizeof(char *);
    return (char **)memset(Tcl_Alloc((unsigned)size), 0, size);
}

static void free_vector(char **vector)
{
    if (!vector)
        return;
    for (char **entry = vector; *entry; entry++)
        Tcl_Free(*entry);
    Tcl_Free((char *)vector);
}

/* Whether NAME=VALUE has one of every step-th name. */
static bool is_named(const char *entry, Tcl_Obj *const names[], Tcl_Size count, Tcl_Size step)
{
    for (Tcl_Size i = 0; i < count; i += step) {
        const char *name = Tcl_GetString(names[i]);
        const size_t length = strlen(name);
        if (strncmp(entry, name, length) == 0 && entry[length] == '=')
            return true;
    }
    return false;
}

static char *new_variable(Tcl_Obj *name, Tcl_Obj *value)
{
    Tcl_Obj *text = Tcl_ObjPrintf("%s=%s", Tcl_GetString(name), Tcl_GetString(value));
    Tcl_IncrRefCount(text);
    char *entry = native_string(text);
    Tcl_DecrRefCount(text);
    return entry;
}

static int prepare_environment(Tcl_Interp *interp, Tcl_Obj *const options[], IbsLaunch *launch)
{
    Tcl_Size size = 0, set_count = 0, unset_count = 0;
    Tcl_Obj **set = NULL, **unset = NULL;
    Tcl_Obj *changes = options[OPT_ENV], *removals = options[OPT_UNSET];
    if (changes && (Tcl_DictObjSize(interp, changes, &size) != TCL_OK ||
                    Tcl_ListObjGetElements(interp, changes, &set_count, &set) != TCL_OK))
        return TCL_ERROR;
    if (removals && Tcl_ListObjGetElements(interp, removals, &unset_count, &unset) != TCL_OK)
        return TCL_ERROR;

    size_t inherited = 0;
    while (environ[inherited])
        inherited++;
    char **next = launch->envp = new_vector(inherited + (size_t)set_count);
    for (char **entry = environ; *entry; entry++) {
        if (!is_named(*entry, set, set_count, 2) && !is_named(*entry, unset, unset_count, 1))
            *next++ = copy_string(*entry);
    }
    for (Tcl_Size i = 0; i < set_count; i += 2)
        *next++ = new_variable(set[i], set[i + 1]);
    return TCL_OK;
}

static int prepare_arguments(Tcl_Interp *interp, Tcl_Obj *command, IbsLaunch *launch)
{
    Tcl_Size count = 0;
    Tcl_Obj **words = NULL;
    if (Tcl_ListObjGetElements(interp, command, &count, &words) != TCL_OK)
        return TCL_ERROR;
    if (count == 0)
        return fail(interp, "run", command, ENOENT);
    launch->argv = new_vector((size_t)count);
    for (Tcl_Size i = 0; i < count; i++)
        launch->argv[i] = native_string(words[i]);
    return TCL_OK;
}

static int prepare_streams(Tcl_Interp *interp, Tcl_Obj *const options[], IbsLaunch *launch)
{
    for (int stream = 0; stream < STREAMS; stream++) {
        launch->streams[stream] = -1;
        if (!options[stream])
            continue;
        Tcl_Channel channel = Tcl_GetChannel(interp, Tcl_GetString(options[stream]), NULL);
        if (!channel)
            return TCL_ERROR;
        const int direction = stream == OPT_STDIN ? TCL_READABLE : TCL_WRITABLE;
        void *handle = NULL;
        if (Tcl_GetChannelHandle(channel, direction, &handle) != TCL_OK)
            return fail(interp, "redirect to", options[stream], EBADF);
        if (direction == TCL_WRITABLE)
            Tcl_Flush(channel);
        launch->streams[stream] = (int)(intptr_t)handle;
    }
    return TCL_OK;
}

static int prepare(Tcl_Interp *interp, Tcl_Obj *const options[], Tcl_Obj *command,
                   IbsLaunch *launch)
{
    if (options[OPT_SESSION] &&
        Tcl_GetBooleanFromObj(interp, options[OPT_SESSION], &launch->session) != TCL_OK)
        return TCL_ERROR;
    if (options[OPT_ORPHANED] &&
        ibs_signal_from_obj(interp, options[OPT_ORPHANED], &launch->orphaned) != TCL_OK)
        return TCL_ERROR;
    if (options[OPT_CWD]) {
        launch->cwd = native_string(options[OPT_CWD]);
        if (access(launch->cwd, X_OK) < 0)
            return fail(interp, "enter", options[OPT_CWD], errno);
    }
    if (prepare_streams(interp, options, launch) != TCL_OK ||
        prepare_arguments(interp, command, launch) != TCL_OK)
        return TCL_ERROR;
    return prepare_environment(interp, options, launch);
}

/* Our handlers must not run in the child, and Tcl's disregard of SIGPIPE must not pass to it. */
static void reset_signals(void)
{
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) == 0 &&
            (action.sa_handler != SIG_IGN || number == SIGPIPE))
            (void)signal(number, SIG_DFL);
    }
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

/* Goes through copies, since one stream's source may be another's target. */
static bool redirect(const int streams[STREAMS])
{
    int copies[STREAMS];
    for (int i = 0; i < STREAMS; i++)
        copies[i] = streams[i] < 0 ? -1 : fcntl(streams[i], F_DUPFD_CLOEXEC, STREAMS);
    for (int i = 0; i < STREAMS; i++) {
        if (streams[i] >= 0 && (copies[i] < 0 || dup2(copies[i], i) < 0))
            return false;
    }
    return true;
}

/* Runs in the child, and returns only on failure, with errno set. */
static void become(const IbsLaunch *launch)
{
    if (launch->orphaned && (prctl(PR_SET_PDEATHSIG, (unsigned long)launch->orphaned) < 0 ||
                             getppid() != launch->parent))
        return;
    if ((launch->session && setsid() < 0) || (launch->cwd && chdir(launch->cwd) < 0) ||
        !redirect(launch->streams))
        return;
    reset_signals();
    environ = launch->envp; /* so that the search uses the child's PATH */
    execvp(launch->argv[0], launch->argv);
}

static pid_t fork_child(const IbsLaunch *launch, int report)
{
    sigset_t all, original;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &original);
    const pid_t pid = fork();
    if (pid == 0) {
        become(launch);
        const int error = errno;
        const ssize_t written = write(report, &error, sizeof error);
        (void)written;
        _exit(STATUS_NOT_STARTED);
    }
    pthread_sigmask(SIG_SETMASK, &original, NULL);
    return pid;
}

static pid_t reap(pid_t pid, int *status, int flags)
{
    pid_t result = 0;
    do
        result = waitpid(pid, status, flags);
    while (result < 0 && errno == EINTR);
    return result;
}

/* Returns 0, or the errno that kept the program from starting. A good exec closes the pipe. */
static int start(const IbsLaunch *launch, pid_t *pid)
{
    int report[2];
    if (pipe2(report, O_CLOEXEC) < 0)
        return errno;
    *pid = fork_child(launch, report[1]);
    int error = *pid < 0 ? errno : 0;
    close(report[1]);
    while (read(report[0], &error, sizeof error) < 0 && errno == EINTR)
        continue;
    close(report[0]);
    if (error && *pid > 0)
        reap(*pid, NULL, 0);
    return error;
}

static int launch_command(Tcl_Interp *interp, const IbsLaunch *launch, Tcl_Obj *command)
{
    pid_t pid = 0;
    const int error = start(launch, &pid);
    if (error) {
        Tcl_Obj *program = command;
        Tcl_ListObjIndex(NULL, command, 0, &program);
        return fail(interp, "run", program, error);
    }
    Tcl_SetObjResult(interp, Tcl_NewWideIntObj(pid));
    return TCL_OK;
}

static int spawn_cmd(Tcl_Interp *interp, int objc, Tcl_Obj *const objv[])
{
    static const char *const names[] = {"-stdin",    "-stdout",  "-stderr", "-cwd", "-env",
                                        "-orphaned", "-session", "-unset",  NULL};
    if (objc % 2 == 0) {
        Tcl_WrongNumArgs(interp, 2, objv, "?option value ...? command");
        return TCL_ERROR;
    }
    Tcl_Obj *options[OPTIONS] = {NULL};
    for (int i = 2; i < objc - 1; i += 2) {
        int index = 0;
        if (Tcl_GetIndexFromObj(interp, objv[i], names, "option", 0, &index) != TCL_OK)
            return TCL_ERROR;
        options[index] = objv[i + 1];
    }
    IbsLaunch launch = {.parent = getpid()};
    int code = prepare(interp, options, objv[objc - 1], &launch);
    if (code == TCL_OK)
        code = launch_command(interp, &launch, objv[objc - 1]);
    free_vector(launch.argv);
    free_vector(launch.envp);
    if (launch.cwd)
        Tcl_Free(launch.cwd);
    return code;
}

/* To the kernel, 0 and negative ids mean many processes; so does 1 as a group. */
static int pid_from_obj(Tcl_Interp *interp, Tcl_Obj *text, pid_t *pid)
{
    Tcl_WideInt value = 0;
    if (Tcl_GetWideIntFromObj(NULL, text, &value) != TCL_OK || value <= 1 || value > INT32_MAX)
        return fail(interp, "use the process id", text, EINVAL);
    *pid = (pid_t)value;
    return TCL_OK;
}

static pid_t reap_within(pid_t pid, int *status, int limit_ms)
{
    const int64_t deadline = ibs_now_us() + (int64_t)limit_ms * US_PER_MS;
    const struct timespec pause = {.tv_nsec = POLL_NS};
    pid_t result = 0;
    while ((result = reap(pid, status, WNOHANG)) == 0 && ibs_now_us() < deadline)
        nanosleep(&pause, NULL);
    return result;
}

static int wait_cmd(Tcl_Interp *interp, int objc, Tcl_Obj *const objv[])
{
    if (objc != 3 && objc != 4) {
        Tcl_WrongNumArgs(interp, 2, objv, "pid ?milliseconds?");
        return TCL_ERROR;
    }
    pid_t pid = 0;
    int limit_ms = 0, status = 0;
    if (pid_from_obj(interp, objv[2], &pid) != TCL_OK ||
        (objc == 4 && Tcl_GetIntFromObj(interp, objv[3], &limit_ms) != TCL_OK))
        return TCL_ERROR;
    const pid_t ended = objc == 4 ? reap_within(pid, &status, limit_ms) : reap(pid, &status, 0);
    if (ended < 0)
        return fail(interp, "wait for process", objv[2], errno);
    if (ended > 0) {
        const int code =
            WIFSIGNALED(status) ? STATUS_SIGNALLED + WTERMSIG(status) : WEXITSTATUS(status);
        Tcl_SetObjResult(interp, Tcl_NewWideIntObj(code));
    }
    return TCL_OK;
}

static int kill_cmd(Tcl_Interp *interp, int objc, Tcl_Obj *const objv[])
{
    const bool group = objc == 5 && strcmp(Tcl_GetString(objv[2]), "-group") == 0;
    if (objc != 4 && !group) {
        Tcl_WrongNumArgs(interp, 2, objv, "?-group? pid signal");
        return TCL_ERROR;
    }
    pid_t pid = 0;
    int number = 0;
    if (pid_from_obj(interp, objv[objc - 2], &pid) != TCL_OK ||
        ibs_signal_from_obj(interp, objv[objc - 1], &number) != TCL_OK)
        return TCL_ERROR;
    const bool sent = kill(group ? -pid : pid, number) == 0;
    if (!sent && errno != ESRCH)
        return fail(interp, "signal process", objv[objc - 2], errno);
    Tcl_SetObjResult(interp, Tcl_NewBooleanObj(sent));
    return TCL_OK;
}

static int process_cmd(void *data, Tcl_Interp *interp, int objc, Tcl_Obj *const objv[])
{
    (void)data;
    static const IbsSubcommand subcommands[] = {
        {"kill", kill_cmd}, {"spawn", spawn_cmd}, {"wait", wait_cmd}, {NULL, NULL}};
    return ibs_run_subcommand(subcommands, interp, objc, objv);
}

int ibs_process_init(Tcl_Interp *interp)
{
    Tcl_CreateObjCommand(interp, "::ibscope::process", process_cmd, NULL, NULL);
    return TCL_OK;
}
