# ibscope run: a script with the package loaded and its commands imported.

::ibscope::Use annotation cli connect site

namespace eval ::ibscope::commands::run {
    namespace path ::ibscope

    proc Main {options arguments} {
        set ::argv [lassign $arguments path]
        if {$path eq ""} {
            options::refuse "name the script to run"
        } elseif {[file isdirectory $path] || ![file readable $path]} {
            throw [list IBSCOPE FILE READ $path] "cannot read the script $path: no such file, or no permission"
        }
        set ::argv0 $path
        set ::argc [llength $::argv]
        annotation exec ibscope enter {command run}
        try {
            site::evaluate $path
        } trap IBSCOPE {message details} {
            return -options $details $message
        } on error {message} {
            throw [list IBSCOPE SCRIPT RUN $path] $message
        } finally {
            annotation exec ibscope exit {command run}
        }
        return 0
    }

    cli::define run -main Main -stop-at-argument 1 \
        -summary "Run a Tcl script with the package's commands imported." \
        -usage {[OPTIONS] FILE [ARGUMENT...]} \
        -options [connect::options scripts]
}
