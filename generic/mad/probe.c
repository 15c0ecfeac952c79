#include "mad/probe.h"

typedef struct {
    IbsProbe *probes;
    IbsProbe *head, *tail; /* those that may have something to send */
    IbsError *error;
    bool has_failed;
} Run;

static bool has_reached(uint32_t count, uint32_t limit)
{
    return limit && count >= limit;
}

static bool may_send(const IbsProbe *probe)
{
    return probe->sent < probe->count &&
           probe->sent - probe->lost - probe->answered < probe->window &&
           !has_reached(probe->lost, probe->most_losses) &&
           !has_reached(probe->answered, probe->most_answers);
}

static void enqueue(Run *run, IbsProbe *probe)
{
    if (probe->is_queued)
        return;
    probe->is_queued = true;
    probe->next = NULL;
    *(run->head ? &run->tail->next : &run->head) = probe;
    run->tail = probe;
}

static bool next_probe(IbsJob *job, IbsRequest *request)
{
    Run *run = job->context;
    while (run->head && !may_send(run->head)) {
        run->head->is_queued = false;
        run->head = run->head->next;
    }
    IbsProbe *probe = run->head;
    if (run->has_failed || !probe)
        return false;
    probe->sent++;
    *request = (IbsRequest){.attribute = probe->attribute,
                            .method = IBS_GET,
                            .target = probe->target,
                            .is_probe = true,
                            .tag = (size_t)(probe - run->probes)};
    return true;
}

static void probe_done(IbsJob *job, const IbsRequest *request, const IbsReply *reply)
{
    Run *run = job->context;
    IbsProbe *probe = &run->probes[request->tag];
    if (reply->outcome == IBS_NOT_SENT)
        run->has_failed = !ibs_request_fail(request, reply, run->error);
    else if (reply->outcome == IBS_TIMED_OUT)
        probe->lost++;
    else
        probe->answered++;
    enqueue(run, probe);
}

bool ibs_probe(IbsClient *client, IbsProbe *probes, size_t count, IbsError *error)
{
    Run run = {.probes = probes, .error = error};
    for (size_t i = 0; i < count; i++)
        enqueue(&run, &probes[i]);
    IbsJob job = {.client = client, .next = next_probe, .done = probe_done, .context = &run};
    ibs_engine_run(&job, IBS_UNTIL_DONE);
    return !run.has_failed;
}
