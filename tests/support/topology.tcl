# Helpers for the tests of ibscope topology and its formats.

source [file join $env(IBSCOPE_TEST_SRCDIR) tests support ibdiagpath.tcl]
source [file join $env(IBSCOPE_TEST_SRCDIR) tests support extension.tcl]
source [file join $env(IBSCOPE_TEST_SRCDIR) tests support legacy.tcl]

# Runs ibscope topology --json on a simulator or, given "", on none. Adds the status to its document.
proc topology {simulator args} {
    set child [{*}$simulator run ibscope topology --json {*}$args]
    if {[dict get $child stdout] eq ""} {
        throw {TEST CHILD} "status [dict get $child status]: [dict get $child stderr]"
    }
    dict merge [parseJson [dict get $child stdout]] [dict filter $child key status]
}

# Returns what every format must keep of a document's nodes and links.
proc shape {document} {
    list [lmap node [dict get $document nodes] {dict filter $node key name node_guid type port_count}] \
        [lsort [lmap link [dict get $document links] {
            list [dict filter $link key width speed] \
                [lsort [lmap end {from to} {dict filter [dict get $link $end] key name node_guid guid port lid}]]
        }]]
}
