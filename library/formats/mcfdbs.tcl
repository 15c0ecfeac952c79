# Writes a .mcfdbs in ibdiagnet's dialect: every switch's multicast table.

namespace eval ::ibscope::formats::mcfdbs {
    # Fetches what the file needs and writes it. Returns the failures; their switches are left out.
    proc write {fab channel} {
        $fab write mcfdbs $channel
    }
}
