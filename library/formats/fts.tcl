# Writes every switch's forwarding table as dump_fts does.

namespace eval ::ibscope::formats::fts {
    # Fetches what the file needs and writes it. Returns the failures; their switches are left out.
    proc write {fab channel} {
        $fab write fts $channel
    }
}
