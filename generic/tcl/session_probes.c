/* A session's methods that measure loss. */
#include <stdlib.h>

#include "mad/probe.h"
#include "tcl/batch.h"
#include "tcl/session_cmd.h"

static bool get_probe_options(const IbsArgs *args, IbsProbe *probe, uint32_t *timeout_ms,
                              IbsError *error)
{
    const struct {
        const char *name;
        uint32_t *place;
    } options[] = {{"-count", &probe->count},          {"-losses", &probe->most_losses},
                   {"-answers", &probe->most_answers}, {"-window", &probe->window},
                   {"-timeout", timeout_ms},           {0}};
    for (Tcl_Size i = 0; i < args->count; i += 2) {
        size_t option;
        uint64_t value;
        if (!ibs_get_choice(args->words[i], "option", options, sizeof options[0], &option, error))
            return false;
        if (i + 1 == args->count)
            return ibs_fail(error, "ARGUMENT", "%s needs a value", options[option].name);
        if (!ibs_get_number(args->words[i + 1], options[option].name, 1, 1000000, &value, error))
            return false;
        *options[option].place = (uint32_t)value;
    }
    return true;
}

static bool run_probes(IbsSession *session, const IbsArgs *addresses, const IbsArgs *options,
                       IbsProbe *probes, IbsError *error)
{
    const uint32_t usual_timeout = session->client.timeout_ms;
    IbsProbe model = {
        .attribute = &ibs_attributes[IBS_NODE_DESCRIPTION], .count = 100, .window = 1};
    uint32_t timeout_ms = usual_timeout;
    if (!get_probe_options(options, &model, &timeout_ms, error))
        return false;
    session->is_directory_fresh = false;
    for (Tcl_Size i = 0; i < addresses->count; i++) {
        IbsPlace place;
        if (!ibs_locate(session, addresses->words[i], IBS_SMP, &place, error))
            return false;
        probes[i] = model;
        probes[i].target = place.target;
    }
    session->client.timeout_ms = timeout_ms;
    const bool is_done = ibs_probe(&session->client, probes, (size_t)addresses->count, error);
    session->client.timeout_ms = usual_timeout;
    return is_done;
}

static Tcl_Obj *tally_obj(IbsState *state, const IbsProbe *probe)
{
    Tcl_Obj *dict = Tcl_NewDictObj();
    ibs_put_number(state, dict, "sent", probe->sent);
    ibs_put_number(state, dict, "lost", probe->lost);
    return dict;
}

static Tcl_Obj *session_probe(void *self, const IbsArgs *args, IbsError *error)
{
    const IbsArgs options = ibs_args_from(args, 1);
    IbsArgs address = *args;
    address.count = 1;
    IbsProbe probe = {0};
    return run_probes(self, &address, &options, &probe, error) ? tally_obj(args->state, &probe)
                                                               : NULL;
}

static Tcl_Obj *session_probes(void *self, const IbsArgs *args, IbsError *error)
{
    const IbsArgs options = ibs_args_from(args, 1);
    IbsArgs addresses;
    if (!ibs_get_list(args->state, args->words[0], &addresses, error))
        return NULL;
    IbsProbe *probes = calloc((size_t)addresses.count + 1, sizeof *probes);
    if (!probes) {
        ibs_fail_memory(error);
        return NULL;
    }
    Tcl_Obj *tallies = NULL;
    if (run_probes(self, &addresses, &options, probes, error)) {
        tallies = Tcl_NewListObj(0, NULL);
        for (Tcl_Size i = 0; i < addresses.count; i++)
            ibs_append(tallies, tally_obj(args->state, &probes[i]));
    }
    free(probes);
    return tallies;
}

const IbsCommandMethod ibs_probe_methods[] = {
    {"probe", session_probe, 1, IBS_ANY_COUNT, "address ?-option value ...?"},
    {"probes", session_probes, 1, IBS_ANY_COUNT, "addresses ?-option value ...?"},
    {0},
};
