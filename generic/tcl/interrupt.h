/* Ctrl-C in an interactive session: it ends the running command, and not the process. */
#ifndef IBS_INTERRUPT_H
#define IBS_INTERRUPT_H

#include "tcl/binding.h"

/* Creates ::ibscope::Interruptible, and calls it in an interactive tclsh. */
void ibs_interrupt_init(IbsState *state);

/* Brackets a call that may run the engine. The end is true if an interrupt has cut requests short.
 */
void ibs_interruptible_begin(IbsState *state);
bool ibs_interruptible_end(IbsState *state);

#endif
