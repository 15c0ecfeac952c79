/* What the shell needs of GNU readline, and tclreadline does not offer. */
#ifndef IBS_READLINE_CMD_H
#define IBS_READLINE_CMD_H

#include "tcl/binding.h"

Tcl_ObjCmdProc ibs_plain_history_command;

#endif
