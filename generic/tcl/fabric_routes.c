/* A fabric's methods that verify its routing. */
#include "tcl/fabric_routes.h"

#include <inttypes.h>
#include <stdlib.h>

#include "fabric/discover.h"
#include "fabric/wishes.h"
#include "mad/util.h"
#include "route/credit.h"
#include "route/multicast.h"
#include "route/reach.h"
#include "route/updown.h"
#include "tcl/fabric_paths.h"
#include "tcl/fabric_values.h"

typedef enum { SWITCHES, AGGREGATION, LMC, TOP, LANES, MULTICAST, LOOPS, OPTION_COUNT } Option;

static const struct {
    const char *name;
    uint64_t usual, most;
} options[] = {
    {"-switches", 0, 1}, {"-aggregation", 1, 1}, {"-lmc", 0, 7},   {"-top", 10, UINT32_MAX},
    {"-lanes", 1, 1},    {"-multicast", 0, 1},   {"-loops", 1, 1}, {0}};

typedef struct {
    const IbsFabricObject *fabric;
    IbsState *state;
    uint64_t options[OPTION_COUNT];
    Tcl_Obj *operand;
    IbsGraph graph;
} Call;

/* Returns the result, or NULL. The error already says that memory is short, unless it is replaced.
 */
typedef Tcl_Obj *Verifier(Call *call, IbsError *error);

static void put_number(const Call *call, Tcl_Obj *dict, const char *key, uint64_t value)
{
    ibs_put(call->state, dict, key, ibs_unsigned_obj(value));
}

static void put_port(const Call *call, Tcl_Obj *dict, const char *key, const IbsPort *port)
{
    if (port)
        ibs_put(call->state, dict, key, ibs_port_obj(call->fabric, port));
}

static Tcl_Obj *ports_obj(const Call *call, const IbsPort *const *ports, size_t most)
{
    Tcl_Obj *list = Tcl_NewListObj(0, NULL);
    for (size_t i = 0; i < most && ports[i]; i++)
        ibs_append(list, ibs_port_obj(call->fabric, ports[i]));
    return list;
}

static Tcl_Obj *histogram_obj(const uint64_t *counts, size_t bars)
{
    Tcl_Obj *dict = Tcl_NewDictObj();
    for (size_t bar = 0; bar < bars; bar++) {
        if (counts[bar])
            Tcl_DictObjPut(NULL, dict, ibs_unsigned_obj(bar), ibs_unsigned_obj(counts[bar]));
    }
    return dict;
}

/* Of a square table: a histogram for each row that is not empty. */
static Tcl_Obj *histograms_obj(const void *table, size_t bars)
{
    Tcl_Obj *dict = Tcl_NewDictObj();
    for (size_t row = 0; row < bars; row++) {
        Tcl_Obj *histogram = histogram_obj((const uint64_t *)table + row * bars, bars);
        Tcl_Size size = 0;
        Tcl_DictObjSize(NULL, histogram, &size);
        if (size)
            Tcl_DictObjPut(NULL, dict, ibs_unsigned_obj(row), histogram);
        else
            ibs_discard(histogram);
    }
    return dict;
}

static Tcl_Obj *members_obj(uint32_t set)
{
    Tcl_Obj *list = Tcl_NewListObj(0, NULL);
    for (; set; set &= set - 1)
        ibs_append(list, ibs_unsigned_obj((uint64_t)__builtin_ctz(set)));
    return list;
}

