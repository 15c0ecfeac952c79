/* libibumad's ports and agents, with the checks that Linux makes in user_mad.c, mad.c and smi.c. */
#undef _FORTIFY_SOURCE /* it would define poll itself */
#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "tamper.h"

enum { MAX_FILES = 16, MAX_HOPS = 63 };

typedef struct {
    bool is_used, is_smi, has_rmpp;
} IbsAgent;

typedef struct {
    bool is_open;
    int fd;
    int failure; /* the errno of every receive, once it is unplugged */
    IbsPlug plug;
    IbsAgent agents[UMAD_CA_MAX_AGENTS];
} IbsFile;

static IbsFile files[MAX_FILES];

static IbsFile *file_of(int fd)
{
    for (IbsFile *file = files; file < files + MAX_FILES; file++) {
        if (file->is_open && file->fd == fd)
            return file;
    }
    return NULL;
}

static IbsAgent *agent_of(IbsFile *file, int id)
{
    const bool exists = file && id >= 0 && id < UMAD_CA_MAX_AGENTS && file->agents[id].is_used;
    return exists ? &file->agents[id] : NULL;
}

/* libibumad has one result for each call's failures, and leaves the cause in errno. */
static int fail(int result, int cause)
{
    errno = cause;
    return -result;
}

int umad_open_port(const char *ca_name, int portnum)
{
    IbsFile fresh = {.is_open = true};
    if (!tamper_find_plug(ca_name, portnum, &fresh.plug))
        return fail(ENODEV, ENODEV);
    const int failure = (int)tamper_number_or(tamper_all(), KEY_open, 0);
    if (failure)
        return fail(EIO, failure);
    (void)tamper_simulator();
    for (IbsFile *file = files; file < files + MAX_FILES; file++) {
        if (!file->is_open) {
            fresh.fd = eventfd(0, 0);
            tamper_require(fresh.fd >= 0, "so many descriptors");
            *file = fresh;
            return file->fd;
        }
    }
    return fail(EIO, EMFILE);
}

int umad_close_port(int portid)
{
    IbsFile *file = file_of(portid);
    tamper_require(file, "a port that is not open");
    tamper_cancel(portid);
    file->is_open = false;
    return close(portid);
}

int umad_register(int portid, int mgmt_class, int mgmt_version, uint8_t rmpp_version,
                  long method_mask[16 / sizeof(long)])
{
    (void)mgmt_version, (void)method_mask;
    IbsFile *file = file_of(portid);
    const bool is_smi = tamper_is_smp(&(struct umad_hdr){.mgmt_class = (uint8_t)mgmt_class});
    if (!file)
        return fail(EPERM, EBADF);
    if (file->plug.only_qp == (is_smi ? 1 : 0))
        return fail(EPERM, EPROTONOSUPPORT);
    for (int id = 0; id < UMAD_CA_MAX_AGENTS; id++) {
        if (!file->agents[id].is_used) {
            file->agents[id] = (IbsAgent){true, is_smi, rmpp_version != 0};
            return id;
        }
    }
    return fail(EPERM, ENOMEM);
}

int umad_unregister(int portid, int agentid)
{
    IbsAgent *agent = agent_of(file_of(portid), agentid);
    if (!agent)
        return fail(1, EINVAL);
    agent->is_used = false;
    return 0;
}

static void log_request(const char *path, const IbsPlug *plug, void *umad)
{
    const uint8_t *mad = umad_get_mad(umad);
    const ib_mad_addr_t *to = umad_get_mad_addr(umad);
    FILE *file = fopen(path, "a");
    tamper_require(file, path);
    (void)fprintf(file, "lid %u qp %u sl %u qkey 0x%x pkey_index %u ca %s port %d mad ",
                  be16toh(to->lid), be32toh(to->qpn), to->sl, be32toh(to->qkey), to->pkey_index,
                  plug->device, plug->number);
    for (size_t i = 0; i < MAD_SIZE; i++)
        (void)fprintf(file, "%02x", mad[i]);
    (void)fputc('\n', file);
    (void)fclose(file);
}

