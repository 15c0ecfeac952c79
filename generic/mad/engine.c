#include "mad/engine.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "mad/map.h"
#include "mad/trace_mads.h"
#include "mad/util.h"

enum {
    WIRE_SLOTS = 256, /* overdue requests included; the simulator deadlocks above about 300 */
    MAX_STAGED = 2048,
    LOOKAHEAD = 2,
    MAX_REDIRECTS = 3,
    MIN_BUSY_RETRIES = 5,
    BUSY_PAUSE_US = 4000,
    OVERDUE_ROUND_TRIPS = 20,
    MIN_OVERDUE_US = 20000,
    DEADLINE_GRACE_US = 20000, /* lets the kernel's own verdict arrive first */
    LONGEST_WAIT_MS = 50,
    ANSWERS_PER_WIDENING = 64,
    SETTLING_US = 1000, /* beyond two round trips, for what is on its way to clear VL15 */
    PATIENT_ATTEMPTS = 3,
    BRIEF_SHARE = 10,
    FIRST_VENDOR_ATTRIBUTE = 0xff00,
};

/* VL15 has no flow control, so an SMA can be overrun by very few packets. */
static const uint32_t per_node_windows[IBS_SERVICE_COUNT] = {4, 32, IBS_MAX_WINDOW};

typedef struct Flight Flight;

typedef struct {
    Flight *head, *tail;
    size_t length;
} Queue;

/* One agent, as far as its address tells. */
typedef struct {
    uint32_t admitted; /* requests that hold one of its places */
    Queue waiting;
    int64_t last_answer_us;
    uint64_t silent_for_job;
    bool has_just_lost;
} Peer;

struct Flight {
    Flight *next;
    IbsJob *job;
    Peer *peer;
    IbsRequest request;
    IbsEnvelope envelope;
    uint32_t transaction;
    uint32_t losses, busy_replies, redirects;
    bool in_window, overdue;
    int64_t first_sent_us, sent_us, timeout_us;
    int64_t resume_us; /* nonzero while it pauses after a busy reply */
};

typedef struct {
    Queue ready;
    uint32_t in_window;
    uint32_t narrowing; /* places given up after losses */
    uint32_t answers;   /* since the narrowing last changed */
    int64_t round_trip_us, last_sent_us;
    const Flight *alone; /* the last one sent, if it is to have the lane to itself */
} Lane;

struct IbsEngine {
    IbsTransport *transport;
    IbsTracer *tracer;
    IbsLocalPort port;
    Lane lanes[IBS_SERVICE_COUNT];
    IbsMap peers;
    Flight *wire[WIRE_SLOTS]; /* indexed by the low bits of the transaction id */
    uint32_t on_wire, last_transaction;
    Queue spare;
    size_t staged;
    uint64_t last_serial, finished;
    int64_t next_review_us;
    int broken;      /* the errno that ended the port's life */
    bool has_strays; /* replies may yet come to requests that were given up */
};

static void push(Queue *queue, Flight *flight)
{
    flight->next = NULL;
    *(queue->head ? &queue->tail->next : &queue->head) = flight;
    queue->tail = flight;
    queue->length++;
}

static Flight *pop(Queue *queue)
{
    Flight *flight = queue->head;
    if (flight) {
        queue->head = flight->next;
        queue->length--;
    }
    return flight;
}

static Lane *lane_of(IbsEngine *engine, const Flight *flight)
{
    return &engine->lanes[flight->request.attribute->service];
}

static uint32_t window_of(const Lane *lane, const Flight *flight)
{
    const uint32_t window = flight->job->client->windows[flight->request.attribute->service];
    return window > lane->narrowing ? window - lane->narrowing : 1;
}

static int64_t overdue_after_us(const Lane *lane)
{
    return IBS_MAX(lane->round_trip_us * OVERDUE_ROUND_TRIPS, MIN_OVERDUE_US);
}

/* Many retries are for a lossy link, across which an answer comes soon or never. So that they do
 * not multiply the wait for a silent agent, only the first few and the last wait in full. */
