# Where the legacy tools are, for tests and benchmarks that compare with them.

# Returns the path of Debian's ibdmchk, which ./bootstrap unpacks unless the system has it.
proc legacyIbdmchk {} {
    foreach path [list $::env(IBSCOPE_TEST_SRCDIR)/.deps/usr/bin/ibdmchk /usr/bin/ibdmchk] {
        if {[file executable $path]} {
            return $path
        }
    }
    throw {TEST DEPENDENCY} "Debian's ibdmchk is missing: run ./bootstrap"
}
