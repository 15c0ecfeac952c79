/* A fabric's method that verifies its routing. */
#include "tcl/verify.h"

static const struct {
    const char *name;
    uint64_t usual, most;
} options[] = {
    {"-switches", 0, 1}, {"-aggregation", 1, 1}, {"-lmc", 0, 7},   {"-top", 10, UINT32_MAX},
    {"-lanes", 1, 1},    {"-multicast", 0, 1},   {"-loops", 1, 1}, {0}};

static const struct {
    const char *name;
    IbsVerifier *run;
    bool reads_lfts, reads_mfts, has_operand;
} verifiers[] = {
    {"credit", ibs_report_credit, true, false, false},
    {"distances", ibs_report_distances, false, false, false},
    {"multicast", ibs_report_multicast, false, true, false},
    {"reach", ibs_report_reach, true, false, false},
    {"updown", ibs_report_updown, true, false, true},
    {0},
};

static bool get_options(IbsVerification *call, const IbsArgs *args, IbsError *error)
{
    for (size_t option = 0; option < IBS_VERIFY_OPTION_COUNT; option++)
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

static Tcl_Obj *fabric_verify(void *self, const IbsArgs *args, IbsError *error)
{
    IbsVerification call = {.fabric = self, .state = args->state};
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
                          verifiers[row].reads_mfts || call.options[IBS_VERIFY_MULTICAST], error))
        return NULL;
    const IbsEndChoice ends = {call.options[IBS_VERIFY_SWITCHES],
                               call.options[IBS_VERIFY_AGGREGATION],
                               (uint8_t)call.options[IBS_VERIFY_LMC]};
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

const IbsCommandMethod ibs_verify_methods[] = {
    {"verify", fabric_verify, 1, IBS_ANY_COUNT,
     "credit|distances|multicast|reach|updown ?roots? ?-option value ...?"},
    {0},
};
