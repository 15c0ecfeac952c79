# With --json, stdout holds one document, so what site scripts print meanwhile goes to stderr.

namespace eval ::ibscope::divert {
    # Sends what is written to stdout to stderr, until "end".
    proc begin {} {
        chan push stdout [namespace code Transform]
    }

    # Gives stdout back.
    proc end {} {
        chan pop stdout
    }

    proc Transform {operation channel args} {
        switch -- $operation {
            initialize {return {initialize finalize write}}
            write {Forward [lindex $args 0]}
        }
    }

    # The bytes are encoded already, and a buffer may end inside a character.
    proc Forward {bytes} {
        set encoding [chan configure stderr -encoding]
        chan configure stderr -encoding binary
        try {
            puts -nonewline stderr $bytes
        } finally {
            chan configure stderr -encoding $encoding
        }
    }
}
