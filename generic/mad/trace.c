#include "mad/trace.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "mad/util.h"

static void summarize(IbsTracer *tracer)
{
    memset(tracer->levels, 0, sizeof tracer->levels);
    tracer->wants_packets = false;
    for (const IbsTrace *trace = tracer->traces; trace < tracer->traces + IBS_MAX_TRACES; trace++) {
        for (size_t i = 0; trace->sink && i < IBS_PROVIDER_COUNT; i++)
            tracer->levels[i] = IBS_MAX(tracer->levels[i], trace->levels[i]);
        tracer->wants_packets |= trace->sink && trace->sink->packet;
    }
}

static void count(IbsTrace *trace)
{
    ++*(trace->failure ? &trace->lost : &trace->written);
}

void ibs_trace_event(IbsTracer *tracer, IbsEvent *event)
{
    const int callers_errno = errno;
    event->time_us = ibs_wall_us();
    for (IbsTrace *trace = tracer->traces; trace < tracer->traces + IBS_MAX_TRACES; trace++) {
        if (!trace->sink || !trace->sink->event || trace->levels[event->provider] < event->level ||
            !(trace->flags[event->provider] & event->flags))
            continue;
        if (!trace->failure)
            trace->failure = trace->sink->event(trace->sink, event, trace->written + 1);
        count(trace);
    }
    errno = callers_errno;
}

void ibs_trace_format(IbsTracer *tracer, const IbsEvent *event, const char *format, ...)
{
    char text[IBS_EVENT_TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    IbsEvent worded = *event;
    worded.text = text;
    ibs_trace_event(tracer, &worded);
}

void ibs_trace_packet(IbsTracer *tracer, const IbsPacket *packet)
{
    for (IbsTrace *trace = tracer->traces; trace < tracer->traces + IBS_MAX_TRACES; trace++) {
        if (!trace->sink || !trace->sink->packet)
            continue;
        if (!trace->failure)
            trace->failure = trace->sink->packet(trace->sink, packet);
        count(trace);
    }
}

void ibs_trace_start(IbsTracer *tracer, IbsTrace *trace, IbsSink *sink)
{
    *trace = (IbsTrace){.sink = sink};
    summarize(tracer);
}

void ibs_trace_enable(IbsTracer *tracer, IbsTrace *trace, IbsProvider provider, uint8_t level,
                      uint32_t flags)
{
    trace->levels[provider] = level;
    trace->flags[provider] = flags;
    summarize(tracer);
}

void ibs_trace_stop(IbsTracer *tracer, IbsTrace *trace)
{
    const int failure = trace->sink->close(trace->sink, trace->lost);
    trace->failure = trace->failure ? trace->failure : failure;
    trace->sink = NULL;
    summarize(tracer);
}

void ibs_trace_stop_all(IbsTracer *tracer)
{
    for (IbsTrace *trace = tracer->traces; trace < tracer->traces + IBS_MAX_TRACES; trace++) {
        if (trace->sink)
            ibs_trace_stop(tracer, trace);
    }
}
