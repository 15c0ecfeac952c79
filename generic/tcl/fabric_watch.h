/* A fabric's methods for those who sweep it again and again. */
#ifndef IBS_FABRIC_WATCH_H
#define IBS_FABRIC_WATCH_H

#include "tcl/binding.h"

IbsMethodProc ibs_fabric_inherit, ibs_fabric_recheck; /* fabric_watch.c */
IbsMethodProc ibs_fabric_rates, ibs_fabric_series;    /* fabric_series.c */

#endif
