# Runs one script in the tests' environment, with its output shown and no time limit.
#
#   tclsh script.tcl BUILDDIR SCRIPT ?ARG ...?

source [file dirname [info script]]/environment.tcl

# Runs the script, and exits with 1 if it fails.
proc ::runner::runScript {builddir script args} {
    set scratch [newScratch]
    try {
        exec {*}[environment [file normalize $builddir] $scratch] \
            [info nameofexecutable] [file normalize $script] {*}$args <@stdin >@stdout 2>@stderr
        set status 0
    } trap CHILDSTATUS {} {
        set status 1
    } finally {
        file delete -force $scratch
    }
    exit $status
}

::runner::runScript {*}$argv
