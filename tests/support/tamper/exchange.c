/*
 * Requests on their way, and what will be read for each. ibsim counts as taking no time, so that a
 * busy machine does not turn its replies into timeouts.
 */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "tamper.h"

enum { HEADER_SIZE = 24, US_PER_MS = 1000, US_PER_S = 1000000, IBSIM_PATIENCE_US = 2 * US_PER_S };
enum { DRAIN_MS = 500 };

typedef struct IbsExchange {
    struct IbsExchange *next;
    IbsSender sender;
    IbsChoice choice;
    struct umad_hdr request;
    uint32_t serial; /* its transaction id towards ibsim */
    bool is_at_ibsim;
    int64_t due_us, deadline_us;
    size_t length;
    _Alignas(8) uint8_t packet[];
} IbsExchange;

static struct {
    IbsExchange *exchanges;
    uint32_t last_serial;
    int64_t unheard; /* requests that ibsim has not come back on */
    bool is_interrupted;
    int agents[UINT8_MAX + 1]; /* at ibsim, by class; 1 more than the id */
    int (*send)(int, int, void *, int, int, int);
    int (*recv)(int, void *, int *, int);
    int (*enrol)(int, int, int, uint8_t, long *);
} wire;

static int64_t now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * US_PER_S + now.tv_nsec / 1000;
}

