# A site script: says where each cable is in the machine room, and adds a check of the site's own.
#
#     ibdiagpath --script racks.tcl node00001 node00011
#
# Copy it to /etc/ibscope/ or ~/.config/ibscope/ to have every command load it.

namespace eval site {
    # Name patterns, and where those nodes are. A real site would read this from its inventory.
    variable positions {
        node0000[1-4] "rack A1"     leaf00 "rack A1, U42"
        node0000[5-8] "rack A2"     leaf01 "rack A2, U42"
        node00009     "rack B1"     leaf02 "rack B1, U42"
        node0001[0-2] "rack B1"     leaf03 "rack B2, U42"
        node0001[3-6] "rack B2"     spine* "rack S1"
    }

    # Returns where a port's node is.
    proc position {port} {
        variable positions
        foreach {pattern position} $positions {
            if {[string match $pattern [dict get $port name]]} {
                return $position
            }
        }
        return "an unknown rack"
    }
}

annotation set path hop -tag racks {
    path note "[site::position [dict get $event from]] to [site::position [dict get $event to]]"
}

annotation set finding raised -tag racks {
    foreach port [dict get $event ports] {
        finding annotate "[dict get $port name] is in [site::position $port]"
    }
}

check define site-mtu -scope links -title "Site MTU Policy" -body {{fab links} {
    foreach link $links {
        if {[dict get $link mtu] < 2048} {
            finding warning small-mtu "The MTU is [dict get $link mtu]; this site wants 2048 or more" \
                -ports [list [dict get $link from] [dict get $link to]]
        }
    }
    check report "Checked the MTU of [llength $links] links."
}}
