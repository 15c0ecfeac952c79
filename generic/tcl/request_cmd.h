/* A session's methods that send requests: smp, pma, sa, lft and batch. */
#ifndef IBS_REQUEST_CMD_H
#define IBS_REQUEST_CMD_H

#include "tcl/binding.h"

extern const IbsCommandMethod ibs_request_methods[];

#endif