static Tcl_Obj *fault_obj(const Call *call, const IbsFault *fault)
{
    static const char *const kinds[] = {
        "arrives",       "no-route",   "above-top",     "no-table", "dead-end", "port-down",
        "link-inactive", "unexplored", "wrong-arrival", "loop",     "unrouted", "sl-dropped"};
    Tcl_Obj *dict = Tcl_NewDictObj();
    Tcl_Obj *lids = Tcl_NewListObj(0, NULL);
    for (uint32_t i = 0; i < IBS_MIN(fault->lid_count, IBS_FAULT_EXAMPLES); i++)
        ibs_append(lids, ibs_unsigned_obj(fault->lids[i]));
    IBS_TRACE(&call->state->tracer, IBS_TRACE_ROUTING, IBS_LEVEL_WARNING, IBS_FLAG_FAILURE,
              "%s: %" PRIu64 " paths, such as to LID %u", kinds[fault->fate], fault->paths,
              fault->lids[0]);
    ibs_put(call->state, dict, "kind", ibs_literal(call->state, kinds[fault->fate]));
    put_port(call, dict, "port", fault->port);
    put_number(call, dict, fault->fate == IBS_SL_DROPPED ? "sl" : "entry", fault->number);
    put_number(call, dict, "paths", fault->paths);
    put_number(call, dict, "lid_count", fault->lid_count);
    ibs_put(call->state, dict, "lids", lids);
    put_port(call, dict, "source", fault->source);
    put_port(call, dict, "destination", fault->destination);
    if (fault->loop)
        ibs_put(call->state, dict, "loop", ports_obj(call, fault->loop, IBS_MAX_LOOP_PORTS));
    return dict;
}

Tcl_Obj *ibs_faults_obj(const IbsFabricObject *fabric, const IbsFaults *faults)
{
    const Call call = {.fabric = fabric, .state = fabric->state};
    Tcl_Obj *list = Tcl_NewListObj(0, NULL);
    for (size_t i = 0; i < faults->count; i++)
        ibs_append(list, fault_obj(&call, faults->list[i]));
    return list;
}

/* ---- Reachability and load. ---- */

typedef struct {
    const IbsPort *port;
    const IbsLoad *load;
} Trunk;

static int by_load(const void *left, const void *right)
{
    const IbsLoad *a = ((const Trunk *)left)->load;
    const IbsLoad *b = ((const Trunk *)right)->load;
    if (a->paths != b->paths)
        return a->paths < b->paths ? 1 : -1;
    return (a > b) - (a < b);
}

static void put_busiest(const Call *call, Tcl_Obj *dict, Trunk *trunks, size_t count)
{
    Tcl_Obj *list = Tcl_NewListObj(0, NULL);
    qsort(trunks, count, sizeof *trunks, by_load);
    for (size_t i = 0; i < IBS_MIN(count, call->options[TOP]); i++) {
        Tcl_Obj *row = Tcl_NewDictObj();
        put_port(call, row, "port", trunks[i].port);
        put_number(call, row, "paths", trunks[i].load->paths);
        put_number(call, row, "destinations", trunks[i].load->destinations);
        ibs_append(list, row);
    }
    ibs_put(call->state, dict, "busiest", list);
}

/* Only ports that lead to another switch count: a host's own port always has one destination. */
static bool put_loads(const Call *call, Tcl_Obj *dict, const IbsReach *reach)
{
    const IbsGraph *graph = &call->graph;
    uint64_t *ports = calloc(graph->end_count + 1, sizeof *ports);
    Trunk *trunks = calloc(graph->exit_count + 1, sizeof *trunks);
    size_t count = 0;
    uint64_t on_idle_switches = 0;
    for (uint32_t at = 0; ports && trunks && at < graph->switch_count; at++) {
        const size_t loaded_before = count;
        const uint64_t idle_before = ports[0];
        for (uint32_t number = 1; number <= graph->switches[at].port_count; number++) {
            const IbsLoad *load = &reach->loads[graph->switches[at].first_exit + number];
            if (ibs_exit(graph, at, number)->next == IBS_NONE)
                continue;
            ports[load->destinations]++;
            if (load->paths)
                trunks[count++] = (Trunk){ibs_switch_port(graph, at, number), load};
        }
        on_idle_switches += count == loaded_before ? ports[0] - idle_before : 0;
    }
    const bool has_room = ports && trunks;
    if (has_room) {
        ibs_put(call->state, dict, "ports_by_destinations",
                histogram_obj(ports, graph->end_count + 1));
        put_number(call, dict, "ports_on_idle_switches", on_idle_switches);
        put_busiest(call, dict, trunks, count);
    }
    free(ports);
    free(trunks);
    return has_room;
}

