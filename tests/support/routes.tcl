# Helpers for the tests of ibdmchk and ibscope routes.

source [file join $env(IBSCOPE_TEST_SRCDIR) tests support topology.tcl]

# Returns OpenSM's arguments for torus-2QoS on torus:5x5.
proc torusEngine {} {
    set configuration [writeFile [file normalize torus.conf] \
        "torus 5 5 1\nxp_link 0x2000000 0x2000a00\nyp_link 0x2000000 0x2000200\n"]
    list -Q -R torus-2QoS,no_fallback --torus_config $configuration
}

# Starts a simulator whose OpenSM dumps into a directory.
proc dumping {directory fabric args} {
    sim start -fabric $fabric -dump-dir [file normalize $directory] {*}$args
}

# Returns ibdmchk's flags for the dumps in a directory.
proc dumpFlags {directory} {
    list -s $directory/opensm-subnet.lst -f $directory/opensm.fdbs -m $directory/opensm.mcfdbs
}

# Returns what Debian's ibdmchk prints.
proc legacyReport {args} {
    dict get [run {*}[legacyIbdmchk] {*}$args] stdout
}

# Returns "loop", "clean" or "none", by the verdict line of either ibdmchk.
proc verdict {report} {
    if {[regexp -line {^-E- credit loops in routing$} $report]} {
        return loop
    }
    expr {[regexp -line {^-I- no credit loops found$} $report] ? "clean" : "none"}
}

# Returns the verdict, the path counts and the histograms of either ibdmchk.
proc figures {report} {
    # Debian's splits each bar of its LMC histograms by the length of the path.
    foreach {row bar counts} [regexp -all -inline -line {^COMM= *(\d+)(.*)$} $report] {
        set report [string map [list $row "$bar [tcl::mathop::+ {*}[string map {| " "} $counts]]"] $report]
    }
    regsub -all -line {^PATH DPT.*\n} $report "" report
    set histograms [lmap {- heading rows} [regexp -all -inline {\n([A-Z-]+ NUM-[A-Z-]+)\n([\d \n]*)} $report] {
        list $heading {*}[regexp -all -inline {\d+} $rows]
    }]
    list [verdict $report] [regexp -all -inline -line {^-I- Scanned:.*$} $report] {*}$histograms
}

# Runs ibscope routes --json on a simulator or, given "", on none. Adds the status to its document.
proc routes {simulator args} {
    set child [{*}$simulator run ibscope routes --json {*}$args]
    if {[dict get $child stdout] eq ""} {
        throw {TEST CHILD} "status [dict get $child status]: [dict get $child stderr]"
    }
    dict merge [parseJson [dict get $child stdout]] [dict filter $child key status]
}

# Returns a document's status and health, and the code of each finding.
proc summary {document} {
    list [dict get $document status] [dict get $document health] {*}[lmap finding [dict get $document findings] {
        dict get $finding code
    }]
}