static uint32_t timeout_ms_for(const Lane *lane, const Flight *flight)
{
    const IbsClient *client = flight->job->client;
    if (flight->losses < PATIENT_ATTEMPTS || flight->losses == client->retries ||
        flight->request.method != IBS_GET)
        return client->timeout_ms;
    const int64_t brief = IBS_MAX(overdue_after_us(lane) / 1000, client->timeout_ms / BRIEF_SHARE);
    return (uint32_t)IBS_MIN(brief, client->timeout_ms);
}

/* Our own load may have cost an SMP one attempt, and must not cost it or its agent the next. */
static bool goes_alone(const Flight *flight)
{
    return (flight->losses || flight->peer->has_just_lost) &&
           flight->request.attribute->service == IBS_SMP;
}

static uint64_t peer_key(const IbsRequest *request)
{
    /* Spread the start over the whole word: an exit port could cancel a small one. */
    uint64_t key = ((uint64_t)request->target.lid << 8 | (request->attribute->service + 1U)) *
                   UINT64_C(0x9e3779b97f4a7c15);
    for (uint8_t hop = 0; hop < request->target.hops; hop++)
        key = (key ^ request->target.exits[hop]) * UINT64_C(0x100000001b3);
    return key;
}

/* The errno with which a job's requests fail without being sent, or 0. */
static int obstacle(const IbsJob *job)
{
    IbsInterrupt *interrupt = job->client->interrupt;
    if (interrupt && interrupt->raised_us > interrupt->since_us) {
        interrupt->has_cut = true;
        return EINTR;
    }
    return job->is_abandoned ? ECANCELED : job->client->engine->broken;
}

/* ---- The life of a request: staged, admitted by its peer, on the wire, finished. ---- */

static void admit(IbsEngine *engine, Flight *flight)
{
    flight->peer->admitted++;
    push(&lane_of(engine, flight)->ready, flight);
}

static void finish(IbsEngine *engine, Flight *flight, const IbsReply *reply)
{
    IbsJob *job = flight->job;
    Flight *successor = pop(&flight->peer->waiting);
    flight->peer->admitted--;
    if (successor)
        admit(engine, successor);
    job->outstanding--;
    job->overdue -= flight->overdue;
    engine->staged--;
    engine->finished++;
    if (reply->outcome != IBS_ANSWERED && ibs_tracing_requests(engine->tracer, &flight->request))
        ibs_trace_failure(engine->tracer, &flight->request, reply);
    job->done(job, &flight->request, reply);
    push(&engine->spare, flight);
}

static void leave_window(IbsEngine *engine, Flight *flight)
{
    Lane *lane = lane_of(engine, flight);
    lane->in_window -= flight->in_window;
    lane->alone = lane->alone == flight ? NULL : lane->alone;
    flight->in_window = false;
}

static void leave_wire(IbsEngine *engine, Flight *flight)
{
    leave_window(engine, flight);
    engine->wire[flight->transaction % WIRE_SLOTS] = NULL;
    engine->on_wire--;
}

static void trace_mad(const IbsEngine *engine, const Flight *flight, const uint8_t *mad,
                      size_t length, bool is_sent)
{
    if (ibs_tracing_mads(engine->tracer))
        ibs_trace_mad(engine->tracer, &(IbsCrossing){mad, length, flight ? &flight->envelope : NULL,
                                                     engine->port.lid, is_sent});
}

static void trace_attempt(const IbsEngine *engine, const Flight *flight, const IbsReply *reply)
{
    if (ibs_tracing_requests(engine->tracer, &flight->request))
        ibs_trace_attempt(engine->tracer, &flight->request, flight->transaction, reply);
}

static void observe(const Flight *flight, const IbsReply *reply)
{
    const IbsClient *client = flight->job->client;
    trace_attempt(client->engine, flight, reply);
    if (client->observer)
        client->observer(client->observer_context, &flight->request, reply);
}

