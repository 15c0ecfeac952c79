#include "agent.h"

#include <endian.h>
#include <errno.h>
#include <infiniband/umad.h>
#include <string.h>

#include "fuzz.h"
#include "mad/util.h"

enum {
    MOST_RULES = 32,
    MOST_WAITING = 1024,
    MOST_MADS = 5000, /* then the port fails, which keeps huge tables from slowing the search */
    LONGEST_REPLY = 4 * IB_MAD_SIZE,
    HEADER_SIZE = 24,
    ROUND_TRIP_US = 100,
    AT_CLASS = 1,
    AT_METHOD = 3,
    AT_HOP_COUNT = 7,
    AT_FIRST_EXIT = 129,
};

typedef enum { PATCH, FILL, DROP, TIME_OUT, REPEAT, DELAY, RESIZE, ACTION_COUNT } Action;

typedef struct {
    uint8_t attribute;     /* an IbsAttributeIndex; past those, any */
    uint8_t nodes;         /* a bit for each */
    uint8_t spared, count; /* how many replies go by first, and how many it spoils; 0: all */
    uint8_t action, offset, value;
} Rule;

typedef struct {
    uint8_t node, port;
} End;

typedef struct {
    uint8_t mad[LONGEST_REPLY];
    size_t length;
    int64_t due_us;
    uint32_t status;
} Reply;

static struct {
    End peers[AGENT_NODES][AGENT_PORTS + 1]; /* port 0: no cable */
    Rule rules[MOST_RULES];
    uint32_t matches[MOST_RULES];
    size_t rule_count, waiting_count, sent;
    Reply *waiting[MOST_WAITING];
    int64_t now_us;
} world;

static End end_of(uint8_t byte)
{
    return (End){(byte >> 4) % AGENT_NODES, (uint8_t)((byte + AGENT_PORTS - 1) % AGENT_PORTS + 1)};
}

void agent_start(const uint8_t *data, size_t size)
{
    memset(&world, 0, sizeof world);
    world.now_us = 1;
    size_t at = 1;
    for (size_t cable = 0; at + 2 <= size && cable < data[0]; cable++, at += 2) {
        const End a = end_of(data[at]);
        const End b = end_of(data[at + 1]);
        if (!world.peers[a.node][a.port].port && !world.peers[b.node][b.port].port) {
            world.peers[a.node][a.port] = b;
            world.peers[b.node][b.port] = a;
        }
    }
    for (; at + sizeof(Rule) <= size && world.rule_count < MOST_RULES; at += sizeof(Rule))
        memcpy(&world.rules[world.rule_count++], data + at, sizeof(Rule));
}

void agent_stop(void)
{
    while (world.waiting_count)
        free(world.waiting[--world.waiting_count]);
}

/* ---- Honest answers. Each node has one LID, its number plus one. ---- */

static void set_fields(uint8_t *data, const uint32_t (*fields)[2])
{
    for (; (*fields)[0]; fields++)
        mad_set_field(data, 0, (enum MAD_FIELDS)(*fields)[0], (*fields)[1]);
}

#define SET(data, ...) set_fields(data, (const uint32_t[][2]){__VA_ARGS__, {0}})

static void answer_port_info(End at, uint32_t number, uint8_t *data)
{
    const bool is_up = number == 0 || (number <= AGENT_PORTS && world.peers[at.node][number].port);
    SET(data, {IB_PORT_LID_F, at.node + 1U}, {IB_PORT_SMLID_F, 1}, {IB_PORT_CAPMASK_F, 0xc002},
        {IB_PORT_LOCAL_PORT_F, at.port}, {IB_PORT_STATE_F, is_up ? 4 : 1},
        {IB_PORT_PHYS_STATE_F, is_up ? 5 : 2}, {IB_PORT_LINK_WIDTH_ACTIVE_F, 2},
        {IB_PORT_LINK_WIDTH_SUPPORTED_F, 3}, {IB_PORT_LINK_SPEED_ACTIVE_F, 4},
        {IB_PORT_MTU_CAP_F, 5}, {IB_PORT_NEIGHBOR_MTU_F, 5}, {IB_PORT_OPER_VLS_F, 3},
        {IB_PORT_VL_ARBITRATION_LOW_CAP_F, 8});
}

