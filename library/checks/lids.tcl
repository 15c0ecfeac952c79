# Ports without a LID, and ports whose ranges of LIDs overlap.

::ibscope::Use check checks/needs inventory places text

namespace eval ::ibscope::checks::lids {
    namespace path ::ibscope

    check define lids -scope fabric -title "Bad GUIDs/LIDs Check" -body {fab {
        set ports [inventory::endPorts $fab]
        set unassigned {}
        set ranges {}
        foreach port $ports {
            if {[isAssigned $port]} {
                set lid [dict get $port lid]
                lappend ranges [list $lid [expr {$lid + (1 << [inventory::known $port lmc 0]) - 1}] $port]
            } elseif {[dict exists $port lid]} {
                lappend unassigned $port
            }
        }
        Unassigned $unassigned $ranges
        set overlaps [Overlaps $ranges]
        foreach batch [places::batches $overlaps] {
            Duplicates $fab $batch
        }
        checks::needs::facts $fab $ports lid "the LIDs"
        if {[llength $unassigned] + [llength $overlaps] == 0} {
            check report "Every port has a LID of its own."
        }
    }}

    # Returns whether a port is known to have a unicast LID. Until it gets one it shows 0 or 0xffff.
    proc isAssigned {port} {
        expr {[dict exists $port lid] && [dict get $port lid] > 0 && [dict get $port lid] < 0xc000}
    }

    proc Unassigned {ports ranges} {
        if {[llength $ports] == 0} return
        if {[llength $ranges] == 0} {
            finding error no-lid "No port has a LID: no subnet manager has set this fabric up" -ports $ports
        } else {
            finding error no-lid "The subnet manager has given no LID to [places::some $ports]; see its log" -ports $ports
        }
    }

    # Returns the lists of ranges that are joined by overlaps.
    proc Overlaps {ranges} {
        set clusters {}
        set cluster {}
        set top 0
        foreach range [concat [lsort -integer -index 0 $ranges] [list {0x20000 0}]] {
            lassign $range first last
            if {$first > $top} {
                if {[llength $cluster] > 1} {
                    lappend clusters $cluster
                }
                set cluster {}
            }
            lappend cluster $range
            set top [expr {max($top, $last)}]
        }
        return $clusters
    }

    proc Duplicates {fab clusters} {
        set ports [lmap range [concat {*}$clusters] {lindex $range 2}]
        set first [lindex $clusters 0]
        set lid [lindex $first 1 0]
        set claim "LID $lid belongs to more than one port"
        if {[llength $clusters] > 1} {
            set claim "[llength $ports] ports have LIDs that others have too, for instance LID $lid"
        }
        finding error duplicate-lid "$claim: [places::some $first [list [namespace which Owner] $fab]].\
            Have the subnet manager sweep" -ports $ports
    }

    proc Owner {fab range} {
        lassign $range first last port
        string cat [places::exact $fab $port] [expr {$last > $first ? " with LIDs $first-$last" : ""}]
    }
}