static Tcl_Obj *verify_reach(Call *call, IbsError *error)
{
    (void)error;
    const IbsGraph *graph = &call->graph;
    IbsReach *reach = ibs_verify_reach(graph);
    if (!reach)
        return NULL;
    Tcl_Obj *dict = Tcl_NewDictObj();
    put_number(call, dict, "ends", graph->end_count);
    put_number(call, dict, "paths", reach->paths);
    put_number(call, dict, "arrived", reach->arrived);
    ibs_put(call->state, dict, "left_out",
            ports_obj(call, (const IbsPort *const *)graph->left_out, graph->left_out_count));
    ibs_put(call->state, dict, "faults", ibs_faults_obj(call->fabric, &reach->faults));
    ibs_put(call->state, dict, "hops", histograms_obj(reach->by_links, IBS_LONGEST + 1));
    ibs_put(call->state, dict, "common_nodes",
            histograms_obj(reach->common_nodes, IBS_DEEPEST + 1));
    ibs_put(call->state, dict, "common_systems",
            histograms_obj(reach->common_systems, IBS_DEEPEST + 1));
    const bool has_room = put_loads(call, dict, reach);
    ibs_reach_free(reach);
    return has_room ? dict : ibs_discard(dict);
}

static Tcl_Obj *verify_distances(Call *call, IbsError *error)
{
    (void)error;
    IbsDistances distances;
    Tcl_Obj *dict = ibs_measure_distances(&call->graph, &distances) ? Tcl_NewDictObj() : NULL;
    if (dict) {
        Tcl_Obj *roots = Tcl_NewListObj(0, NULL);
        for (uint32_t i = 0; i < distances.root_count; i++)
            ibs_append(roots,
                       ibs_node_obj(call->fabric, call->graph.switches[distances.roots[i]].node));
        ibs_put(call->state, dict, "hops",
                histogram_obj(distances.pairs_by_links, IBS_LONGEST + 1));
        put_number(call, dict, "disconnected", distances.disconnected_pairs);
        ibs_put(call->state, dict, "choices",
                histogram_obj(distances.by_choices, IBS_MAX_PORTS + 1));
        ibs_put(call->state, dict, "longest", ports_obj(call, distances.longest, IBS_LONGEST));
        ibs_put(call->state, dict, "roots", roots);
    }
    free(distances.roots);
    return dict;
}

/* ---- Deadlock. ---- */

static Tcl_Obj *loop_obj(const Call *call, const IbsDependencies *dependencies)
{
    Tcl_Obj *list = Tcl_NewListObj(0, NULL);
    for (uint32_t i = 0; i < dependencies->loop_length; i++) {
        const IbsLoopStep *step = &dependencies->loop[i];
        Tcl_Obj *dict = Tcl_NewDictObj();
        put_port(call, dict, "port", step->port);
        put_number(call, dict, "vl", step->vl);
        put_number(call, dict, "sl", step->sl);
        put_number(call, dict, "lid", step->lid);
        put_port(call, dict, "source", step->source);
        put_port(call, dict, "destination", step->destination);
        ibs_append(list, dict);
    }
    return list;
}

static void put_gap(const Call *call, Tcl_Obj *dict, const char *key, const IbsGap *gap,
                    const char *number_key)
{
    if (gap->count == 0)
        return;
    Tcl_Obj *example = Tcl_NewDictObj();
    put_number(call, example, "count", gap->count);
    put_port(call, example, "port", gap->port);
    put_number(call, example, number_key, gap->number);
    ibs_put(call->state, dict, key, example);
}

