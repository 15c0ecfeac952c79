/* A fabric's method "index". */
#ifndef IBS_FABRIC_INDEX_H
#define IBS_FABRIC_INDEX_H

#include "tcl/fabric_cmd.h"

Tcl_Obj *ibs_fabric_index(void *self, const IbsArgs *args, IbsError *error);

#endif
