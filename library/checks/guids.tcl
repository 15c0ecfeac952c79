# GUIDs that do not tell nodes apart.

::ibscope::Use check inventory places

namespace eval ::ibscope::checks::guids {
    namespace path ::ibscope

    variable zero 0x0000000000000000

    check define guids -scope fabric -title "Bad GUIDs/LIDs Check" -body {fab {
        set nodes [$fab nodes]
        set ports [suspects $fab]
        set zeros [list \
            error zero-guid "A node's GUID is zero" [MainPorts $fab [Zero $nodes node_guid]] \
            error zero-guid "A port's GUID is zero" [Zero $ports guid] \
            warning zero-system-guid "The system GUID is zero" [MainPorts $fab [Zero $nodes system_guid]]]
        set count 0
        foreach {severity code claim holders} $zeros {
            foreach batch [places::batches $holders] {
                finding $severity $code "$claim: [places::some $batch [list places::exact $fab]]" -ports $batch
                incr count
            }
        }
        foreach {kind guid twins} [collisions $fab $nodes $ports] {
            finding error duplicate-$kind-guid "[llength $twins] ${kind}s have the GUID $guid:\
                [places::some $twins [list places::exact $fab]]" -ports $twins
            incr count
        }
        foreach port [dict get [$fab census] mirrors] {
            finding warning self-link "[places::exact $fab $port] leads to itself: it has a loopback plug,\
                or the switch behind it has the same GUID" -ports [list $port]
            incr count
        }
        if {$count == 0} {
            check report "No GUID is zero or shared."
        }
    }}

    # Returns the end ports whose GUID is zero or shared.
    proc suspects {fab} {
        variable zero
        set ports {}
        dict for {values references} [$fab index guid] {
            if {[llength $references] > 1 && [lindex $values 0] ne "" || [lindex $values 0] eq $zero} {
                lappend ports {*}[lmap reference $references {$fab port $reference}]
            }
        }
        return $ports
    }

    # Returns, for each GUID other than zero that is shared: "node" or "port", the GUID, and the ports.
    proc collisions {fab nodes suspects} {
        variable zero
        set found {}
        foreach twins [inventory::duplicates $nodes node_guid] {
            lappend found node [dict get [lindex $twins 0] node_guid] [MainPorts $fab $twins]
        }
        foreach twins [inventory::duplicates $suspects guid] {
            if {![AreOfTwins $twins]} {
                lappend found port [dict get [lindex $twins 0] guid] $twins
            }
        }
        concat {*}[lmap {kind guid ports} $found {expr {$guid eq $zero ? [continue] : [list $kind $guid $ports]}}]
    }

    proc MainPorts {fab nodes} {
        lmap node $nodes {$fab port $node}
    }

    # What follows from a node's own bad GUID is not told again.
    proc Zero {records key} {
        variable zero
        lmap record $records {
            if {![dict exists $record $key] || [dict get $record $key] ne $zero} continue
            if {$key ne "node_guid" && [dict get $record node_guid] eq $zero} continue
            set record
        }
    }

    proc AreOfTwins {ports} {
        lassign [lmap key {node_guid node_id} {llength [lsort -unique [lmap port $ports {dict get $port $key}]]}] guids nodes
        expr {$guids == 1 && $nodes == [llength $ports]}
    }
}
