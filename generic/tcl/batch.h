/* Runs a session's operations, one or many, through the engine. */
#ifndef IBS_BATCH_H
#define IBS_BATCH_H

#include "tcl/operation.h"

/* It must not move once it has started. */
typedef struct {
    IbsSession *session;
    IbsOperation *operations;
    size_t count, started;
    bool writes;
    IbsOperation *queue_head, *queue_tail; /* those with requests still to send */
    IbsSaAddress sa;
    IbsJob job;
} IbsBatch;

bool ibs_batch_init(IbsBatch *batch, IbsSession *session, size_t capacity, IbsError *error);
void ibs_batch_free(IbsBatch *batch);

/* Reads a request, such as `smp get ...`, and sends nothing. */
bool ibs_batch_add(IbsBatch *batch, const IbsArgs *words, IbsError *error);

/* To its end; or as far as it goes without waiting, except for addresses that need looking up. */
void ibs_batch_run(IbsBatch *batch);
IbsProgress ibs_batch_poll(IbsBatch *batch);

Tcl_Obj *ibs_batch_outcomes(const IbsBatch *batch);

/* Where to send a service's MADs for an address. Names and GUIDs may need a discovery. */
bool ibs_locate(IbsSession *session, Tcl_Obj *text, IbsService service, IbsPlace *place,
                IbsError *error);

#endif
