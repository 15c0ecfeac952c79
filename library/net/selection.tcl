# Which checks ibdiagnet runs, and in what order.

::ibscope::Use check options text

namespace eval ::ibscope::net::selection {
    namespace path ::ibscope

    # The stages in their classic order. A check with any other title runs at the star.
    variable stages {
        "Input Files Check" "Fabric Discovery" "Bad GUIDs Check" "Bad GUIDs/LIDs Check" "Link State Active Check"
        "SM Info Check" "General Devices Info Report" "Performance Counters Report" "Slow Link Check"
        "Specific Link Width Check" "Specific Link Speed Check" "Partitions Check" "IPoIB Subnets Check" *
        "Link Errors Check" "Topology Matching Check" "External Options" "Extracting SL Based Routing Info"
        "Subnet Manager Check" "Fabric Qualities Report" "Credit Loops Check" "Multicast Groups Report"
    }

    # Returns the names of ibdiagnet's checks, in the order they run.
    proc ordered {} {
        variable stages
        set ranked {}
        foreach name [check names fabric links] {
            set rank [lsearch -exact $stages [dict get [check describe $name] -title]]
            lappend ranked $name [expr {$rank < 0 ? [lsearch -exact $stages *] : $rank}]
        }
        dict keys [lsort -stride 2 -index 1 -integer $ranked]
    }
}
