/* ibscope::process: child processes, with the control that Tcl's exec lacks. */
#ifndef IBS_PROCESS_CMD_H
#define IBS_PROCESS_CMD_H

#include <tcl.h>

int ibs_process_init(Tcl_Interp *interp);

#endif
