# What the tests of the extension start with, in place of harness.tcl.

source [file join $env(IBSCOPE_TEST_SRCDIR) tests support harness.tcl]

# Returns a script that first sources live.tcl.
proc liveScript {script} {
    return "[list source [file join $::env(IBSCOPE_TEST_SRCDIR) tests support live.tcl]]\n$script"
}

# Like simTcl, with tamper.so preloaded and all that live.tcl defines.
proc live {simulator args} {
    simTcl $simulator -preload [list [supportFile tamper.so]] {*}[lrange $args 0 end-1] \
        [liveScript [lindex $args end]]
}

# Evaluates a script as live does, on a simulator of its own with these options.
proc liveOn {options script} {
    set simulator [sim start {*}$options]
    try {
        live $simulator $script
    } finally {
        $simulator stop
    }
}

# Runs a script as live does, and returns what metered does.
proc liveMetered {simulator script} {
    set file [writeFile [$simulator directory]/metered.tcl \
        "package require ibscope; namespace import ibscope::*\n[liveScript $script]"]
    set result [metered $simulator -preload [list [supportFile tamper.so]] [info nameofexecutable] $file]
    if {[dict get $result status] != 0} {
        throw {TEST CHILD} [dict get $result stderr]
    }
    return $result
}

# Writes a net file, whose lines may be indented, and returns its path.
proc netFile {name text} {
    writeFile [file join [temporaryDirectory] $name.net] [regsub -all -line {^ +} [string trim $text] {}]\n
}
