# The .pm file of the classic tools: the counters of each port.

::ibscope::Use counters label text

namespace eval ::ibscope::formats::pm {
    namespace path ::ibscope

    # Returns the file's lines. Ports whose counters were not read are left out.
    proc lines {fab ports} {
        set rule [string repeat - 80]
        set lines {}
        foreach port $ports {
            try {
                set values [$fab counters $port]
            } trap IBSCOPE {} {
                continue
            }
            lappend lines $rule [text::printable [label::classic $port]] $rule
            foreach {name classic step} [counters::classic] {
                if {[dict exists $values $name]} {
                    lappend lines [format "%s = 0x%llx" $classic [dict get $values $name]]
                }
            }
        }
        return $lines
    }
}
