/* A fabric's methods `sift` and `headroom`. */
#ifndef IBS_FABRIC_SIFT_H
#define IBS_FABRIC_SIFT_H

#include "tcl/binding.h"

IbsMethodProc ibs_fabric_sift, ibs_fabric_headroom;

#endif
