# Error counters at both ends of each link: what grew during the run, and what was there before.

::ibscope::Use check counters label links measure text

namespace eval ::ibscope::checks::counters {
    namespace path ::ibscope

    check define counters -scope links -title "Performance Counters Report" -body {{fab links} {
        set readable {}
        foreach port [measure::readable $fab $links] {
            dict set readable [links::key $port] {}
        }
        set read 0
        set unwatched {}
        foreach link $links {
            foreach port [links::ends $link] peer [lreverse [links::ends $link]] {
                if {![dict exists $readable [links::key $port]] || ![Examine $fab $port $peer]} continue
                incr read
                if {![dict exists [$fab growth $port] SymbolErrorCounter delta]} {
                    lappend unwatched [label::port $port]
                }
            }
        }
        if {$read} {
            check report "Read the counters of [text::count $read port]."
        }
        set unread [expr {2 * [llength $links] - $read}]
        if {$unread && [$fab session] eq ""} {
            check skip "the files hold no counters for [text::count $unread port]"
        } elseif {[dict size $readable] < 2 * [llength $links]} {
            check skip "[text::count $unread port] cannot be asked for counters: no LID, or behind a link that is not active"
        } elseif {[llength $unwatched]} {
            check skip "there is only one reading of [text::series $unwatched 4], so new errors cannot be told from old"
        }
    }}

    # What is said of a counter, worst first: its finding's severity and code, and the verdict's words.
    variable kinds {
        grew      {error   counter-growth    "counts new errors"}
        dropped   {warning vl15-dropped      "drops management packets"}
        saturated {warning counter-saturated "has a full counter, which can show no new errors"}
        limit     {warning counter-limit     "is over a counter limit"}
        rising    {note    counter-rising    "counts a few new errors"}
        old       {note    old-errors        "carries older errors"}
        cleared   {note    counter-cleared   "was cleared by someone during the run"}
    }

    # Raises at most one warning or error for the port, and one note. Returns whether it was read.
    proc Examine {fab port peer} {
        variable kinds
        try {
            $fab counters $port
        } trap {IBSCOPE UNKNOWN} {} {
            return 0
        } trap {IBSCOPE MAD TIMEOUT} {message} {
            finding error counters-unreadable "[string toupper $message 0]. Unless a cable on the way is at fault,\
                its agent hangs, or a route to its LID or back is broken: trace to it with ibdiagpath --both" \
                -ports [list $port] -summary "[label::port $port] does not answer at its LID (try --both)"
            return 0
        } trap IBSCOPE {message} {
            finding error counters-unreadable [string toupper $message 0] -ports [list $port]
            return 0
        }
        set remarks [Remarks $port [$fab growth $port]]
        foreach group {{grew dropped saturated limit} {rising old cleared}} {
            set present [lmap kind $group {expr {[dict exists $remarks $kind] ? $kind : [continue]}}]
            if {[llength $present] == 0} continue
            lassign [dict get $kinds [lindex $present 0]] severity code phrase
            set details [join [concat {*}[lmap kind $present {dict get $remarks $kind}]] ", "]
            finding $severity $code "[label::hop $port]: $details" -ports [list $port $peer] -summary \
                "the cable [label::cable [dict create from $port to $peer]] $phrase ($details at [label::port $port])"
        }
        return 1
    }

    proc Remarks {port growth} {
        set limits [concat {*}[check option limits]]
        set remarks {}
        foreach {name classic step} [::ibscope::counters::classic] {
            set reading [dict get $growth $name]
            set limit [expr {[dict exists $limits $name] ? [dict get $limits $name]
                : $step && [dict exists $limits all] ? [dict get $limits all] : ""}]
            if {![dict exists $reading value]} continue
            if {[dict exists $reading delta] && [dict get $reading delta]} {
                check report -verbose "[label::port $port]: $classic grew by [dict get $reading delta]"
            }
            if {$step || $limit ne ""} {
                foreach {kind remark} [Judge $name $reading $step $limit] {
                    dict lappend remarks $kind "$classic=[format 0x%llx [dict get $reading value]]$remark"
                }
            }
        }
        return $remarks
    }

    # The first rule that fits decides.
    proc Judge {name reading step limit} {
        set change [dict get $reading change]
        set delta [expr {[dict exists $reading delta] && $change ne "cleared" ? [dict get $reading delta] : 0}]
        if {$step && $delta >= $step} {
            list [expr {$name eq "VL15Dropped" ? "dropped" : "grew"}] " (increase by $delta)"
        } elseif {$change eq "saturated"} {
            list saturated " (overflow)"
        } elseif {$limit ne "" && [dict get $reading value] >= $limit} {
            list limit " (limit $limit)"
        } elseif {$change eq "cleared"} {
            list cleared " (cleared by someone during the run)"
        } elseif {$step && [dict get $reading value] > 0} {
            expr {$delta ? [list rising " (increase by $delta)"] : [list old [expr {$change eq "first" ? "" : " (steady)"}]]}
        }
    }
}