static void transmit(IbsEngine *engine, Flight *flight)
{
    IbsClient *client = flight->job->client;
    if (flight->peer->silent_for_job == flight->job->serial && !flight->request.is_probe) {
        finish(engine, flight, &(IbsReply){.outcome = IBS_TIMED_OUT});
        return;
    }
    /* Each attempt has a new id: the kernel refuses one that it still waits for. */
    do
        flight->transaction = ++engine->last_transaction;
    while (engine->wire[flight->transaction % WIRE_SLOTS] || flight->transaction == 0);
    Lane *lane = lane_of(engine, flight);
    const uint32_t timeout_ms = timeout_ms_for(lane, flight);
    uint8_t mad[IB_MAD_SIZE];
    ibs_request_encode(&flight->request, &client->keys, flight->transaction, mad);
    int cause = obstacle(flight->job);
    if (!cause)
        cause = ibs_transport_send(engine->transport, mad, &flight->envelope, timeout_ms);
    if (cause) {
        finish(engine, flight, &(IbsReply){.outcome = IBS_NOT_SENT, .status = (uint16_t)cause});
        return;
    }
    trace_attempt(engine, flight, NULL);
    trace_mad(engine, flight, mad, sizeof mad, true);
    client->traffic.sent[flight->request.attribute->service]++;
    client->traffic.sets += flight->request.method == IBS_SET;
    flight->sent_us = ibs_now_us();
    flight->first_sent_us = flight->first_sent_us ? flight->first_sent_us : flight->sent_us;
    flight->in_window = true;
    flight->timeout_us = (int64_t)timeout_ms * 1000;
    lane->in_window++;
    lane->last_sent_us = flight->sent_us;
    lane->alone = goes_alone(flight) ? flight : NULL;
    engine->wire[flight->transaction % WIRE_SLOTS] = flight;
    engine->on_wire++;
}

/* Takes one request from the job. False if it has none. */
static bool stage(IbsEngine *engine, IbsJob *job)
{
    Flight fresh = {.job = job};
    if (!job->next(job, &fresh.request))
        return false;
    fresh.envelope = ibs_request_envelope(&fresh.request);
    fresh.peer = ibs_map_obtain(&engine->peers, peer_key(&fresh.request), sizeof(Peer));
    Flight *flight = NULL;
    if (fresh.peer)
        flight = engine->spare.head ? pop(&engine->spare) : malloc(sizeof *flight);
    if (!flight) {
        job->done(job, &fresh.request, &(IbsReply){.outcome = IBS_NOT_SENT, .status = ENOMEM});
        return true;
    }
    *flight = fresh;
    job->outstanding++;
    engine->staged++;
    if (flight->peer->admitted < per_node_windows[flight->request.attribute->service])
        admit(engine, flight);
    else
        push(&flight->peer->waiting, flight);
    return true;
}

/* Whether the lane's next request may go. If only time stands in its way, sets a timer. */
static bool has_room(IbsEngine *engine, const Lane *lane)
{
    const Flight *next = lane->ready.head;
    if (engine->on_wire == WIRE_SLOTS || lane->in_window >= window_of(lane, next))
        return false;
    if (lane->in_window == 0 || !(lane->alone || goes_alone(next)))
        return true;
    const int64_t clear_us = lane->last_sent_us + 2 * lane->round_trip_us + SETTLING_US;
    if (ibs_now_us() >= clear_us)
        return true;
    engine->next_review_us = IBS_MIN(engine->next_review_us, clear_us);
    return false;
}

/* Sends what the windows allow, and returns how many requests still wait for them. */
static size_t send_ready(IbsEngine *engine)
{
    size_t waiting = 0;
    for (Lane *lane = engine->lanes; lane < engine->lanes + IBS_SERVICE_COUNT; lane++) {
        while (lane->ready.head && has_room(engine, lane))
            transmit(engine, pop(&lane->ready));
        waiting += lane->ready.length;
    }
    return waiting;
}

/* Returns true if the job has nothing more to give and nothing waits for a window. */
static bool fill_windows(IbsEngine *engine, IbsJob *job)
{
    for (;;) {
        const size_t waiting = send_ready(engine);
        if (waiting >= LOOKAHEAD || engine->staged >= MAX_STAGED)
            return false;
        if (!stage(engine, job))
            return waiting == 0;
    }
}

