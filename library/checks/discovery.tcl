# What discovery could not learn.

::ibscope::Use check inventory label places text

namespace eval ::ibscope::checks::discovery {
    namespace path ::ibscope

    # Why something is not known, by the failure's reason.
    variable causes {
        no-answer "does not answer"  bad-answer "gives an impossible answer"  unsupported "refuses to answer"
        too-far "is more than 63 hops away"  unreachable "cannot be reached"
    }

    proc Cause {failure} {
        variable causes
        inventory::known $causes [dict get $failure reason] "is not known"
    }

    proc Silent {fab failures} {
        foreach failure $failures {
            set port [dict get $failure port]
            finding error silent-node "The node behind [label::port $port][places::route $port] [Cause $failure]" -ports [list $port]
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
            finding error unread-node "[places::exact $fab [$fab port [$fab node [lindex $ports 0]]]] [Cause [lindex $group 0]]\
                when asked for attributes, at port [text::ranges $numbers]" -ports $ports
        }
    }

    check define discovery -scope fabric -title "Fabric Discovery" -quiet 1 -body {fab {
        set summary [$fab discover]
        Silent $fab [dict get $summary silent]
        Unread $fab [dict get $summary unread]
    }}
}
