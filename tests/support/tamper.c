/*
 * Does to a libibumad program what ibsim cannot. Preload it before libumad2sim.
 *
 * MAD_TAMPER holds rules, separated by newlines or ";". It is read again whenever it changes,
 * which restarts the counts. A rule is a list of words. Every rule that matches a request acts on
 * it. Numbers are decimal or 0x. A bad rule aborts the program.
 *
 * Conditions, all of which must hold:
 *   class=N attr=N method=N mod=N   fields of the header; directed SMPs are class 0x81
 *   lid=N qp=N                      the destination
 *   port=N                          a performance attribute's PortSelect
 *   route=1,5  route=1,5*           that directed route; or it and all that go on from it
 *   skip=N times=N                  not the first N that match; then only N of them
 *
 * Actions. OFFSET counts bytes from the start of the attribute.
 *   patch=OFFSET:HEX  or=OFFSET:HEX overwrites bytes of the reply, or sets bits in them
 *   answer  answer=HEX              replies in the agent's place, with the request's attribute
 *                                   overlaid by HEX
 *   stride=N                        makes the answer an SA table of N-byte records, of any length
 *   status=N                        answers with that MAD status
 *   lose                            reports a timeout at once, with only the header, as Linux does
 *   swallow                         true silence: neither a reply nor a timeout
 *   errno=N                         the send fails
 *   log=FILE                        appends the request as a Tcl dict: lid qp sl qkey mad (in hex)
 *
 * Rules of their own:
 *   open=N                          opening a port fails with that errno; EACCES is 13
 *   nodevices                       the machine has no adapter
 *
 * Example, a switch with 64-bit error counters:
 *   class=4 attr=1 lid=2 or=7:40; class=4 attr=0x1d lid=2 port=3 patch=72:0000000100000000
 */
#include <dlfcn.h>
#include <errno.h>
#include <infiniband/umad.h>
#include <infiniband/umad_types.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_RULES = 64, MAX_EDITS = 8, MAX_BYTES = 8192, TID_SLOTS = 4096, MAD_SIZE = 256 };
enum { HEADER_SIZE = 24, AT_HOPS = 7, AT_STRIDE = 44, AT_PORT_SELECT = 65, AT_EXITS = 129 };
enum { SA_DATA = 56, OTHER_DATA = 64, RESPONSE = 0x80, DIRECTION = 0x8000 };

typedef enum {
    CLASS,
    ATTR,
    METHOD,
    MOD,
    LID,
    QP,
    PORT,
    ROUTE,
    SKIP,
    TIMES,
    ANSWER,
    STRIDE,
    STATUS,
    LOSE,
    SWALLOW,
    ERRNO,
    LOG,
    OPEN,
    NODEVICES,
    PATCH,
    OR,
    KEY_COUNT
} IbsKey;

static const char *const keys[KEY_COUNT] = {
    "class",   "attr",  "method", "mod",    "lid",       "qp",     "port",
    "route",   "skip",  "times",  "answer", "stride",    "status", "lose",
    "swallow", "errno", "log",    "open",   "nodevices", "patch",  "or"};

typedef struct {
    const char *values[KEY_COUNT]; /* NULL if not given */
    struct {
        const char *text;
        bool is_or;
    } edits[MAX_EDITS];
    size_t edit_count;
    uint32_t matched;
} IbsRule;

/* A reply of our own making, waiting to be received. */
typedef struct IbsReply {
    struct IbsReply *next;
    int agent, length;
    _Alignas(8) uint8_t packet[];
} IbsReply;

static struct {
    char *text, *words;
    IbsRule rules[MAX_RULES];
    size_t count;
    uint64_t acting[TID_SLOTS]; /* a bit for each rule, by the low bits of the TID */
    IbsReply *replies;
} tamper;

static void require(bool condition, const char *subject)
{
    if (condition)
        return;
    (void)fprintf(stderr, "MAD_TAMPER: cannot use \"%s\"\n", subject);
    abort();
}

static void find(void *function, const char *name)
{
    void *address = dlsym(RTLD_NEXT, name);
    memcpy(function, (const void *)&address, sizeof address);
}

/* ---- Rules. ---- */

static void parse_word(IbsRule *rule, char *word)
{
    const char *name = strsep(&word, "=");
    IbsKey key = 0;
    while (key < KEY_COUNT && strcmp(name, keys[key]) != 0)
        key++;
    require(key < KEY_COUNT && rule->edit_count < MAX_EDITS, name);
    rule->values[key] = word ? word : "";
    if (key == PATCH || key == OR) {
        rule->edits[rule->edit_count].text = rule->values[key];
        rule->edits[rule->edit_count++].is_or = key == OR;
    }
}

