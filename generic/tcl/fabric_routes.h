/* What the methods that follow routes have in common. */
#ifndef IBS_FABRIC_ROUTES_H
#define IBS_FABRIC_ROUTES_H

#include "route/faults.h"
#include "tcl/fabric_cmd.h"

/* Discovers the fabric, and fetches every switch's tables of these kinds. */
bool ibs_fetch_routes(const IbsFabricObject *fabric, bool lfts, bool mfts, IbsError *error);

Tcl_Obj *ibs_faults_obj(const IbsFabricObject *fabric, const IbsFaults *faults);

#endif