static Tcl_Obj *verify_credit(Call *call, IbsError *error)
{
    (void)error;
    const IbsCreditChoice choice = {call->options[LANES], call->options[MULTICAST],
                                    call->options[LOOPS]};
    IbsCredit credit;
    Tcl_Obj *dict = ibs_verify_credit(&call->graph, &choice, &credit) ? Tcl_NewDictObj() : NULL;
    if (dict) {
        ibs_put(call->state, dict, "loop", loop_obj(call, &credit.dependencies));
        ibs_put(call->state, dict, "sls", members_obj(credit.sls));
        ibs_put(call->state, dict, "vls", members_obj(credit.vls));
        put_number(call, dict, "ends", call->graph.end_count);
        put_number(call, dict, "ends_without_sls", credit.sources_without_sls);
        put_number(call, dict, "switches", call->graph.switch_count);
        put_number(call, dict, "switches_without_maps", credit.switches_without_maps);
        put_gap(call, dict, "sl_gap", &credit.sl_gap, "lid");
        put_gap(call, dict, "map_gap", &credit.map_gap, "in");
        put_gap(call, dict, "refused", &credit.refused, "lid");
        ibs_put(call->state, dict, "faults", ibs_faults_obj(call->fabric, &credit.faults));
    }
    ibs_credit_free(&credit);
    return dict;
}

static bool get_roots(const Call *call, uint32_t *roots, uint32_t *count, IbsError *error)
{
    IbsPortList list;
    if (!ibs_get_ports(call->fabric, call->operand, false, &list, error))
        return false;
    bool is_valid = list.count > 0;
    for (size_t i = 0; is_valid && i < list.count; i++) {
        const uint32_t at = call->graph.index_of_node[list.ports[i]->node->id];
        uint32_t place = 0;
        while (place < *count && roots[place] != at)
            place++;
        is_valid = at != IBS_NONE;
        roots[place] = at;
        *count += place == *count;
    }
    free(list.ports);
    return is_valid || ibs_fail(error, "ADDRESS KIND", "the roots must be one or more switches");
}

static Tcl_Obj *verify_updown(Call *call, IbsError *error)
{
    uint32_t *roots = calloc(call->graph.switch_count + 1, sizeof *roots);
    uint32_t count = 0;
    IbsTurn *turns = roots && get_roots(call, roots, &count, error)
                         ? ibs_verify_updown(&call->graph, roots, count)
                         : NULL;
    Tcl_Obj *list = turns ? Tcl_NewListObj(0, NULL) : NULL;
    for (const IbsTurn *turn = turns; turns && turn < turns + call->graph.switch_count; turn++) {
        if (turn->paths == 0)
            continue;
        Tcl_Obj *dict = Tcl_NewDictObj();
        put_number(call, dict, "paths", turn->paths);
        put_port(call, dict, "down", turn->down);
        put_port(call, dict, "up", turn->up);
        put_port(call, dict, "source", turn->source);
        put_port(call, dict, "destination", turn->destination);
        put_number(call, dict, "lid", turn->lid);
        ibs_append(list, dict);
    }
    free(roots);
    free(turns);
    return list;
}

/* ---- Multicast. ---- */

static Tcl_Obj *group_obj(const Call *call, const IbsGroup *group)
{
    static const char *const kinds[IBS_GROUP_FAULT_COUNT] = {"loop", "unreachable", "absorbed",
                                                             "one-way", "port-down"};
    Tcl_Obj *faults = Tcl_NewDictObj();
    for (size_t kind = 0; kind < IBS_GROUP_FAULT_COUNT; kind++) {
        if (group->faults[kind].count == 0)
            continue;
        Tcl_Obj *fault = Tcl_NewDictObj();
        put_number(call, fault, "count", group->faults[kind].count);
        put_port(call, fault, "port", group->faults[kind].port);
        put_port(call, fault, "other", group->faults[kind].other);
        ibs_put(call->state, faults, kinds[kind], fault);
    }
    Tcl_Obj *dict = Tcl_NewDictObj();
    put_number(call, dict, "mlid", group->mlid);
    put_number(call, dict, "switches", group->switches);
    put_number(call, dict, "members", group->members);
    ibs_put(call->state, dict, "faults", faults);
    return dict;
}

static Tcl_Obj *verify_multicast(Call *call, IbsError *error)
{
    (void)error;
    IbsGroups groups;
    Tcl_Obj *list = ibs_verify_groups(&call->graph, &groups) ? Tcl_NewListObj(0, NULL) : NULL;
    for (size_t i = 0; list && i < groups.count; i++)
        ibs_append(list, group_obj(call, &groups.list[i]));
    free(groups.list);
    return list;
}

/* ---- The method. ---- */

