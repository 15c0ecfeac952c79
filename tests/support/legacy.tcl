# How to run the legacy tools, for tests and benchmarks that compare with them. They have memory
# errors of their own, so they are kept from the sanitizers.

# Returns the directory of Debian's ibutils, which ./bootstrap unpacks unless the system has it.
proc legacyDirectory {} {
    foreach directory [list $::env(IBSCOPE_TEST_SRCDIR)/.deps/usr/bin /usr/bin] {
        if {[file executable $directory/ibdmchk]} {
            return $directory
        }
    }
    throw {TEST DEPENDENCY} "Debian's ibutils is missing: run ./bootstrap"
}

# Returns the command that runs its ibdmchk. That crashes after its verdict, so its output is not buffered.
proc legacyIbdmchk {} {
    list env -u LD_PRELOAD stdbuf -oL [legacyDirectory]/ibdmchk
}

# Returns the options and the command that run its ibdiagnet on a simulator.
proc legacyIbdiagnet {args} {
    list -preload [list [supportFile directed.so]] \
        sh -c {LD_PRELOAD=${LD_PRELOAD#*libasan*:} PATH=$0:$PATH exec ibdiagnet "$@"} [legacyDirectory] {*}$args
}
