#include "fabric/admin.h"

#include <stdlib.h>
#include <string.h>

#include "mad/sa.h"
#include "mad/util.h"

/* A kept answer's key: the kind of question above its two 16-bit arguments. */
typedef enum { ALL_GROUPS, BROADCAST_GROUP, PATH } Question;

typedef struct {
    IbsRequest *request;
    bool is_sent;
    IbsRecords *records;
    IbsKnowledge outcome;
} Query;

static uint64_t key_of(Question question, uint16_t first, uint16_t second)
{
    return (uint64_t)question << 32 | (uint64_t)first << 16 | second;
}

static bool next_query(IbsJob *job, IbsRequest *request)
{
    Query *query = job->context;
    if (query->is_sent)
        return false;
    *request = *query->request;
    query->is_sent = true;
    return true;
}

static void query_done(IbsJob *job, const IbsRequest *request, const IbsReply *reply)
{
    Query *query = job->context;
    const size_t size = request->attribute->size;
    query->outcome = reply->outcome == IBS_REFUSED ? IBS_BAD_ANSWER : IBS_NO_ANSWER;
    if (reply->outcome != IBS_ANSWERED)
        return;
    query->records = malloc(sizeof(IbsRecords) + reply->record_count * size);
    if (!query->records)
        return;
    *query->records = (IbsRecords){reply->record_count, size};
    for (size_t i = 0; i < reply->record_count; i++)
        memcpy(query->records->records + i * size, reply->records + i * reply->record_stride, size);
    query->outcome = IBS_KNOWN;
}

static IbsKnowledge ask(IbsFabric *fabric, uint64_t key, IbsRequest *request, IbsError *error)
{
    IbsSaAddress sa;
    if (!ibs_sa_locate(fabric->client, &sa, error))
        return strcmp(error->kind, "SM ABSENT") == 0 ? IBS_NO_LID : IBS_NO_ANSWER;
    request->method = IBS_GET_TABLE;
    request->target.lid = sa.lid;
    request->sl = sa.sl;
    Query query = {.request = request};
    IbsJob job = {
        .client = fabric->client, .next = next_query, .done = query_done, .context = &query};
    ibs_engine_run(&job, IBS_UNTIL_DONE);
    if (query.records && !ibs_map_put(&fabric->sa_answers, key, query.records)) {
        free(query.records);
        return IBS_BAD_ANSWER;
    }
    return query.outcome;
}

static const IbsRecords *answer(IbsFabric *fabric, uint64_t key, IbsRequest *request,
                                const char *what, IbsError *error)
{
    IbsKnowledge outcome = fabric->sa_knowledge;
    /* An SA that was silent once is not waited for again. */
    if (!ibs_map_get(&fabric->sa_answers, key) && fabric->client && outcome == IBS_UNASKED) {
        outcome = ask(fabric, key, request, error);
        if (outcome == IBS_NO_ANSWER || outcome == IBS_NO_LID)
            fabric->sa_knowledge = outcome;
    }
    const IbsRecords *records = ibs_map_get(&fabric->sa_answers, key);
    if (records)
        return records;
    ibs_fail_unknown(fabric, NULL, what, outcome, error);
    if (outcome == IBS_NO_ANSWER || outcome == IBS_BAD_ANSWER)
        error->kind = outcome == IBS_NO_ANSWER ? "SM SILENT" : "SM REFUSED";
    return NULL;
}

const IbsRecords *ibs_groups(IbsFabric *fabric, IbsError *error)
{
    IbsRequest request = {.attribute = &ibs_attributes[IBS_MC_MEMBER_RECORD]};
    return answer(fabric, key_of(ALL_GROUPS, 0, 0), &request, "the SA's multicast groups", error);
}

const IbsRecords *ibs_broadcast_group(IbsFabric *fabric, uint16_t pkey, bool is_ipv6,
                                      IbsError *error)
{
    const uint16_t full_key = pkey | 0x8000;
    IbsRequest request = {.attribute = &ibs_attributes[IBS_MC_MEMBER_RECORD], .components = 1};
    ibs_put_be(request.data, 4, is_ipv6 ? 0xff12601b : 0xff12401b);
    ibs_put_be(request.data + 4, 2, full_key);
    ibs_put_be(request.data + 12, 4, UINT32_MAX);
    return answer(fabric, key_of(BROADCAST_GROUP, full_key, is_ipv6), &request,
                  "the SA's multicast groups", error);
}

const IbsRecords *ibs_path_records(IbsFabric *fabric, uint16_t source_lid, uint16_t destination_lid,
                                   IbsError *error)
{
    IbsRequest request = {.attribute = &ibs_attributes[IBS_PATH_RECORD]};
    ibs_sa_match(&request, "SLID", source_lid);
    ibs_sa_match(&request, "DLID", destination_lid);
    ibs_sa_match(&request, "NumbPath", 1);
    return answer(fabric, key_of(PATH, source_lid, destination_lid), &request,
                  "the SA's path record", error);
}
