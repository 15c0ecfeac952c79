# The traces that --trace and --pcap ask of a command.

::ibscope::Use trace/filter tracelog

namespace eval ::ibscope::tracecommand {
    namespace path ::ibscope

    # Starts them. In a file's name, %p stands for the process id.
    proc start {command options} {
        set ::ibscope::tracelog::process $command
        if {[dict exists $options trace]} {
            set destination [dict get $options trace destination]
            tracelog start --trace {*}[lmap word $destination {string map [list %p [pid]] $word}]
            foreach filter [dict get $options trace filters] {
                tracelog enable --trace {*}$filter
            }
        }
        if {[dict exists $options pcap]} {
            tracelog start --pcap -pcap [string map [list %p [pid]] [dict get $options pcap]]
        }
        tracelog write "$command, ibscope [package present ibscope], Tcl [info patchlevel],\
            $::tcl_platform(os) $::tcl_platform(osVersion) $::tcl_platform(machine)"
    }
}