static int64_t earlier(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static size_t room_for(size_t length)
{
    return length > MAD_SIZE ? length : MAD_SIZE;
}

static IbsExchange *add(const IbsExchange *model, const void *umad, size_t copied)
{
    IbsExchange *exchange = calloc(1, sizeof *model + umad_size() + room_for(model->length));
    tamper_require(exchange, "so much memory");
    *exchange = *model;
    exchange->next = NULL;
    memcpy(exchange->packet, umad, umad_size() + copied);
    IbsExchange **end = &wire.exchanges;
    while (*end)
        end = &(*end)->next;
    *end = exchange;
    return exchange;
}

static void discard(IbsExchange *exchange)
{
    IbsExchange **link = &wire.exchanges;
    while (*link != exchange)
        link = &(*link)->next;
    *link = exchange->next;
    free(exchange);
}

static void set_status(IbsExchange *exchange, uint32_t status)
{
    memcpy(exchange->packet + offsetof(ib_user_mad_t, status), &status, sizeof status);
}

static void time_out(IbsExchange *exchange, int64_t when_us)
{
    set_status(exchange, ETIMEDOUT);
    memcpy(umad_get_mad(exchange->packet), &exchange->request, HEADER_SIZE);
    exchange->length = HEADER_SIZE;
    exchange->due_us = when_us;
    exchange->is_at_ibsim = false;
}

static void reply(IbsExchange *exchange)
{
    struct umad_hdr *header = umad_get_mad(exchange->packet);
    header->tid = exchange->request.tid;
    set_status(exchange, 0);
    exchange->is_at_ibsim = false;
    tamper_edit(exchange->choice, umad_get_mad(exchange->packet), room_for(exchange->length));
    if (!exchange->sender.has_rmpp && exchange->length > MAD_SIZE)
        exchange->length = MAD_SIZE;
    const bool is_late = tamper_value(exchange->choice, KEY_late);
    if (is_late || tamper_value(exchange->choice, KEY_duplicate))
        add(exchange, exchange->packet, exchange->length)->due_us +=
            (int64_t)tamper_random(tamper_number_or(exchange->choice, KEY_jitter, 0));
    if (is_late)
        time_out(exchange, 0);
}

/* ---- ibsim. ---- */

/* False if it says nothing within the time. */
static bool hear_ibsim(int wait_ms)
{
    _Alignas(8) uint8_t packet[sizeof(ib_user_mad_t) + MAD_SIZE] = {0};
    int length = MAD_SIZE;
    if (wire.recv(tamper_simulator(), packet, &length, wait_ms) < 0)
        return false;
    wire.unheard--;
    const uint32_t serial = (uint32_t)be64toh(((struct umad_hdr *)umad_get_mad(packet))->tid);
    IbsExchange *exchange = wire.exchanges;
    while (exchange && !(exchange->is_at_ibsim && exchange->serial == serial))
        exchange = exchange->next;
    if (exchange && umad_status(packet) != 0) {
        time_out(exchange, tamper_value(exchange->choice, KEY_timed) ? exchange->deadline_us : 0);
    } else if (exchange) {
        memcpy(exchange->packet, packet, umad_size() + MAD_SIZE);
        exchange->length = (size_t)length;
        reply(exchange);
    }
    return true;
}

/* libumad2sim hangs if the program ends with MADs on their way. */
static void drain(void)
{
    while (wire.unheard > 0 && hear_ibsim(DRAIN_MS))
        continue;
}

static void ask_ibsim(IbsExchange *exchange)
{
    struct umad_hdr *header = umad_get_mad(exchange->packet);
    int *agent = &wire.agents[header->mgmt_class];
    if (!wire.send) {
        tamper_find((void *)&wire.send, "umad_send");
        tamper_find((void *)&wire.recv, "umad_recv");
        tamper_find((void *)&wire.enrol, "umad_register");
        tamper_require(atexit(drain) == 0, "atexit");
    }
    if (*agent == 0) {
        *agent =
            wire.enrol(tamper_simulator(), header->mgmt_class, header->class_version, 0, NULL) + 1;
    }
    exchange->serial = ++wire.last_serial;
    exchange->is_at_ibsim = true;
    wire.unheard++;
    header->tid = htobe64(exchange->serial);
    tamper_require(wire.send(tamper_simulator(), *agent - 1, exchange->packet, MAD_SIZE, 1, 0) == 0,
                   "ibsim");
}

/* ---- The interface. ---- */

bool tamper_is_in_flight(const IbsSender *sender, const struct umad_hdr *header)
{
    for (const IbsExchange *other = wire.exchanges; other; other = other->next) {
        if (other->sender.fd == sender->fd && other->request.tid == header->tid &&
            other->request.mgmt_class == header->mgmt_class &&
            (other->is_at_ibsim || other->due_us > now_us()))
            return true;
    }
    return false;
}

void tamper_launch(const IbsSender *sender, const IbsPlug *plug, IbsChoice choice, void *umad)
{
    wire.is_interrupted |= tamper_value(choice, KEY_interrupt) != NULL;
    if (tamper_value(choice, KEY_sigint))
        (void)raise(SIGINT);
    /* Without a timeout, the kernel waits for no reply and throws it away. */
    if (tamper_value(choice, KEY_swallow) || sender->timeout_ms == 0)
        return;
    const int64_t now = now_us();
    const int64_t patience_us = (int64_t)(uint32_t)sender->timeout_ms * US_PER_MS;
    const int64_t round_trip_us = tamper_round_trip(choice, plug, umad, now);
    const IbsExchange model = {.sender = *sender,
                               .choice = choice,
                               .request = *(const struct umad_hdr *)umad_get_mad(umad),
                               .due_us = now + round_trip_us,
                               .deadline_us = now + patience_us * (sender->retries + 1),
                               .length = tamper_answer_length(choice)};
    IbsExchange *exchange = add(&model, umad, MAD_SIZE);
    if (tamper_value(choice, KEY_lose)) {
        time_out(exchange, now);
    } else if (round_trip_us < 0 || model.due_us > model.deadline_us) {
        time_out(exchange, model.deadline_us);
    } else if (model.length) {
        tamper_answer(choice, umad_get_mad(exchange->packet), room_for(model.length));
        reply(exchange);
    } else {
        ask_ibsim(exchange);
    }
}

/* What these descriptors will read next, of all that is not waiting for ibsim. */
static IbsExchange *first_due(const int *fds, size_t count)
{
    IbsExchange *first = NULL;
    for (IbsExchange *exchange = wire.exchanges; exchange; exchange = exchange->next) {
        for (size_t i = 0; i < count && !exchange->is_at_ibsim; i++) {
            if (exchange->sender.fd == fds[i] && (!first || exchange->due_us < first->due_us))
                first = exchange;
        }
    }
    return first;
}

/* Lets at most this long pass. False if a signal came. */
static bool pass_time(int64_t span_us)
{
    IbsExchange *oldest = wire.exchanges;
    while (oldest && !oldest->is_at_ibsim)
        oldest = oldest->next;
    span_us = earlier(span_us > 0 ? span_us : 0, US_PER_S);
    if (!oldest) {
        const struct timespec span = {span_us / US_PER_S, span_us % US_PER_S * 1000};
        return span_us == 0 || nanosleep(&span, NULL) == 0;
    }
    if (!hear_ibsim((int)((span_us + US_PER_MS - 1) / US_PER_MS)) &&
        now_us() > oldest->deadline_us + IBSIM_PATIENCE_US)
        time_out(oldest, 0);
    return true;
}

int tamper_await(const int *fds, size_t count, int timeout_ms)
{
    const int64_t end_us = timeout_ms < 0 ? INT64_MAX : now_us() + (int64_t)timeout_ms * US_PER_MS;
    for (bool has_waited = false;; has_waited = true) {
        const IbsExchange *first = first_due(fds, count);
        const int64_t due_us = first ? first->due_us : INT64_MAX;
        const int64_t now = now_us();
        if (due_us <= now && first)
            return first->sender.fd;
        if (has_waited && now >= end_us) {
            errno = ETIMEDOUT;
            return -1;
        }
        if ((timeout_ms && wire.is_interrupted) || !pass_time(earlier(due_us, end_us) - now)) {
            wire.is_interrupted = false;
            errno = EINTR;
            return -1;
        }
    }
}

int tamper_take(int fd, void *umad, int *length)
{
    IbsExchange *exchange = first_due(&fd, 1);
    const int agent = exchange->sender.id;
    const size_t room = (size_t)*length;
    *length = (int)exchange->length;
    if (exchange->length > room) {
        errno = room < MAD_SIZE ? EINVAL : ENOSPC;
        return -errno;
    }
    /* What lies past the end is not to be believed. */
    memset(umad_get_mad(umad), 0xa5, room < MAD_SIZE ? room : MAD_SIZE);
    memcpy(umad, exchange->packet, umad_size() + exchange->length);
    discard(exchange);
    return agent;
}

void tamper_cancel(int fd)
{
    for (IbsExchange *exchange = wire.exchanges, *next; exchange; exchange = next) {
        next = exchange->next;
        if (exchange->sender.fd == fd)
            discard(exchange);
    }
}
