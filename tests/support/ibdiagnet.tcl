# Helpers for the tests and benchmarks of ibdiagnet.

source [file join $env(IBSCOPE_TEST_SRCDIR) tests support topology.tcl]

# Runs ibdiagnet --json on a simulator, and returns its document with the exit status added.
# Options of the simulator's run method may come first.
proc survey {simulator args} {
    set options {}
    while {[lindex $args 0] in {-env -preload -host}} {
        set args [lassign $args option value]
        lappend options $option $value
    }
    set child [$simulator run {*}$options ibdiagnet --json --interval 0 -o out {*}$args]
    if {[dict get $child stdout] eq ""} {
        throw {TEST CHILD} "status [dict get $child status]: [dict get $child stderr]"
    }
    dict merge [parseJson [dict get $child stdout]] [dict filter $child key status stderr]
}

# Returns a line for each warning and error of a document: its code and its ports, all sorted.
proc faults {document} {
    join [lsort [lmap finding [dict get $document findings] {
        if {[dict get $finding severity] eq "note"} continue
        list [dict get $finding code] {*}[lsort [lmap port [dict get $finding ports] {portName $port}]]
    }]] \n
}

# Returns the options of a simulator's run method under which the test transport follows these rules.
proc tampered {args} {
    list -preload [list [supportFile tamper.so]] -env [dict create MAD_TAMPER [join $args \n]]
}
