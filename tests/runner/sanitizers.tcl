# Runs tests under ASan and UBSan. Reports go to files, so that one from a child process is seen
# even if the test expected that child to fail.

# Returns the environment variables that a sanitizer build needs; none for another build.
proc ::runner::sanitizerSettings {builddir reports} {
    variable srcdir
    set libasan [string trim [readFile $builddir/test-support/libasan-path]]
    if {$libasan eq ""} {
        return {}
    }
    # Errors abort. Leaks leave the exit status alone, since the runtime also enters programs that
    # are not ours. GCC's UBSan writes only to stderr, so ASan files a report of its abort.
    set common "log_path='$reports/report':abort_on_error=1:exitcode=0"
    set suppressions $srcdir/tests/runner/asan.supp
    return [dict create \
        LD_PRELOAD $libasan \
        ASAN_OPTIONS "$common:handle_abort=1:suppressions='$suppressions'" \
        UBSAN_OPTIONS "$common:print_stacktrace=1"]
}

# Returns the reports in a directory: every error, and each leak that our own code allocated.
proc ::runner::sanitizerReports {reports} {
    set found {}
    foreach path [glob -nocomplain -directory $reports *] {
        set report [readFile $path]
        if {[regexp {ERROR: AddressSanitizer|runtime error:|CHECK failed} $report]} {
            lappend found $report
        } else {
            lappend found {*}[OwnLeaks $report]
        }
    }
    return $found
}

# Tcl and the simulator's preload keep memory until exit, even what they allocate on our behalf.
proc ::runner::OwnLeaks {report} {
    lmap leak [split [string map {\n\n \0} $report] \0] {
        if {![regexp {leak of .*/generic/\w+/\w+\.c} $leak]
                || [regexp -line {^ *#1 .*(libtcl|libumad2sim)} $leak]} {
            continue
        }
        set leak
    }
}
