/* The simulator's descriptor cannot be watched, so a timer polls while requests are under way. */
#include "tcl/pending.h"

#include "tcl/interrupt.h"

typedef struct Call {
    struct Call *next;
    IbsBatch batch;
    Tcl_Obj *command;
    bool is_lone;
} Call;

typedef struct {
    Call *head, **tail;
} Calls;

struct IbsPending {
    Calls running, finished;
    Tcl_TimerToken timer;
};

static void append(Calls *calls, Call *call)
{
    call->next = NULL;
    *(calls->head ? calls->tail : &calls->head) = call;
    calls->tail = &call->next;
}

static Call *take(Calls *calls, Call **link)
{
    Call *call = *link;
    *link = call->next;
    if (!*link)
        calls->tail = link;
    return call;
}

static void free_call(Call *call)
{
    ibs_batch_free(&call->batch);
    Tcl_DecrRefCount(call->command);
    Tcl_Free((char *)call);
}

/* Reads run side by side, as far as the windows go. A write runs alone. */
static void advance(IbsPending *pending)
{
    for (Call **link = &pending->running.head; *link;) {
        IbsBatch *batch = &(*link)->batch;
        if (batch->writes && link != &pending->running.head)
            return;
        const IbsProgress progress = ibs_batch_poll(batch);
        if (progress == IBS_FINISHED)
            append(&pending->finished, take(&pending->running, link));
        else if (progress == IBS_HELD_UP || batch->writes)
            return;
        else
            link = &(*link)->next;
    }
}

static void deliver(Tcl_Interp *interp, Call *call)
{
    Tcl_Obj *outcomes = ibs_batch_outcomes(&call->batch);
    Tcl_Obj *argument = outcomes;
    Tcl_Obj *script = Tcl_DuplicateObj(call->command);
    if (call->is_lone)
        Tcl_ListObjIndex(NULL, outcomes, 0, &argument);
    ibs_append(script, argument);
    ibs_discard(outcomes);
    free_call(call);
    Tcl_InterpState saved = Tcl_SaveInterpState(interp, TCL_OK);
    const int status = Tcl_EvalObjEx(interp, script, TCL_EVAL_GLOBAL);
    if (status != TCL_OK && !Tcl_InterpDeleted(interp))
        Tcl_BackgroundException(interp, status);
    (void)Tcl_RestoreInterpState(interp, saved);
}

static void on_timer(ClientData self);

static void schedule(IbsSession *session, int delay_ms)
{
    IbsPending *pending = session->pending;
    if (!pending->timer && (pending->running.head || pending->finished.head))
        pending->timer = Tcl_CreateTimerHandler(delay_ms, on_timer, session);
}

/* A command may close the session, delete the interpreter, or enter the event loop again. */
static void on_timer(ClientData self)
{
    IbsSession *session = self;
    Tcl_Interp *interp = session->state->interp;
    Tcl_Preserve(interp);
    session->references++;
    session->pending->timer = NULL;
    ibs_interruptible_begin(session->state);
    advance(session->pending);
    schedule(session, session->pending->finished.head ? 0 : 1);
    while (session->pending && session->pending->finished.head && !Tcl_InterpDeleted(interp))
        deliver(interp, take(&session->pending->finished, &session->pending->finished.head));
    ibs_session_release(session);
    Tcl_Release(interp);
}

/* The simulator hangs a process that exits with MADs under way. */
static void on_exit_of_tcl(ClientData session)
{
    ibs_pending_drop(session);
}

void ibs_pending_add(IbsSession *session, const IbsBatch *batch, Tcl_Obj *command, bool is_lone)
{
    if (!session->pending) {
        session->pending = (IbsPending *)Tcl_Alloc(sizeof *session->pending);
        *session->pending = (IbsPending){0};
        Tcl_CreateThreadExitHandler(on_exit_of_tcl, session);
    }
    Call *call = (Call *)Tcl_Alloc(sizeof *call);
    *call = (Call){.batch = *batch, .command = command, .is_lone = is_lone};
    Tcl_IncrRefCount(command);
    append(&session->pending->running, call);
    schedule(session, 0);
}

void ibs_pending_make_way(IbsSession *session, const IbsBatch *batch)
{
    IbsPending *pending = session->pending;
    const Call *last = NULL;
    for (const Call *call = pending ? pending->running.head : NULL; call; call = call->next)
        last = batch->writes || call->batch.writes ? call : last;
    for (Call *call = NULL; call != last;) {
        call = take(&pending->running, &pending->running.head);
        ibs_batch_run(&call->batch);
        append(&pending->finished, call);
    }
}

void ibs_pending_drop(IbsSession *session)
{
    IbsPending *pending = session->pending;
    if (!pending)
        return;
    session->pending = NULL;
    Tcl_DeleteThreadExitHandler(on_exit_of_tcl, session);
    Tcl_DeleteTimerHandler(pending->timer);
    /* All at once, or ending one would make room for the next to be sent. */
    for (Call *call = pending->running.head; call; call = call->next)
        call->batch.job.is_abandoned = true;
    while (pending->running.head) {
        Call *call = take(&pending->running, &pending->running.head);
        if (call->batch.job.outstanding)
            ibs_engine_run(&call->batch.job, IBS_UNTIL_DONE);
        free_call(call);
    }
    while (pending->finished.head)
        free_call(take(&pending->finished, &pending->finished.head));
    Tcl_Free((char *)pending);
}