static bool is_valid(const IbsPlug *plug, const IbsAgent *agent, const uint8_t *mad)
{
    const uint8_t mgmt_class = mad[1];
    const bool is_switch = plug->number == 0;
    if (agent->has_rmpp && (agent->is_smi || mgmt_class == UMAD_CLASS_PERF_MGMT))
        return false;
    return mgmt_class != UMAD_CLASS_SUBN_DIRECTED_ROUTE || mad[AT_HOPS] == 0 ||
           (mad[AT_HOPS] <= MAX_HOPS && (is_switch || mad[AT_EXITS] == plug->number));
}

int umad_send(int portid, int agentid, void *umad, int length, int timeout_ms, int retries)
{
    IbsFile *file = file_of(portid);
    const IbsAgent *agent = agent_of(file, agentid);
    if (!agent || length > MAD_SIZE)
        return fail(EIO, EINVAL);
    const IbsSender sender = {portid, agentid, retries, timeout_ms, agent->has_rmpp};
    _Alignas(8) uint8_t packet[sizeof(ib_user_mad_t) + MAD_SIZE] = {0};
    memcpy(packet, umad, umad_size() + (size_t)length);
    const IbsChoice choice = tamper_match(packet);
    if (tamper_value(choice, KEY_log))
        log_request(tamper_value(choice, KEY_log), &file->plug, packet);

    /* The high half of the transaction id is the kernel's, and tells its agents apart. */
    struct umad_hdr *header = umad_get_mad(packet);
    const uint64_t owner = (uint64_t)portid * UMAD_CA_MAX_AGENTS + (uint64_t)agentid;
    header->tid = htobe64(owner << 32 | (uint32_t)be64toh(header->tid));
    if (tamper_value(choice, KEY_errno))
        return fail(EIO, (int)tamper_number_or(choice, KEY_errno, 0));
    if (!is_valid(&file->plug, agent, umad_get_mad(packet)) || tamper_is_in_flight(&sender, header))
        return fail(EIO, EINVAL);
    if (agent->is_smi != tamper_is_smp(header))
        umad_get_mad_addr(packet)->qpn = htobe32(agent->is_smi ? 0 : 1); /* so that it is dropped */
    file->failure = (int)tamper_number_or(choice, KEY_unplug, (uint64_t)file->failure);
    if (!file->failure)
        tamper_launch(&sender, &file->plug, choice, packet);
    return 0;
}

int umad_recv(int portid, void *umad, int *length, int timeout_ms)
{
    const IbsFile *file = file_of(portid);
    const int failure = file ? file->failure : EBADF;
    if (failure)
        return fail(failure, failure);
    if (tamper_await(&portid, 1, timeout_ms) >= 0)
        return tamper_take(portid, umad, length);
    if (errno == EINTR)
        return -EIO;
    if (timeout_ms)
        return -ETIMEDOUT;
    *length = -1; /* libibumad takes it from a header that was never read */
    return fail(EAGAIN, EAGAIN);
}

/* Waits on several ports at once. Like libumad2sim, it cannot mix them with other descriptors. */
int poll(struct pollfd *fds, nfds_t count, int timeout_ms)
{
    static int (*real)(struct pollfd *, nfds_t, int);
    if (!real)
        tamper_find((void *)&real, "poll");
    if (count == 0 || !file_of(fds[0].fd))
        return real(fds, count, timeout_ms);
    int ports[MAX_FILES];
    int ready = -1;
    for (size_t i = 0; i < count; i++) {
        tamper_require(i < MAX_FILES && file_of(fds[i].fd), "poll on ports and other descriptors");
        ports[i] = fds[i].fd;
        ready = file_of(ports[i])->failure ? ports[i] : ready;
    }
    ready = ready < 0 ? tamper_await(ports, count, timeout_ms) : ready;
    for (size_t i = 0; i < count; i++)
        fds[i].revents = ports[i] == ready ? POLLIN : 0;
    return ready >= 0 ? 1 : -(errno == EINTR);
}
