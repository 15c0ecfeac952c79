/* ibscope::signal: runs a script from the event loop when a signal arrives. */
#ifndef IBS_SIGNAL_CMD_H
#define IBS_SIGNAL_CMD_H

#include <tcl.h>

int ibs_signal_init(Tcl_Interp *interp);

#endif
