# The .pm file of the classic tools: the counters of each port.

::ibscope::Use counters label text

namespace eval ::ibscope::formats::pm {
    namespace path ::ibscope

    # Returns the file's lines. Ports whose counters were not read are left out.
    proc lines {fab ports} {
        set rule [string repeat - 80]
        # Most counters are zero, and a fabric has very many.
        set layouts [concat {*}[lmap {name classic step} [counters::classic] {list $name "$classic = 0x" "$classic = 0x0"}]]
        set lines {}
        foreach port $ports {
            try {
                set values [$fab counters $port]
            } trap IBSCOPE {} {
                continue
            }
            lappend lines $rule [text::printable [label::classic $port]] $rule
            foreach {name start zero} $layouts {
                if {[dict exists $values $name]} {
                    set value [dict get $values $name]
                    lappend lines [expr {$value ? "$start[format %lx $value]" : $zero}]
                }
            }
        }
        return $lines
    }
}
