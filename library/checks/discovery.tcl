# What discovery could not learn, and GUIDs that do not tell nodes apart.

::ibscope::Use check inventory label text

namespace eval ::ibscope::checks::discovery {
    namespace path ::ibscope

    variable zero 0x0000000000000000

    # Why something is not known, by the failure's reason.
    variable causes {
        no-answer "does not answer"  bad-answer "gives an impossible answer"  unsupported "refuses to answer"
        too-far "is more than 63 hops away"  unreachable "cannot be reached"
    }

    proc Cause {failure} {
        variable causes
        inventory::known $causes [dict get $failure reason] "is not known"
    }

    proc Route {port} {
        if {[dict exists $port route]} {
            return " ([dict get $port route])"
        }
    }

    # A name alone may be no help, since twins often share that too.
    proc Whereabouts {fab port} {
        set text [label::port $port][Route $port]
        if {[dict get $port type] ne "switch" && ![catch {$fab peer $port} peer] && $peer ne ""} {
            append text " behind [label::port $peer]"
        }
        return $text
    }

    proc Silent {fab failures} {
        foreach failure $failures {
            set port [dict get $failure port]
            finding error silent-node "The node behind [label::port $port][Route $port] [Cause $failure]" -ports [list $port]
        }
    }

    proc Unread {fab failures} {
        set byNode {}
        foreach failure $failures {
            dict lappend byNode [dict get $failure port node_id] $failure
        }
        dict for {- group} $byNode {
            set ports [lmap failure $group {dict get $failure port}]
            set numbers [lmap port $ports {dict get $port port}]
            finding error unread-node "[Whereabouts $fab [$fab port [$fab node [lindex $ports 0]]]] [Cause [lindex $group 0]]\
                when asked for attributes, at port [text::ranges $numbers]" -ports $ports
        }
    }

    proc Raise {fab code claim ports} {
        set places [lmap port $ports {Whereabouts $fab $port}]
        finding error $code "$claim: [text::series $places [llength $places]]" -ports $ports
    }

    proc NodeGuids {fab nodes} {
        variable zero
        foreach node $nodes {
            if {[dict get $node node_guid] eq $zero} {
                Raise $fab zero-guid "A node's GUID is zero" [list [$fab port $node]]
            }
        }
        foreach twins [inventory::duplicates $nodes node_guid] {
            set guid [dict get [lindex $twins 0] node_guid]
            if {$guid ne $zero} {
                Raise $fab duplicate-node-guid "[llength $twins] nodes have the GUID $guid" [lmap node $twins {$fab port $node}]
            }
        }
    }

    # What follows from a node's own bad GUID is not told again.
    proc PortGuids {fab ports} {
        variable zero
        foreach port $ports {
            if {[dict exists $port guid] && [dict get $port guid] eq $zero && [dict get $port node_guid] ne $zero} {
                Raise $fab zero-guid "A port's GUID is zero" [list $port]
            }
        }
        foreach twins [inventory::duplicates $ports guid] {
            set guid [dict get [lindex $twins 0] guid]
            if {$guid ne $zero && ![AreOfTwins $twins]} {
                Raise $fab duplicate-port-guid "[llength $twins] ports have the GUID $guid" $twins
            }
        }
    }

    proc AreOfTwins {ports} {
        lassign [lmap key {node_guid node_id} {llength [lsort -unique [lmap port $ports {dict get $port $key}]]}] guids nodes
        expr {$guids == 1 && $nodes == [llength $ports]}
    }

    proc Mirrors {fab} {
        foreach port [dict get [$fab census] mirrors] {
            finding warning self-link "[Whereabouts $fab $port] leads to itself: it has a loopback plug,\
                or the switch behind it has the same GUID" -ports [list $port]
        }
    }

    check define discovery -scope fabric -title "Fabric Discovery" -body {fab {
        set summary [$fab discover]
        Silent $fab [dict get $summary silent]
        Unread $fab [dict get $summary unread]
    }}

    check define guids -scope fabric -title "Bad GUIDs Check" -body {fab {
        NodeGuids $fab [$fab nodes]
        PortGuids $fab [inventory::endPorts $fab]
        Mirrors $fab
    }}
}
