# Writes a .psl: the SL from each end port to each LID.

namespace eval ::ibscope::formats::psl {
    # Fetches what the file needs and writes it. Returns the failures; unknown paths have no row.
    proc write {fab channel} {
        $fab write psl $channel
    }
}
