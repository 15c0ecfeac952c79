# Slurm's host lists, such as node[001-004,007],login.

namespace eval ::ibscope::hostlist {
    # Returns the host list of some names. They must hold no comma, bracket or blank.
    proc compress {names} {
        set groups {}
        foreach name [lsort -unique $names] {
            if {[regexp {^(.*[^0-9])([0-9]{1,9})([^0-9]*)$} $name -> prefix digits suffix]} {
                dict lappend groups [list $prefix $suffix] $digits
            } else {
                dict set groups [list $name] {}
            }
        }
        join [lmap {affixes numbers} $groups {
            lassign $affixes prefix suffix
            string cat $prefix [expr {[llength $numbers] > 1 ? "\[" : ""}] [Ranges $numbers] \
                [expr {[llength $numbers] > 1 ? "\]" : ""}] $suffix
        }] ,
    }

    # A range pads its numbers to the width of its first.
    proc Ranges {numbers} {
        set runs {}
        set next ""
        foreach digits [lsort -command [namespace code Compare] $numbers] {
            if {$digits eq $next} {
                lset runs end 1 $digits
            } else {
                lappend runs [list $digits]
            }
            set next [format %0*d [string length [lindex $runs end 0]] [expr {[scan $digits %d] + 1}]]
        }
        join [lmap run $runs {join $run -}] ,
    }

    proc Compare {a b} {
        set longer [expr {[string length $a] - [string length $b]}]
        expr {$longer ? $longer : [string compare $a $b]}
    }
}