static void answer_smp(End at, uint32_t attribute, uint32_t modifier, uint8_t *data)
{
    const bool is_switch = at.node < AGENT_SWITCHES;
    const uint64_t guid = (at.node + UINT64_C(1)) << 8;
    if (attribute == IB_ATTR_NODE_INFO) {
        SET(data, {IB_NODE_TYPE_F, is_switch ? IBS_SWITCH : IBS_ADAPTER},
            {IB_NODE_NPORTS_F, AGENT_PORTS}, {IB_NODE_LOCAL_PORT_F, at.port},
            {IB_NODE_DEVID_F, 0xcb20}, {IB_NODE_PARTITION_CAP_F, 8});
        mad_set_field64(data, 0, IB_NODE_GUID_F, guid);
        mad_set_field64(data, 0, IB_NODE_PORT_GUID_F, guid + (is_switch ? 0U : at.port));
    } else if (attribute == IB_ATTR_NODE_DESC) {
        data[0] = (uint8_t)('a' + at.node);
    } else if (attribute == IB_ATTR_PORT_INFO) {
        answer_port_info(at, modifier % 256 || is_switch ? modifier % 256 : at.port, data);
    } else if (attribute == IB_ATTR_SWITCH_INFO) {
        SET(data, {IB_SW_LINEAR_FDB_CAP_F, 64}, {IB_SW_LINEAR_FDB_TOP_F, AGENT_NODES},
            {IB_SW_MCAST_FDB_CAP_F, 32});
    } else if (attribute == IB_ATTR_LINEARFORWTBL) {
        /* To a neighbour directly, and to any other node by port 2. */
        memset(data, 2, AGENT_NODES + 1);
        for (uint32_t port = 1; port <= AGENT_PORTS; port++) {
            if (world.peers[at.node][port].port)
                data[world.peers[at.node][port].node + 1] = (uint8_t)port;
        }
        data[at.node + 1] = 0;
    }
}

static void answer(End at, Reply *reply)
{
    uint8_t *mad = reply->mad;
    const uint32_t attribute = ibs_get32(mad, IB_MAD_ATTRID_F);
    mad[AT_METHOD] |= 0x80;
    if (mad[AT_CLASS] == IB_SA_CLASS) {
        mad_set_field(mad, 0, IB_SA_ATTROFFS_F, 8);
        reply->length = IB_SA_DATA_OFFS + 64;
    } else if (mad[AT_CLASS] != IB_PERFORMANCE_CLASS) {
        answer_smp(at, attribute, ibs_get32(mad, IB_MAD_ATTRMOD_F), mad + IB_SMP_DATA_OFFS);
    } else if (attribute == CLASS_PORT_INFO) {
        SET(mad + IB_PC_DATA_OFFS, {IB_CPI_CAPMASK_F, 0x1200});
    }
}

/* Its port is 0 if the MAD gets nowhere. */
static End destination(const uint8_t *mad, uint32_t lid)
{
    if (mad[AT_CLASS] != IB_SMI_DIRECT_CLASS)
        return (End){(uint8_t)(lid - 1), lid >= 1 && lid <= AGENT_NODES};
    End at = {AGENT_LOCAL, 1};
    REQUIRE(mad[AT_HOP_COUNT] <= IBS_MAX_HOPS);
    for (uint32_t hop = 0; at.port && hop < mad[AT_HOP_COUNT]; hop++) {
        const uint8_t exit = mad[AT_FIRST_EXIT + hop];
        const bool may_leave = exit <= AGENT_PORTS && (hop == 0 || at.node < AGENT_SWITCHES);
        at = may_leave ? world.peers[at.node][exit] : (End){0};
    }
    return at;
}

/* ---- Misbehaviour. ---- */

