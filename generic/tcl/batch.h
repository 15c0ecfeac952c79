/* Runs a session's operations, one or many, through the engine. */
#ifndef IBS_BATCH_H
#define IBS_BATCH_H

#include "tcl/operation.h"

/* smp, pma, sa, lft and batch. */
extern const IbsCommandMethod ibs_request_methods[];

/* Where to send a service's MADs for an address. Names and GUIDs may need a discovery. */
bool ibs_locate(IbsSession *session, Tcl_Obj *text, IbsService service, IbsPlace *place,
                IbsError *error);

#endif
