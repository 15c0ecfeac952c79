# Writes a .slvl: the SL-to-VL tables of every linked port of a switch.

namespace eval ::ibscope::formats::slvl {
    # Fetches what the file needs and writes it. Returns the failures; unknown maps have no row.
    proc write {fab channel} {
        $fab write slvl $channel
    }
}
