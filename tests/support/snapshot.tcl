# Helpers for the tests of snapshots.

# Returns, as a dict from question to answer or error, all that a fabric's public methods tell.
# Directed routes belong to a live fabric only.
proc answers {fab} {
    set questions {discover nodes links local warnings groups {broadcast 0x7fff} {broadcast 0x12}}
    foreach port [$fab ports] {
        set address [dict filter $port key node_id node_guid port]
        set methods {port peer counters growth}
        if {[dict get $port port] == 0} {
            lappend methods lft mft pkeys sminfo
        } elseif {![catch {$fab peer $port} peer] && $peer ne ""} {
            lappend methods pkeys vlarb sl2vl {*}[expr {[dict get $port type] eq "switch" ? {} : "sminfo"}]
            lappend questions [list sl2vl $address 1]
        }
        lappend questions {*}[lmap method $methods {list $method $address}]
    }
    set answers {}
    foreach question $questions {
        if {[catch {$fab {*}$question} answer details]} {
            set answer [list error [dict get $details -errorcode] $answer]
        }
        dict set answers $question [regsub -all { route dr:[0-9,]*} $answer ""]
    }
    return $answers
}

# Lists the first questions that two fabrics answer differently.
proc disagreements {a b} {
    set ours [answers $a]
    set theirs [answers $b]
    lrange [lmap question [dict keys [dict merge $ours $theirs]] {
        set pair [lmap answers [list $ours $theirs] {dict values [dict filter $answers key $question]}]
        if {[lindex $pair 0] eq [lindex $pair 1]} continue
        list $question {*}$pair
    }] 0 2
}

# Returns the result of a query on a file.
proc query {path sql} {
    package require sqlite3
    sqlite3 db $path
    try {
        db eval $sql
    } finally {
        db close
    }
}