/* ---- What can happen on the wire. ---- */

/* True silence takes a full timeout each time. The job's other requests to that agent would each
 * wait as long, so they fail at once. An agent may ignore a vendor's attribute and be well. */
static void note_silence(const Flight *flight, int64_t now)
{
    if (now - flight->sent_us >= flight->timeout_us / 2 && !flight->request.is_probe &&
        flight->peer->last_answer_us < flight->first_sent_us && flight->losses > 1 &&
        flight->request.attribute->id < FIRST_VENDOR_ATTRIBUTE)
        flight->peer->silent_for_job = flight->job->serial;
}

/* An agent that answers some and drops others may be overrun by us. */
static void narrow(Lane *lane, const Flight *flight)
{
    lane->narrowing += window_of(lane, flight) / 2;
    lane->answers = 0;
    IBS_TRACE(flight->job->client->engine->tracer, IBS_TRACE_TRANSPORT, IBS_LEVEL_WARNING,
              IBS_FLAG_STEP, "a loss narrows the window to %u", window_of(lane, flight));
}

static void on_loss(IbsEngine *engine, Flight *flight, int64_t now)
{
    const IbsReply reply = {.outcome = IBS_TIMED_OUT};
    IbsClient *client = flight->job->client;
    Lane *lane = lane_of(engine, flight);
    leave_wire(engine, flight);
    observe(flight, &reply);
    client->traffic.lost++;
    flight->peer->has_just_lost = true;
    if (flight->peer->last_answer_us && flight->losses == 0)
        narrow(lane, flight);
    if (flight->losses++ < client->retries && !flight->request.is_probe) {
        push(&lane->ready, flight);
        return;
    }
    note_silence(flight, now);
    finish(engine, flight, &reply);
}

static void note_answer(Lane *lane, Flight *flight, int64_t now)
{
    const int64_t round_trip_us = now - flight->sent_us;
    if (flight->losses && !flight->peer->last_answer_us)
        narrow(lane, flight);
    flight->peer->last_answer_us = now;
    flight->peer->silent_for_job = 0;
    flight->peer->has_just_lost = false;
    lane->round_trip_us += (round_trip_us - lane->round_trip_us) / (lane->round_trip_us ? 8 : 1);
    if (lane->narrowing && ++lane->answers >= ANSWERS_PER_WIDENING) {
        lane->narrowing--;
        lane->answers = 0;
    }
}

static void on_reply(IbsEngine *engine, Flight *flight, const IbsIncoming *incoming, int64_t now)
{
    IbsReply reply;
    if (!ibs_request_decode(&flight->request, incoming, &reply))
        return;
    note_answer(lane_of(engine, flight), flight, now);
    observe(flight, &reply);
    const uint32_t busy_retries = IBS_MAX(flight->job->client->retries, MIN_BUSY_RETRIES);
    if (reply.status & IBS_STATUS_BUSY && flight->busy_replies < busy_retries) {
        /* It keeps its slot on the wire, where the timers are. */
        leave_window(engine, flight);
        flight->resume_us = now + ((int64_t)BUSY_PAUSE_US << IBS_MIN(flight->busy_replies, 6U));
        flight->busy_replies++;
        engine->next_review_us = IBS_MIN(engine->next_review_us, flight->resume_us);
        return;
    }
    leave_wire(engine, flight);
    if (reply.status & IBS_STATUS_REDIRECT && flight->redirects++ < MAX_REDIRECTS &&
        ibs_envelope_redirect(&flight->envelope, &flight->request, incoming->mad))
        push(&lane_of(engine, flight)->ready, flight);
    else
        finish(engine, flight, &reply);
}

