# Measures links for the checks: reads their counters, probes them, waits, and reads again.

::ibscope::Use findings label links loss

namespace eval ::ibscope::measure {
    namespace path ::ibscope

    # Discovery has already sent this many packets over each route.
    variable credited 3

    # Returns the links as loss::survey marks them, with "probed" set if probes were sent.
    # The options are probes, interval and clear. A fabric from files is left as it is.
    proc links {fab links options} {
        variable credited
        if {[$fab session] eq ""} {
            return $links
        }
        set ports [readable $fab $links]
        set lostBefore [Lost $fab]
        $fab fetch lid-owner $ports
        if {[dict get $options clear]} {
            Clear $fab $ports
        }
        set missed [$fab sweep $ports]
        set count [expr {max([dict get $options probes] - $credited, 0)}]
        if {$count == 0 && [Lost $fab] > $lostBefore} {
            set count 100
        }
        set links [loss::survey $fab $links $count]
        if {1 in [lmap link $links {expr {[dict exists $link loss] && ![dict get $link loss dead]}}]} {
            loss::persist $fab
            $fab sweep [lmap failure $missed {dict get $failure port}]
        }
        after [expr {round([dict get $options interval] * 1000)}]
        $fab sweep $ports
        lmap link $links {dict set link probed [expr {$count > 0}]}
    }

    # Returns the ports whose counters can be asked for: those with a LID and an active way there.
    proc readable {fab links} {
        set blocked {}
        set ports {}
        foreach link $links {
            set isCut [expr {[links::inactive $link] || [dict exists $blocked [dict get $link from node_id]]}]
            if {$isCut && [$fab session] ne ""} {
                dict set blocked [dict get $link to node_id] {}
                continue
            }
            foreach port [links::ends $link] {
                if {![dict exists $port lid] || [dict get $port lid] != 0} {
                    lappend ports $port
                }
            }
        }
        return $ports
    }

    proc Lost {fab} {
        dict get [[$fab session] traffic] lost
    }

    proc Clear {fab ports} {
        foreach failure [$fab clear $ports] {
            set port [dict get $failure port]
            finding error clear-failed "Could not clear the counters of [label::port $port] ([dict get $failure reason])" \
                -ports [list $port]
        }
    }
}
