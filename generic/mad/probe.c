#include "mad/probe.h"

typedef struct {
    IbsProbe *probe;
    IbsError *error;
    bool has_failed;
} Run;

static bool has_reached(uint32_t count, uint32_t limit)
{
    return limit && count >= limit;
}

static bool next_probe(IbsJob *job, IbsRequest *request)
{
    const Run *run = job->context;
    IbsProbe *probe = run->probe;
    if (run->has_failed || probe->sent == probe->count || job->outstanding >= probe->window ||
        has_reached(probe->lost, probe->most_losses) ||
        has_reached(probe->answered, probe->most_answers))
        return false;
    probe->sent++;
    *request = (IbsRequest){.attribute = probe->attribute,
                            .method = IBS_GET,
                            .target = probe->target,
                            .is_probe = true};
    return true;
}

static void probe_done(IbsJob *job, const IbsRequest *request, const IbsReply *reply)
{
    Run *run = job->context;
    if (reply->outcome == IBS_NOT_SENT)
        run->has_failed = !ibs_request_fail(request, reply, run->error);
    else if (reply->outcome == IBS_TIMED_OUT)
        run->probe->lost++;
    else
        run->probe->answered++;
}

bool ibs_probe(IbsClient *client, IbsProbe *probe, IbsError *error)
{
    Run run = {probe, error, false};
    IbsJob job = {.client = client, .next = next_probe, .done = probe_done, .context = &run};
    ibs_engine_run(&job, IBS_UNTIL_DONE);
    return !run.has_failed;
}
