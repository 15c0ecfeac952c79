#include "mad/transport.h"

#include <errno.h>
#include <fcntl.h>
#include <infiniband/mad.h>
#include <infiniband/umad.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "mad/util.h"

enum { COMMON_HEADER_SIZE = 24, CLASS_BYTE = 1 };

static const struct {
    uint8_t mgmt_class, version, rmpp_version;
} classes[] = {
    {IB_SMI_DIRECT_CLASS, 1, 0},
    {IB_SMI_CLASS, 1, 0},
    {IB_PERFORMANCE_CLASS, 1, 0},
    {IB_SA_CLASS, 2, 1},
};

struct IbsTransport {
    int handle;
    int agents[IBS_COUNT(classes)];
    size_t registered;
    uint16_t pkey_index;
    uint8_t *outgoing, *incoming;
    size_t incoming_size; /* for the MAD, after libibumad's header */
};

static bool fail_open(const IbsLocalPort *port, int cause, IbsError *error)
{
    if (cause == EACCES || cause == EPERM)
        return ibs_fail(error, "DEVICE PERMISSION",
                        "no permission to use %s port %u: run as root, or get read and write "
                        "access to /dev/infiniband/umad*",
                        port->device, port->number);
    return ibs_fail(error, "DEVICE OPEN",
                    "cannot open %s port %u (%s): check that the ib_umad module is loaded and "
                    "that /dev/infiniband/umad* exists",
                    port->device, port->number, strerror(cause));
}

static bool start(IbsTransport *transport, const IbsLocalPort *port, IbsError *error)
{
    /* Children must not inherit the port. The simulator's descriptor is not real, and refuses. */
    (void)fcntl(umad_get_fd(transport->handle), F_SETFD, FD_CLOEXEC);
    for (size_t i = 0; i < IBS_COUNT(classes); i++) {
        transport->agents[i] = umad_register(transport->handle, classes[i].mgmt_class,
                                             classes[i].version, classes[i].rmpp_version, NULL);
        if (transport->agents[i] < 0)
            return fail_open(port, errno, error);
        transport->registered++;
    }
    /* umad_size() is right only once a port is open. */
    transport->incoming_size = IB_MAD_SIZE;
    transport->outgoing = calloc(1, umad_size() + IB_MAD_SIZE);
    transport->incoming = calloc(1, umad_size() + IB_MAD_SIZE);
    return (transport->outgoing && transport->incoming) || ibs_fail_memory(error);
}

IbsTransport *ibs_transport_open(const IbsLocalPort *port, IbsError *error)
{
    IbsTransport *transport = calloc(1, sizeof *transport);
    if (!transport) {
        ibs_fail_memory(error);
        return NULL;
    }
    transport->pkey_index = port->pkey_index;
    transport->handle = umad_open_port(port->device, port->number);
    if (transport->handle < 0) {
        /* libibumad reports every failure of open() as EIO, and leaves the cause in errno. */
        fail_open(port, transport->handle == -EIO ? errno : -transport->handle, error);
        free(transport);
        return NULL;
    }
    if (start(transport, port, error))
        return transport;
    ibs_transport_close(transport);
    return NULL;
}

void ibs_transport_close(IbsTransport *transport)
{
    for (size_t i = 0; i < transport->registered; i++)
        (void)umad_unregister(transport->handle, transport->agents[i]);
    (void)umad_close_port(transport->handle);
    free(transport->outgoing);
    free(transport->incoming);
    free(transport);
}

int ibs_transport_send(IbsTransport *transport, const uint8_t *mad, const IbsEnvelope *envelope,
                       uint32_t timeout_ms)
{
    size_t agent = 0;
    while (agent + 1 < IBS_COUNT(classes) && classes[agent].mgmt_class != mad[CLASS_BYTE])
        agent++;
    void *packet = transport->outgoing;
    memset(packet, 0, umad_size());
    memcpy(umad_get_mad(packet), mad, IB_MAD_SIZE);
    umad_set_addr(packet, envelope->lid, (int)envelope->qp, envelope->sl, (int)envelope->qkey);
    umad_set_pkey(packet, envelope->qp ? transport->pkey_index : 0);
    /* The engine does the retrying: the kernel would hide each loss. */
    errno = 0;
    if (umad_send(transport->handle, transport->agents[agent], packet, IB_MAD_SIZE, (int)timeout_ms,
                  0) == 0)
        return 0;
    return errno ? errno : EIO;
}

/* A reassembled SA table stays at the head of the queue until a large enough buffer takes it. */
static IbsReceipt enlarge(IbsTransport *transport, size_t size)
{
    uint8_t *larger = realloc(transport->incoming, umad_size() + size);
    if (!larger)
        return IBS_BROKEN;
    transport->incoming = larger;
    transport->incoming_size = size;
    return IBS_NOTHING;
}

IbsReceipt ibs_transport_receive(IbsTransport *transport, int32_t wait_ms, IbsIncoming *incoming)
{
    int length = (int)transport->incoming_size;
    errno = 0;
    const int result = umad_recv(transport->handle, transport->incoming, &length, wait_ms);
    if (result == -ENOSPC && length > (int)transport->incoming_size)
        return enlarge(transport, (size_t)length);
    if (result < 0) {
        const bool passing = result == -ETIMEDOUT || result == -EAGAIN || errno == EINTR;
        errno = errno ? errno : -result;
        return passing ? IBS_NOTHING : IBS_BROKEN;
    }
    if (length < COMMON_HEADER_SIZE)
        return IBS_NOTHING;
    *incoming = (IbsIncoming){.mad = umad_get_mad(transport->incoming),
                              .length = IBS_MIN((size_t)length, transport->incoming_size),
                              .timed_out = umad_status(transport->incoming) != 0};
    return IBS_RECEIVED;
}
