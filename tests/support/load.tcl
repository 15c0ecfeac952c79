# Helpers for the tests of fabrics from files.

source [file join $env(IBSCOPE_TEST_SRCDIR) tests support ibdiagpath.tcl]

set dbCsv [file join $env(IBSCOPE_TEST_SRCDIR) tests fixtures small.db_csv]

# Saves what Debian's tools say of a small fat tree, each in a file of the given name, and has
# OpenSM dump into "dumps". Returns the simulator.
proc saveFabric {commands} {
    set simulator [sim start -fabric fattree:4x2 -dump-dir [file normalize dumps]]
    dict for {name command} $commands {
        writeFile $name [dict get [$simulator run {*}$command] stdout]
    }
    return $simulator
}

# Writes bytes, and returns the path.
proc writeBytes {path bytes} {
    set channel [open $path wb]
    puts -nonewline $channel $bytes
    close $channel
    return $path
}

# Evaluates a script with the loaded files in the variable fab.
proc loaded {paths script} {
    upvar 1 fab fab
    set fab [fabric load {*}$paths]
    try {
        uplevel 1 $script
    } finally {
        $fab destroy
    }
}

# Returns some values of a dict, with "-" for those that it lacks.
proc values {dict args} {
    lmap key $args {
        if {[dict exists $dict $key]} {dict get $dict $key} else {string cat -}
    }
}

# Returns the codes of a fabric's warnings, its links, and whatever tables it has, in a fixed order.
proc contents {args} {
    loaded $args {
        set links [lmap link [$fab links] {
            lsort [lmap end {from to} {values [dict get $link $end] name port guid lid width speed}]
        }]
        set tables [lmap node [$fab nodes -type switch] {
            if {[catch {$fab lft $node} table]} continue
            list [dict get $node name] $table
        }]
        dict create warnings [lsort -unique [lmap warning [$fab warnings] {dict get $warning code}]] \
            links [lsort $links] tables [lsort $tables]
    }
}

# Returns the error code, without "IBSCOPE FILE", and the message with which files are refused.
proc rejection {args} {
    try {
        loaded $args {return loaded}
    } trap {IBSCOPE FILE} {message details} {
        return "[lindex [dict get $details -errorcode] 2] $message"
    }
}