static void load_rules(void)
{
    const char *text = getenv("MAD_TAMPER");
    text = text ? text : "";
    if (tamper.text && strcmp(text, tamper.text) == 0)
        return;
    free(tamper.text);
    free(tamper.words);
    tamper.text = strdup(text);
    tamper.words = strdup(text);
    require(tamper.text && tamper.words, text);
    memset(tamper.acting, 0, sizeof tamper.acting);
    tamper.count = 0;
    for (char *rest = tamper.words, *line; (line = strsep(&rest, ";\n"));) {
        require(tamper.count < MAX_RULES, line);
        IbsRule *rule = &tamper.rules[tamper.count++];
        *rule = (IbsRule){0};
        for (char *word; (word = strsep(&line, " \t"));) {
            if (*word)
                parse_word(rule, word);
        }
    }
}

static uint32_t number(const char *text)
{
    char *end;
    const uint32_t value = (uint32_t)strtoul(text, &end, 0);
    require(end != text && (*end == '\0' || *end == ':'), text);
    return value;
}

/* The last value that any of the chosen rules gives to the key. */
static const char *value_among(uint64_t chosen, IbsKey key)
{
    const char *value = NULL;
    for (size_t i = 0; i < tamper.count; i++) {
        if (chosen >> i & 1 && tamper.rules[i].values[key])
            value = tamper.rules[i].values[key];
    }
    return value;
}

static bool follows_route(const uint8_t *mad, const char *route)
{
    uint32_t hop = 0;
    while (*route && *route != '*') {
        char *end;
        if (hop == mad[AT_HOPS] || strtoul(route, &end, 10) != mad[AT_EXITS + hop++])
            return false;
        route = end + (*end == ',');
    }
    return *route == '*' || hop == mad[AT_HOPS];
}

static bool matches(IbsRule *rule, void *umad)
{
    const uint8_t *mad = umad_get_mad(umad);
    const struct umad_hdr *header = umad_get_mad(umad);
    const ib_mad_addr_t *to = umad_get_mad_addr(umad);
    const uint32_t actual[ROUTE] = {
        header->mgmt_class, be16toh(header->attr_id), header->method,     be32toh(header->attr_mod),
        be16toh(to->lid),   be32toh(to->qpn),         mad[AT_PORT_SELECT]};
    for (IbsKey key = 0; key < ROUTE; key++) {
        if (rule->values[key] && number(rule->values[key]) != actual[key])
            return false;
    }
    if (rule->values[ROUTE] && (header->mgmt_class != UMAD_CLASS_SUBN_DIRECTED_ROUTE ||
                                !follows_route(mad, rule->values[ROUTE])))
        return false;
    const uint32_t skip = rule->values[SKIP] ? number(rule->values[SKIP]) : 0;
    const uint32_t index = rule->matched++;
    return index >= skip && (!rule->values[TIMES] || index - skip < number(rule->values[TIMES]));
}

/* ---- Actions. ---- */

static size_t data_offset(const uint8_t *mad)
{
    return mad[1] == UMAD_CLASS_SUBN_ADM ? SA_DATA : OTHER_DATA;
}

static void put_hex(uint8_t *mad, size_t room, size_t offset, const char *hex, bool is_or)
{
    const size_t start = data_offset(mad) + offset;
    const size_t digits = strlen(hex);
    require(digits % 2 == 0 && strspn(hex, "0123456789abcdefABCDEF") == digits &&
                start + digits / 2 <= room,
            hex);
    for (size_t i = 0; i < digits / 2; i++) {
        const char pair[] = {hex[2 * i], hex[2 * i + 1], '\0'};
        mad[start + i] = (uint8_t)(strtoul(pair, NULL, 16) | (is_or ? mad[start + i] : 0U));
    }
}

static uint64_t *acting_on(void *umad)
{
    const struct umad_hdr *header = umad_get_mad(umad);
    return &tamper.acting[be64toh(header->tid) % TID_SLOTS];
}

static void edit(void *umad, size_t room)
{
    for (size_t i = 0; i < tamper.count; i++) {
        const IbsRule *rule = &tamper.rules[i];
        for (size_t j = 0; *acting_on(umad) >> i & 1 && j < rule->edit_count; j++) {
            const char *text = rule->edits[j].text;
            const char *colon = strchr(text, ':');
            require(colon, text);
            put_hex(umad_get_mad(umad), room, number(text), colon + 1, rule->edits[j].is_or);
        }
    }
}

