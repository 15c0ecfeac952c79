#ifndef IBS_FABRIC_TABULATE_H
#define IBS_FABRIC_TABULATE_H

#include "tcl/binding.h"

Tcl_Obj *ibs_fabric_tabulate(void *self, const IbsArgs *args, IbsError *error);

#endif