static bool applies(size_t row, End at, const uint8_t *request)
{
    const Rule *rule = &world.rules[row];
    if (!(rule->nodes >> at.node & 1) ||
        (rule->attribute <= IBS_MC_MEMBER_RECORD &&
         ibs_attributes[rule->attribute].id != ibs_get32(request, IB_MAD_ATTRID_F)))
        return false;
    const uint32_t earlier = world.matches[row]++;
    return earlier >= rule->spared && (rule->count == 0 || earlier - rule->spared < rule->count);
}

static void spoil(const Rule *rule, Reply *reply, uint32_t *copies)
{
    switch (rule->action % ACTION_COUNT) {
    case PATCH:
        reply->mad[rule->offset] = rule->value;
        break;
    case FILL:
        memset(reply->mad + rule->offset, rule->value, LONGEST_REPLY - (size_t)rule->offset);
        break;
    case DROP:
        *copies = 0;
        break;
    case TIME_OUT:
        reply->status = ETIMEDOUT;
        reply->length = HEADER_SIZE;
        break;
    case REPEAT:
        *copies = 2;
        break;
    case DELAY:
        reply->due_us += (int64_t)rule->value * 4000;
        break;
    default:
        reply->length = (size_t)(rule->value << 8 | rule->offset) % LONGEST_REPLY;
    }
}

/* ---- What the transport calls. libibumad's accessors for a packet stay its own. ---- */

int umad_send(int port, int agent, void *umad, int length, int timeout_ms, int retries)
{
    (void)port, (void)agent, (void)timeout_ms, (void)retries;
    const uint8_t *request = umad_get_mad(umad);
    REQUIRE(length == IB_MAD_SIZE && request[AT_METHOD] != IBS_SET);
    if (++world.sent > MOST_MADS)
        return -(errno = EIO);
    const End at = destination(request, be16toh(umad_get_mad_addr(umad)->lid));
    if (!at.port)
        return 0;
    Reply reply = {.length = IB_MAD_SIZE, .due_us = world.now_us + ROUND_TRIP_US};
    memcpy(reply.mad, request, IB_MAD_SIZE);
    answer(at, &reply);
    uint32_t copies = 1;
    for (size_t row = 0; row < world.rule_count; row++) {
        if (applies(row, at, request))
            spoil(&world.rules[row], &reply, &copies);
    }
    for (; copies && world.waiting_count < MOST_WAITING; copies--)
        world.waiting[world.waiting_count++] = memcpy(malloc(sizeof reply), &reply, sizeof reply);
    return 0;
}

int umad_recv(int port, void *umad, int *length, int timeout_ms)
{
    (void)port;
    Reply **first = world.waiting;
    for (size_t i = 1; i < world.waiting_count; i++)
        first = world.waiting[i]->due_us < (*first)->due_us ? &world.waiting[i] : first;
    const int64_t limit_us = world.now_us + (int64_t)timeout_ms * 1000;
    if (world.waiting_count == 0 || (*first)->due_us > limit_us) {
        world.now_us = limit_us + 1;
        return -(errno = ETIMEDOUT);
    }
    Reply *reply = *first;
    const int room = *length;
    *length = (int)reply->length;
    if (*length > room)
        return -(errno = ENOSPC);
    world.now_us = IBS_MAX(world.now_us, reply->due_us);
    memcpy(umad_get_mad(umad), reply->mad, reply->length);
    ((ib_user_mad_t *)umad)->status = reply->status;
    *first = world.waiting[--world.waiting_count];
    free(reply);
    return 0;
}

int umad_open_port(const char *device, int number)
{
    (void)device, (void)number;
    return 0;
}

int umad_close_port(int port)
{
    return port;
}

int umad_get_fd(int port)
{
    (void)port;
    return -1;
}

int umad_register(int port, int mgmt_class, int version, uint8_t rmpp_version,
                  long methods[16 / sizeof(long)])
{
    (void)port, (void)version, (void)rmpp_version, (void)methods;
    return mgmt_class;
}

int umad_unregister(int port, int agent)
{
    (void)agent;
    return port;
}

/* The linker puts this in the place of ibs_now_us. */
int64_t agent_now_us(void) __asm__("__wrap_ibs_now_us");

int64_t agent_now_us(void)
{
    return world.now_us;
}
