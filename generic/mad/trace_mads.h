/* What the engine tells the tracer. No key gets past this file. */
#ifndef IBS_TRACE_MADS_H
#define IBS_TRACE_MADS_H

#include "mad/request.h"
#include "mad/trace.h"

/* A MAD that was sent to the envelope's address, or came from it. */
typedef struct {
    const uint8_t *mad;
    size_t length;
    const IbsEnvelope *envelope; /* NULL for a reply that no request waits for */
    uint16_t local_lid;
    bool is_sent;
} IbsCrossing;

static inline bool ibs_tracing_mads(const IbsTracer *tracer)
{
    return (IBS_HAS_TRACING && tracer->wants_packets) ||
           ibs_tracing(tracer, IBS_TRACE_TRANSPORT, IBS_LEVEL_VERBOSE);
}

void ibs_trace_mad(IbsTracer *tracer, const IbsCrossing *crossing);

static inline bool ibs_tracing_requests(const IbsTracer *tracer, const IbsRequest *request)
{
    return IBS_HAS_TRACING && tracer->levels[IBS_TRACE_SMP + request->attribute->service];
}

/* One attempt: its sending if there is no reply, else its outcome. */
void ibs_trace_attempt(IbsTracer *tracer, const IbsRequest *request, uint32_t transaction,
                       const IbsReply *reply);

/* The end of a request that has failed for good. */
void ibs_trace_failure(IbsTracer *tracer, const IbsRequest *request, const IbsReply *reply);

#endif
