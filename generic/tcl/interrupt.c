/* A signal handler may take no lock, so it only wakes a thread, which cancels the script. */
#include "tcl/interrupt.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>

#include "mad/util.h"

/* Requests fail for this long, so that a script that catches the first error still ends. */
enum { LINGER_US = 200000 };

/* The signal belongs to the process, and so to one interpreter at most. */
static struct {
    _Atomic(IbsState *) owner;
    atomic_bool is_ending;
    sem_t raised;
    pthread_t thread;
    struct sigaction original;
} watch; /* NOLINT(cppcoreguidelines-avoid-non-const-global-variables) */

static void handle_signal(int number)
{
    (void)number;
    const int saved = errno;
    sem_post(&watch.raised);
    errno = saved;
}

static void *cancel_scripts(void *owner)
{
    IbsState *state = owner;
    while (sem_wait(&watch.raised) == 0 && !watch.is_ending) {
        /* At the prompt it would hit the next command. */
        if (!Tcl_InterpActive(state->interp))
            continue;
        Tcl_CancelEval(state->interp, NULL, NULL, 0);
        state->interrupt.raised_us = ibs_now_us();
    }
    return NULL;
}

static void stop_watching(ClientData state)
{
    if (watch.owner != state)
        return;
    Tcl_DeleteThreadExitHandler(stop_watching, state);
    sigaction(SIGINT, &watch.original, NULL);
    watch.is_ending = true;
    sem_post(&watch.raised);
    pthread_join(watch.thread, NULL);
    sem_destroy(&watch.raised);
    watch.owner = NULL;
}

static bool start_thread(IbsState *state)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const bool is_running = pthread_create(&watch.thread, NULL, cancel_scripts, state) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return is_running;
}

/* Whoever already handles or ignores the signal keeps it. */
static void start_watching(IbsState *state)
{
    IbsState *nobody = NULL;
    struct sigaction action;
    if (sigaction(SIGINT, NULL, &action) != 0 || action.sa_handler != SIG_DFL ||
        !atomic_compare_exchange_strong(&watch.owner, &nobody, state))
        return;
    watch.is_ending = false;
    if (sem_init(&watch.raised, 0, 0) != 0 || !start_thread(state)) {
        watch.owner = NULL;
        return;
    }
    action = (struct sigaction){.sa_handler = handle_signal, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, &watch.original);
    Tcl_CreateThreadExitHandler(stop_watching, state);
}

static int interruptible_command(ClientData state, Tcl_Interp *interp, int objc,
                                 Tcl_Obj *const objv[])
{
    (void)objc, (void)objv;
    start_watching(state);
    Tcl_SetObjResult(interp, Tcl_NewBooleanObj(watch.owner == state));
    return TCL_OK;
}

void ibs_interrupt_init(IbsState *state)
{
    int is_interactive = 0;
    Tcl_Obj *flag = Tcl_GetVar2Ex(state->interp, "tcl_interactive", NULL, TCL_GLOBAL_ONLY);
    Tcl_CreateObjCommand(state->interp, "::ibscope::Interruptible", interruptible_command, state,
                         stop_watching);
    if (flag && Tcl_GetBooleanFromObj(NULL, flag, &is_interactive) == TCL_OK && is_interactive)
        start_watching(state);
}

void ibs_interruptible_begin(IbsState *state)
{
    state->interrupt.has_cut = false;
    state->interrupt.since_us = state->interrupt.raised_us ? ibs_now_us() - LINGER_US : 0;
}

bool ibs_interruptible_end(IbsState *state)
{
    if (!state->interrupt.has_cut)
        return false;
    /* Left pending, Tcl's own cancellation would strike the first `finally` clause. */
    (void)Tcl_AsyncInvoke(state->interp, TCL_OK);
    (void)Tcl_Canceled(state->interp, 0);
    return true;
}