static const struct {
    const char *name;
    Verifier *run;
    bool reads_lfts, reads_mfts, has_operand;
} verifiers[] = {
    {"credit", verify_credit, true, false, false},
    {"distances", verify_distances, false, false, false},
    {"multicast", verify_multicast, false, true, false},
    {"reach", verify_reach, true, false, false},
    {"updown", verify_updown, true, false, true},
    {0},
};

static bool get_options(Call *call, const IbsArgs *args, IbsError *error)
{
    for (size_t option = 0; option < OPTION_COUNT; option++)
        call->options[option] = options[option].usual;
    for (Tcl_Size i = 0; i < args->count; i += 2) {
        size_t option;
        if (!ibs_get_choice(args->words[i], "option", options, sizeof options[0], &option, error))
            return false;
        if (i + 1 == args->count)
            return ibs_fail(error, "ARGUMENT", "%s needs a value", options[option].name);
        if (!ibs_get_number(args->words[i + 1], options[option].name, 0, options[option].most,
                            &call->options[option], error))
            return false;
    }
    return true;
}

bool ibs_fetch_routes(const IbsFabricObject *fabric, bool lfts, bool mfts, IbsError *error)
{
    IbsFabric *model = fabric->model;
    IbsPortList list = {0};
    bool is_listed = ibs_discover(model, error);
    for (size_t i = 0; is_listed && i < model->node_count; i++) {
        if (model->nodes[i]->type == IBS_SWITCH)
            is_listed = ibs_port_list_add(&list, model->nodes[i]->ports, error);
    }
    if (is_listed) {
        ibs_fulfil(model, ibs_wish_lft, list.ports, lfts ? list.count : 0);
        ibs_fulfil(model, ibs_wish_mft, list.ports, mfts ? list.count : 0);
    }
    free(list.ports);
    return is_listed;
}

static Tcl_Obj *fabric_verify(void *self, const IbsArgs *args, IbsError *error)
{
    Call call = {.fabric = self, .state = args->state};
    size_t row;
    if (!ibs_get_choice(args->words[0], "verifier", verifiers, sizeof verifiers[0], &row, error))
        return NULL;
    if (verifiers[row].has_operand && args->count < 2) {
        ibs_fail(error, "ARGUMENT",
                 "wrong # args: should be \"verify updown roots ?-option value ...?\"");
        return NULL;
    }
    call.operand = args->words[verifiers[row].has_operand];
    const IbsArgs rest = ibs_args_from(args, 1 + verifiers[row].has_operand);
    IBS_TRACE(&call.state->tracer, IBS_TRACE_ROUTING, IBS_LEVEL_INFORMATION, IBS_FLAG_STEP,
              "%s: started", verifiers[row].name);
    if (!get_options(&call, &rest, error) ||
        !ibs_fetch_routes(call.fabric, verifiers[row].reads_lfts,
                          verifiers[row].reads_mfts || call.options[MULTICAST], error))
        return NULL;
    const IbsEndChoice ends = {call.options[SWITCHES], call.options[AGGREGATION],
                               (uint8_t)call.options[LMC]};
    ibs_fail_memory(error);
    Tcl_Obj *result = ibs_graph_build(&call.graph, call.fabric->model, &ends)
                          ? verifiers[row].run(&call, error)
                          : NULL;
    IBS_TRACE(&call.state->tracer, IBS_TRACE_ROUTING, IBS_LEVEL_INFORMATION, IBS_FLAG_STEP,
              "%s: %s, for %u ends over %u switches", verifiers[row].name,
              result ? "done" : error->message, call.graph.end_count, call.graph.switch_count);
    ibs_graph_free(&call.graph);
    return result;
}

const IbsCommandMethod ibs_route_methods[] = {
    {"islands", ibs_fabric_islands, 0, 1, "?ports?"},
    {"paths", ibs_fabric_paths, 1, IBS_ANY_COUNT, "among|between|through argument ?argument ...?"},
    {"verify", fabric_verify, 1, IBS_ANY_COUNT,
     "credit|distances|multicast|reach|updown ?roots? ?-option value ...?"},
    {0},
};
