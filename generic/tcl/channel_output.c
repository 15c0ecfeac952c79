#include "tcl/channel_output.h"

#include <errno.h>

/* Looked up each time, since a channel that is made of scripts may close between two writes. */
static Tcl_Channel find(const IbsChannelOutput *channel)
{
    int mode = 0;
    Tcl_Channel found = Tcl_GetChannel(channel->interp, Tcl_GetString(channel->name), &mode);
    return mode & TCL_WRITABLE ? found : NULL;
}

static bool deliver(void *context, const char *bytes, size_t length)
{
    IbsChannelOutput *channel = context;
    Tcl_Channel found = find(channel);
    if (found && Tcl_Write(found, bytes, (Tcl_Size)length) >= 0)
        return true;
    channel->cause = found ? Tcl_GetErrno() : EBADF;
    return false;
}

bool ibs_channel_open(IbsChannelOutput *channel, IbsState *state, Tcl_Obj *word, IbsError *error)
{
    *channel = (IbsChannelOutput){
        .output = {.deliver = deliver, .context = channel}, .interp = state->interp, .name = word};
    return find(channel) || ibs_fail(error, "ARGUMENT", "\"%s\" is no channel open for writing",
                                     Tcl_GetString(word));
}

bool ibs_channel_finish(IbsChannelOutput *channel, IbsError *error)
{
    if (ibs_output_flush(&channel->output))
        return true;
    ibs_fail(error, "FILE WRITE", "cannot write %s: %s", Tcl_GetString(channel->name),
             Tcl_ErrnoMsg(channel->cause));
    error->file = Tcl_GetString(channel->name);
    return false;
}
