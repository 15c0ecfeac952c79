/* Signal names, as ibscope::signal and ibscope::process take them. */
#ifndef IBS_SIGNAL_NAMES_H
#define IBS_SIGNAL_NAMES_H

#include <signal.h>
#include <tcl.h>

static inline int ibs_signal_from_obj(Tcl_Interp *interp, Tcl_Obj *name, int *number)
{
    static const struct {
        const char *name;
        int number;
    } signals[] = {
        {"SIGALRM", SIGALRM}, {"SIGCHLD", SIGCHLD},   {"SIGCONT", SIGCONT},
        {"SIGHUP", SIGHUP},   {"SIGINT", SIGINT},     {"SIGKILL", SIGKILL},
        {"SIGPIPE", SIGPIPE}, {"SIGQUIT", SIGQUIT},   {"SIGSTOP", SIGSTOP},
        {"SIGTERM", SIGTERM}, {"SIGTSTP", SIGTSTP},   {"SIGUSR1", SIGUSR1},
        {"SIGUSR2", SIGUSR2}, {"SIGWINCH", SIGWINCH}, {NULL, 0},
    };
    int index = 0;
    if (Tcl_GetIndexFromObjStruct(interp, name, signals, (int)sizeof signals[0], "signal",
                                  TCL_EXACT, &index) != TCL_OK)
        return TCL_ERROR;
    *number = signals[index].number;
    return TCL_OK;
}

#endif
