# What to do about the findings: one action for each piece of advice, with the places it applies to.

::ibscope::Use findings label net/advice report/fold text

namespace eval ::ibscope::net::actions {
    namespace path ::ibscope

    # More places than this with the same advice are folded into one action.
    variable apart 3

    # What a cable that loses packets causes at its own ports.
    variable causes {link-dead link-lossy}
    variable symptoms {counter-growth counters-unreadable counter-saturated counter-limit unread-node vl15-dropped}

    # What follows, anywhere in the fabric, from a finding of another kind.
    variable consequences {
        no-master   {no-lid link-inactive end-left-out output-incomplete}
        silent-node {unexplored}
        unread-node {no-table output-incomplete}
    }

    # Returns the actions for the warnings and errors, the worst first. Each has a severity, the
    # advice, where, the codes of its findings, the number of places, and their ports.
    proc plan {fab findings} {
        variable apart
        set actions {}
        dict for {advice places} [ByAdvice $fab [WithoutSymptoms [WithoutConsequences $findings]]] {
            set places [dict values $places]
            foreach group [expr {[llength $places] > $apart ? [list $places] : [lmap place $places {list $place}]}] {
                set action [Action $fab $advice $group]
                lappend actions $action [findings::rank [dict get $action severity]]
            }
        }
        lmap {action rank} [lsort -stride 2 -index 1 -integer -decreasing $actions] {set action}
    }

    # A cause that a site has made less than an error stands for nothing else.
    proc WithoutConsequences {findings} {
        variable consequences
        set following {}
        foreach finding $findings {
            if {[dict get $finding severity] eq "error" && [dict exists $consequences [dict get $finding code]]} {
                dict set following [dict get $finding code] [dict get $consequences [dict get $finding code]]
            }
        }
        set codes [concat {*}[dict values $following]]
        lmap finding $findings {expr {[dict get $finding code] in $codes ? [continue] : $finding}}
    }

    # Returns the findings that call for action, those that name a bad cable first.
    proc WithoutSymptoms {findings} {
        variable causes
        variable symptoms
        set first [lmap finding $findings {
            expr {[dict get $finding code] in $causes && [dict get $finding severity] ne "note" ? $finding : [continue]}
        }]
        set explained {}
        foreach finding $first {
            foreach port [dict get $finding ports] {
                dict set explained [Key $port] {}
            }
        }
        concat $first [lmap finding $findings {
            set code [dict get $finding code]
            if {[dict get $finding severity] eq "note" || $code in $causes} continue
            if {$code in $symptoms && [dict exists $explained [Key [lindex [dict get $finding ports] 0]]]} continue
            set finding
        }]
    }

    # A site's check may give a node for a port.
    proc Key {port} {
        dict filter $port key node_id port
    }

    # Returns a dict by advice, of dicts by place, of lists of findings.
    proc ByAdvice {fab findings} {
        set groups {}
        foreach finding $findings {
            set place [lsort [lmap port [dict get $finding ports] {Key $port}]]
            dict update groups [net::advice::about $finding] places {dict lappend places $place $finding}
            unset places
        }
        return $groups
    }

    proc Action {fab advice places} {
        set findings [concat {*}$places]
        set severities [lmap finding $findings {dict get $finding severity}]
        set ports [concat {*}[lmap place $places {dict get [lindex $place 0] ports}]]
        dict create severity [expr {"error" in $severities ? "error" : "warning"}] advice $advice \
            where [Where $fab $places] codes [lsort -unique [lmap finding $findings {dict get $finding code}]] \
            places [llength $places] ports $ports
    }

    proc Where {fab places} {
        set sets [lmap place $places {dict get [lindex $place 0] ports}]
        set cables [lmap ports $sets {IsCable $fab $ports}]
        if {[llength $sets] > 1} {
            set noun [expr {0 in $cables ? "places" : "cables"}]
            return "[llength $sets] $noun, at [report::fold::ports [concat {*}[lmap ports $sets {lrange $ports 0 0}]] 120]"
        }
        set ports [lindex $sets 0]
        if {[lindex $cables 0]} {
            return [label::cable [dict create from [lindex $ports 0] to [lindex $ports 1]]]
        } elseif {[llength $ports] == 0} {
            return "The fabric"
        }
        expr {[llength $ports] > 4 ? [report::fold::ports $ports 120] : [text::series [lmap port $ports {label::port $port}]]}
    }

    proc IsCable {fab ports} {
        expr {[llength $ports] == 2 && ![catch {$fab peer [lindex $ports 0]} peer] && [Key $peer] eq [Key [lindex $ports 1]]}
    }
}
