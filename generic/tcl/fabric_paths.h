/* A fabric's methods for the paths of chosen hosts, and for what holds together without some
 * cables. */
#ifndef IBS_FABRIC_PATHS_H
#define IBS_FABRIC_PATHS_H

#include "tcl/binding.h"

IbsMethodProc ibs_fabric_paths, ibs_fabric_islands;

#endif