static void on_incoming(IbsEngine *engine, const IbsIncoming *incoming, int64_t now)
{
    const uint32_t transaction = ibs_mad_transaction(incoming->mad);
    Flight *flight = engine->wire[transaction % WIRE_SLOTS];
    if (flight && (flight->transaction != transaction || flight->resume_us))
        flight = NULL;
    if (!incoming->timed_out)
        trace_mad(engine, flight, incoming->mad, incoming->length, false);
    if (!flight)
        IBS_TRACE(engine->tracer, IBS_TRACE_TRANSPORT, IBS_LEVEL_WARNING, IBS_FLAG_RECEIVE,
                  "#%u is late, or a duplicate", transaction);
    else if (incoming->timed_out)
        on_loss(engine, flight, now);
    else
        on_reply(engine, flight, incoming, now);
}

/* Acts on one request's timers, and returns when they are next due. Deadlines fall only when
 * nothing is left to read: after a pause of this process, the replies are all waiting. */
static int64_t review(IbsEngine *engine, Flight *flight, int64_t now, bool is_idle)
{
    Lane *lane = lane_of(engine, flight);
    const int64_t deadline = flight->sent_us + flight->timeout_us + DEADLINE_GRACE_US;
    const int64_t overdue_at = flight->sent_us + overdue_after_us(lane);
    const bool is_given_up = obstacle(flight->job);
    if (flight->resume_us > now && !is_given_up)
        return flight->resume_us;
    if (flight->resume_us || is_given_up) {
        engine->has_strays |= is_given_up;
        flight->resume_us = 0;
        leave_wire(engine, flight);
        push(&lane->ready, flight);
        return INT64_MAX;
    }
    if (now >= deadline && is_idle) {
        on_loss(engine, flight, now);
        return INT64_MAX;
    }
    if (now < overdue_at)
        return IBS_MIN(overdue_at, deadline);
    leave_window(engine, flight);
    flight->job->overdue += !flight->overdue;
    flight->overdue = true;
    return deadline;
}

static void review_all(IbsEngine *engine, int64_t now, bool is_idle)
{
    int64_t due = now + MIN_OVERDUE_US;
    for (size_t slot = 0; slot < WIRE_SLOTS; slot++) {
        if (engine->wire[slot]) {
            const int64_t next = review(engine, engine->wire[slot], now, is_idle);
            due = IBS_MIN(due, next);
        }
    }
    engine->next_review_us = due;
}

/* Returns whether anything came. */
static bool receive_once(IbsEngine *engine, int32_t wait_ms)
{
    IbsIncoming incoming;
    const IbsReceipt receipt = ibs_transport_receive(engine->transport, wait_ms, &incoming);
    if (receipt == IBS_BROKEN) {
        engine->broken = errno;
        IBS_TRACE(engine->tracer, IBS_TRACE_TRANSPORT, IBS_LEVEL_CRITICAL, IBS_FLAG_FAILURE,
                  "the port has failed: %s", strerror(engine->broken));
    }
    const int64_t now = ibs_now_us();
    if (receipt == IBS_RECEIVED)
        on_incoming(engine, &incoming, now);
    if (now >= engine->next_review_us || engine->broken)
        review_all(engine, now, receipt != IBS_RECEIVED);
    return receipt == IBS_RECEIVED;
}

static void wait_once(IbsEngine *engine)
{
    const int64_t wait_ms = (engine->next_review_us - ibs_now_us()) / 1000 + 1;
    receive_once(engine, (int32_t)IBS_MIN(IBS_MAX(wait_ms, 1), LONGEST_WAIT_MS));
}

/* Under the simulator, a reply that finds the port closed kills the process. */
static void await_strays(IbsEngine *engine)
{
    for (size_t i = 0; engine->has_strays && i < WIRE_SLOTS; i++)
        engine->has_strays = receive_once(engine, LONGEST_WAIT_MS);
}

/* ---- The interface. ---- */

static bool only_stragglers(const IbsEngine *engine, const IbsJob *job)
{
    uint32_t in_window = 0;
    for (size_t i = 0; i < IBS_SERVICE_COUNT; i++)
        in_window += engine->lanes[i].in_window;
    return in_window == 0 && job->overdue > 0;
}