static void log_request(const char *path, void *umad)
{
    const uint8_t *mad = umad_get_mad(umad);
    const ib_mad_addr_t *to = umad_get_mad_addr(umad);
    FILE *file = fopen(path, "a");
    require(file, path);
    (void)fprintf(file, "lid %u qp %u sl %u qkey 0x%x mad ", be16toh(to->lid), be32toh(to->qpn),
                  to->sl, be32toh(to->qkey));
    for (size_t i = 0; i < MAD_SIZE; i++)
        (void)fprintf(file, "%02x", mad[i]);
    (void)fputc('\n', file);
    (void)fclose(file);
}

static IbsReply *queue_copy(int agent, const void *umad)
{
    IbsReply *reply = calloc(1, sizeof *reply + umad_size() + MAX_BYTES);
    require(reply, "so much memory");
    *reply = (IbsReply){.agent = agent, .length = MAD_SIZE};
    memcpy(reply->packet, umad, umad_size() + MAD_SIZE);
    IbsReply **end = &tamper.replies;
    while (*end)
        end = &(*end)->next;
    *end = reply;
    return reply;
}

static void answer(IbsReply *reply, uint64_t chosen)
{
    const char *hex = value_among(chosen, ANSWER);
    const char *status = value_among(chosen, STATUS);
    const char *stride = value_among(chosen, STRIDE);
    uint8_t *mad = umad_get_mad(reply->packet);
    struct umad_hdr *header = umad_get_mad(reply->packet);
    const bool is_directed = header->mgmt_class == UMAD_CLASS_SUBN_DIRECTED_ROUTE;
    header->method =
        (header->method == UMAD_METHOD_SET ? UMAD_METHOD_GET : header->method) | RESPONSE;
    header->status =
        htobe16((uint16_t)((status ? number(status) : 0) | (is_directed ? DIRECTION : 0)));
    hex = hex ? hex : "";
    put_hex(mad, stride ? MAX_BYTES : MAD_SIZE, 0, hex, false);
    if (stride) {
        mad[AT_STRIDE + 1] = (uint8_t)(number(stride) / 8);
        reply->length = (int)(SA_DATA + strlen(hex) / 2);
    }
}

static void lose(IbsReply *reply)
{
    const uint32_t status = ETIMEDOUT;
    memcpy(reply->packet + offsetof(ib_user_mad_t, status), &status, sizeof status);
    reply->length = HEADER_SIZE;
}

/* ---- libibumad. ---- */

int umad_send(int portid, int agentid, void *umad, int length, int timeout_ms, int retries)
{
    int (*real)(int, int, void *, int, int, int);
    find((void *)&real, "umad_send");
    load_rules();
    uint64_t chosen = 0;
    for (size_t i = 0; i < tamper.count; i++)
        chosen |= (uint64_t)matches(&tamper.rules[i], umad) << i;
    *acting_on(umad) = chosen;
    const char *log = value_among(chosen, LOG);
    const char *failure = value_among(chosen, ERRNO);
    if (log)
        log_request(log, umad);
    if (failure) {
        errno = (int)number(failure);
        return -EIO;
    }
    if (value_among(chosen, SWALLOW))
        return 0;
    if (value_among(chosen, LOSE))
        lose(queue_copy(agentid, umad));
    else if (value_among(chosen, ANSWER) || value_among(chosen, STATUS))
        answer(queue_copy(agentid, umad), chosen);
    else
        return real(portid, agentid, umad, length, timeout_ms, retries);
    return 0;
}

static int take_reply(void *umad, int *length)
{
    IbsReply *reply = tamper.replies;
    const int agent = reply->agent;
    const bool fits = reply->length <= *length;
    *length = reply->length;
    if (!fits) {
        errno = ENOSPC;
        return -ENOSPC;
    }
    memcpy(umad, reply->packet, umad_size() + (size_t)reply->length);
    tamper.replies = reply->next;
    free(reply);
    return agent;
}

int umad_recv(int portid, void *umad, int *length, int timeout_ms)
{
    int (*real)(int, void *, int *, int);
    find((void *)&real, "umad_recv");
    const size_t room = (size_t)*length;
    const int agent =
        tamper.replies ? take_reply(umad, length) : real(portid, umad, length, timeout_ms);
    if (agent >= 0 && umad_status(umad) == 0)
        edit(umad, room);
    return agent;
}

int umad_open_port(const char *ca_name, int portnum)
{
    int (*real)(const char *, int);
    find((void *)&real, "umad_open_port");
    load_rules();
    const char *failure = value_among(UINT64_MAX, OPEN);
    if (!failure)
        return real(ca_name, portnum);
    errno = (int)number(failure);
    return -EIO;
}

struct umad_device_node *umad_get_ca_device_list(void)
{
    struct umad_device_node *(*real)(void);
    find((void *)&real, "umad_get_ca_device_list");
    load_rules();
    return value_among(UINT64_MAX, NODEVICES) ? NULL : real();
}
