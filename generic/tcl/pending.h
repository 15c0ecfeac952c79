/* Requests with -command: they run under Tcl's event loop, which then calls the command. */
#ifndef IBS_PENDING_H
#define IBS_PENDING_H

#include "tcl/batch.h"

/* Takes the batch over. `is_lone` passes the one outcome, and not a list of it. */
void ibs_pending_add(IbsSession *session, const IbsBatch *batch, Tcl_Obj *command, bool is_lone);

/* Waits for what must come before this batch, so that writes take effect in order. */
void ibs_pending_make_way(IbsSession *session, const IbsBatch *batch);

/* Gives up on all of a session's, and calls none of their commands. */
void ibs_pending_drop(IbsSession *session);

#endif
