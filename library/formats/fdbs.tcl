# Writes a .fdbs in ibdiagnet's dialect: every switch's forwarding table.

namespace eval ::ibscope::formats::fdbs {
    # Fetches what the file needs and writes it. Returns the failures; their switches are left out.
    proc write {fab channel} {
        $fab write fdbs $channel
    }
}