static IbsEngine *enlist(IbsJob *job)
{
    IbsEngine *engine = job->client->engine;
    if (job->serial == 0)
        job->serial = ++engine->last_serial;
    return engine;
}

IbsProgress ibs_engine_poll(IbsJob *job)
{
    IbsEngine *engine = enlist(job);
    for (size_t turn = 0;; turn++) {
        const bool is_drained = fill_windows(engine, job);
        if (is_drained && job->outstanding == 0)
            return IBS_FINISHED;
        if (turn == WIRE_SLOTS || !receive_once(engine, 0))
            return is_drained ? IBS_UNDER_WAY : IBS_HELD_UP;
    }
}

void ibs_engine_run(IbsJob *job, IbsUntil until)
{
    IbsEngine *engine = enlist(job);
    const uint64_t finished_before = engine->finished;
    for (;;) {
        const bool is_drained = fill_windows(engine, job);
        const bool may_leave_stragglers =
            until == IBS_UNTIL_STRAGGLERS ||
            (until == IBS_UNTIL_PROGRESS && engine->finished != finished_before);
        if (is_drained &&
            (job->outstanding == 0 || (may_leave_stragglers && only_stragglers(engine, job))))
            break;
        wait_once(engine);
    }
    await_strays(engine);
}

typedef struct {
    IbsRequest *request;
    IbsReply reply;
    bool is_sent;
} Call;

static bool next_call(IbsJob *job, IbsRequest *request)
{
    Call *call = job->context;
    if (call->is_sent)
        return false;
    *request = *call->request;
    call->is_sent = true;
    return true;
}

static void call_done(IbsJob *job, const IbsRequest *request, const IbsReply *reply)
{
    Call *call = job->context;
    *call->request = *request;
    call->reply = *reply;
}

bool ibs_engine_call(IbsClient *client, IbsRequest *request, IbsError *error)
{
    Call call = {.request = request};
    IbsJob job = {.client = client, .next = next_call, .done = call_done, .context = &call};
    ibs_engine_run(&job, IBS_UNTIL_DONE);
    return call.reply.outcome == IBS_ANSWERED || ibs_request_fail(request, &call.reply, error);
}

IbsClient ibs_client_defaults(IbsEngine *engine)
{
    return (IbsClient){.engine = engine,
                       .timeout_ms = 500,
                       .retries = 2,
                       .windows = {[IBS_SMP] = 8, [IBS_PMA] = 64, [IBS_SA] = 16}};
}

IbsEngine *ibs_engine_open(const IbsLocalPort *port, IbsTracer *tracer, IbsError *error)
{
    IbsEngine *engine = calloc(1, sizeof *engine);
    if (!engine) {
        ibs_fail_memory(error);
        return NULL;
    }
    engine->port = *port;
    engine->tracer = tracer;
    engine->transport = ibs_transport_open(port, error);
    IBS_TRACE(
        tracer, IBS_TRACE_TRANSPORT, engine->transport ? IBS_LEVEL_INFORMATION : IBS_LEVEL_CRITICAL,
        engine->transport ? IBS_FLAG_STEP : IBS_FLAG_FAILURE, "%s port %u, P_Key index %u: %s",
        port->device, port->number, port->pkey_index, engine->transport ? "open" : error->message);
    if (engine->transport)
        return engine;
    free(engine);
    return NULL;
}

void ibs_engine_close(IbsEngine *engine)
{
    IBS_TRACE(engine->tracer, IBS_TRACE_TRANSPORT, IBS_LEVEL_INFORMATION, IBS_FLAG_STEP,
              "%s port %u: closed", engine->port.device, engine->port.number);
    ibs_transport_close(engine->transport);
    for (Flight *flight; (flight = pop(&engine->spare));)
        free(flight);
    ibs_map_clear(&engine->peers, free);
    free(engine);
}

const IbsLocalPort *ibs_engine_port(const IbsEngine *engine)
{
    return &engine->port;
}

IbsTracer *ibs_engine_tracer(const IbsEngine *engine)
{
    return engine->tracer;
}
