#include "route/traffic.h"

#include <stdlib.h>
#include <string.h>

#include "mad/util.h"

bool ibs_tally_init(IbsTally *tally, const IbsGraph *graph)
{
    *tally = (IbsTally){0};
    return ibs_tree_init(&tally->tree, graph);
}

void ibs_tally_free(IbsTally *tally)
{
    ibs_tree_free(&tally->tree);
    ibs_faults_free(&tally->faults);
}

static inline bool arrives(const IbsTree *tree, const IbsEnd *source)
{
    return source->at == IBS_NONE ? source->port->peer == tree->destination->port
                                  : tree->branches[source->at].culprit == IBS_NONE;
}

/* Counts the path from a source on the tree, and returns whether it arrives. */
static inline bool count_path(IbsTally *tally, const IbsEnd *source)
{
    tally->paths++;
    if (arrives(&tally->tree, source)) {
        tally->arrived++;
        return true;
    }
    if (source->at == IBS_NONE)
        ibs_blame(&tally->faults, &tally->tree, IBS_WRONG_ARRIVAL, source->port, 0, source, 1);
    else
        ibs_blame_route(&tally->faults, &tally->tree, tally->is_unrouted, source, 1);
    return false;
}

bool ibs_follow(IbsTally *tally, const IbsEnd *source, const IbsEnd *destination)
{
    ibs_tree_grow(&tally->tree, destination, destination->lid, &source->at, 1);
    tally->is_unrouted = false;
    return count_path(tally, source);
}

/* The switches that the hosts are on, and room for a figure about each switch. */
typedef struct {
    IbsTally *tally;
    const IbsHosts *hosts;
    uint32_t *entries;
    uint32_t entry_count;
    uint64_t *figures;
} Run;

static bool start(Run *run, IbsTally *tally, const IbsHosts *hosts)
{
    const size_t places = tally->tree.graph->switch_count + 1;
    *run =
        (Run){tally, hosts, calloc(places, sizeof(uint32_t)), 0, calloc(places, sizeof(uint64_t))};
    if (!run->entries || !run->figures)
        return false;
    for (size_t i = 0; i < hosts->count; i++) {
        const uint32_t at = hosts->members[i].end->at;
        if (at != IBS_NONE && run->figures[at]++ == 0)
            run->entries[run->entry_count++] = at;
    }
    memset(run->figures, 0, places * sizeof(uint64_t));
    return true;
}

static void finish(Run *run)
{
    free(run->entries);
    free(run->figures);
}

static void grow(const Run *run, const IbsEnd *destination, uint32_t lid)
{
    ibs_tree_grow(&run->tally->tree, destination, lid, run->entries, run->entry_count);
    run->tally->is_unrouted = ibs_is_unrouted(&run->tally->tree);
}

static uint32_t exit_of(const IbsTree *tree, uint32_t at)
{
    return tree->graph->switches[at].first_exit + tree->branches[at].exit;
}

/* ---- Load. A switch's figure is the paths that it has still to pass on. ---- */

static void add_load(const Run *run, const IbsMember *destination, uint64_t *loads)
{
    const IbsTree *tree = &run->tally->tree;
    uint64_t *sent = loads + tree->graph->exit_count;
    grow(run, destination->end, destination->end->lid);
    for (size_t i = 0; i < run->hosts->count; i++) {
        const IbsMember *source = &run->hosts->members[i];
        if (source->host == destination->host || !count_path(run->tally, source->end))
            continue;
        sent[source->end - tree->graph->ends]++;
        if (source->end->at != IBS_NONE)
            run->figures[source->end->at]++;
    }
    for (uint32_t i = tree->count; i-- > 0;) {
        const uint32_t at = tree->order[i];
        if (run->figures[at] == 0)
            continue;
        loads[exit_of(tree, at)] += run->figures[at];
        if (tree->branches[at].next != IBS_NONE)
            run->figures[tree->branches[at].next] += run->figures[at];
        run->figures[at] = 0;
    }
}

uint64_t *ibs_load_among(IbsTally *tally, const IbsHosts *hosts)
{
    const IbsGraph *graph = tally->tree.graph;
    Run run;
    uint64_t *loads = start(&run, tally, hosts)
                          ? calloc((size_t)graph->exit_count + graph->end_count + 1, sizeof *loads)
                          : NULL;
    for (size_t i = 0; loads && i < hosts->count; i++)
        add_load(&run, &hosts->members[i], loads);
    finish(&run);
    return loads;
}

/* ---- Crossing. A switch's figure is whether the way on from it crosses the cut. ---- */

/* Marks the hosts whose paths to the tree's LID cross. Returns how many paths those are. */
static uint64_t mark_sources(const Run *run, const IbsCut *cut, uint32_t host, bool *sources)
{
    const IbsTree *tree = &run->tally->tree;
    for (uint32_t i = 0; i < tree->count; i++) {
        const uint32_t at = tree->order[i];
        const IbsBranch *branch = &tree->branches[at];
        run->figures[at] = branch->culprit == IBS_NONE &&
                           (cut->exits[exit_of(tree, at)] ||
                            (branch->next != IBS_NONE && run->figures[branch->next]));
    }
    uint64_t paths = 0;
    for (size_t i = 0; i < run->hosts->count; i++) {
        const IbsMember *source = &run->hosts->members[i];
        const IbsEnd *end = source->end;
        const bool is_pair = source->host != host;
        if ((!is_pair || count_path(run->tally, end)) &&
            (cut->ends[end - tree->graph->ends] ||
             (end->at != IBS_NONE && run->figures[end->at]))) {
            sources[source->host] = true;
            paths += is_pair;
        }
    }
    return paths;
}

/* The row after the last block is kept as a new one, unless it is empty or like an earlier one. */
static void file_row(IbsCutPaths *crossing, uint32_t host, uint32_t host_count)
{
    bool *row = crossing->sources + crossing->block_count * host_count;
    uint32_t pairs = 0;
    for (uint32_t source = 0; source < host_count; source++)
        pairs += row[source] && source != host;
    crossing->host_pairs += pairs;
    size_t block = 0;
    while (pairs && memcmp(crossing->sources + block * host_count, row, host_count) != 0)
        block++;
    crossing->block_of[host] = pairs ? (uint32_t)block : IBS_NONE;
    if (pairs && block == crossing->block_count)
        crossing->block_count++;
    else
        memset(row, 0, host_count);
}

bool ibs_find_crossing(IbsTally *tally, const IbsHosts *hosts, const IbsCut *cut,
                       IbsCutPaths *crossing)
{
    const uint32_t count = hosts->host_count;
    *crossing = (IbsCutPaths){.block_of = calloc(count + 1, sizeof(uint32_t))};
    Run run;
    bool has_room = start(&run, tally, hosts) && crossing->block_of;
    size_t next = 0;
    for (uint32_t host = 0; has_room && host < count; host++) {
        has_room =
            ibs_reserve(&crossing->sources, &crossing->capacity, crossing->block_count + 1, count);
        for (; has_room && next < hosts->count && hosts->members[next].host == host; next++) {
            const IbsEnd *end = hosts->members[next].end;
            for (uint32_t lid = end->lid; lid < end->lid + end->lid_count; lid++) {
                grow(&run, end, lid);
                crossing->paths += mark_sources(&run, cut, host,
                                                crossing->sources + crossing->block_count * count);
            }
        }
        if (has_room)
            file_row(crossing, host, count);
    }
    finish(&run);
    return has_room;
}

void ibs_crossing_free(IbsCutPaths *crossing)
{
    free(crossing->block_of);
    free(crossing->sources);
}
