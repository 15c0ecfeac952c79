/* One of a session's requests, such as `smp set ...`: steps of MADs, and then a result. */
#ifndef IBS_OPERATION_H
#define IBS_OPERATION_H

#include "mad/sa.h"
#include "tcl/session_cmd.h"

typedef struct IbsOperation IbsOperation;

/* Runs when all of a step's requests are answered. It starts another step or sets the result. */
typedef bool IbsStep(IbsOperation *operation, IbsError *error);

/* What may be in flight together, in a batch. */
typedef enum { IBS_READS, IBS_RESETS, IBS_REWRITES } IbsEffect;

typedef struct {
    IbsTarget target;
    int32_t port; /* the one that a name or GUID stands for; IBS_ANY_PORT otherwise */
} IbsPlace;

struct IbsOperation {
    IbsSession *session;
    IbsEffect effect;
    IbsStep *then;

    /* As parsed. The objects belong to the caller's words. */
    Tcl_Obj *address; /* NULL for the SA */
    Tcl_Obj *values;
    IbsRequest model; /* what each request starts as */
    bool has_port, wants_raw;
    uint32_t first_lid, lid_count; /* of a forwarding table; a count of 0 means all */

    /* The current step. */
    IbsRequest *requests;
    size_t request_count, sent, answered;

    Tcl_Obj *result; /* or the error's message; holds a reference */
    Tcl_Obj *error_code;
    IbsError *lone_error; /* outside a batch, where a failure is an exception */
    IbsOperation *next_in_queue;
};

/* Each reads the words that follow `smp`, `pma`, `sa` or `lft`, and sends nothing. */
typedef bool IbsParser(IbsOperation *operation, const IbsArgs *args, IbsError *error);
IbsParser ibs_parse_smp, ibs_parse_pma, ibs_parse_sa, ibs_parse_lft;

/* Replaces the step by one of `count` copies of the model, which the caller may then adjust. */
bool ibs_begin_step(IbsOperation *operation, size_t count, IbsStep *then, IbsError *error);

/* Ends the operation. Returns true. */
bool ibs_conclude(IbsOperation *operation, Tcl_Obj *result);

/* Addresses the model, now that the place is known. */
void ibs_aim(IbsOperation *operation, const IbsPlace *place);

/* The value of one record or attribute of the operation's kind. */
Tcl_Obj *ibs_reply_obj(const IbsOperation *operation, const uint8_t *data);

#endif
