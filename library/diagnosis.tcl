# One run of a classic diagnostic command: its sections, its log, its findings and its exit code.

::ibscope::Use annotation check divert files findings report/classic report/json

namespace eval ::ibscope::diagnosis {
    namespace path ::ibscope

    # command, options, fabric, directory, log, stages, results, prints, the title "shown" last,
    # and a "heading" that is still to be printed.
    variable run {}

    # Starts a run, and runs a script that prepares it in the caller's frame. Nothing is printed
    # until that has succeeded, so that bad input gives just its one line.
    proc begin {command options fab preparation} {
        variable run
        set run [dict create command $command options $options fabric $fab directory [Directory $options] \
            log {} stages {} results {} prints 0]
        if {[dict get $options json]} {
            divert::begin
        }
        section Preparation setup -quiet {
            annotation exec ibscope enter [dict create command $command options [Public $options] fabric $fab]
            try {
                uplevel 1 $preparation
            } on error {message details} {
                annotation exec ibscope exit [dict create command $command fabric $fab]
                return -options $details $message
            }
        }
        dict set run prints [expr {![dict get $options json]}]
        if {[dict get $run prints] && [llength [dict get $run log]]} {
            puts [join [dict get $run log] \n]
        }
    }

    # Prints text and keeps it for the log.
    proc say {text} {
        variable run
        dict lappend run log $text
        if {[dict get $run prints]} {
            puts $text
        }
    }

    # Runs a script as a section of the report. A -quiet one shows only if it has something to say.
    proc section {title name args} {
        Open $title [expr {[lindex $args 0] eq "-quiet"}]
        set entries [uplevel 1 [list [namespace which findings::gather] $name [namespace code Hear] [lindex $args end]]]
        Close $title [findings::among $entries]
    }

    # Runs the named checks, in order. ARGUMENTS maps each scope to a list of runs, each a
    # suffix for the title and then the body's arguments.
    proc checks {arguments {names ""}} {
        variable run
        set options [dict get $run options]
        if {[llength [info level 0]] == 2} {
            set names [check names {*}[dict keys $arguments]]
        }
        foreach name $names {
            set check [check describe $name]
            if {[llength [lmap key [dict get $check -needs] {expr {[dict exists $options $key] ? [continue] : 1}}]]} continue
            foreach words [dict get $arguments [dict get $check -scope]] {
                set title [dict get $check -title][lindex $words 0]
                Open $title [dict get $check -quiet]
                set result [check run $name -options [Public $options] -listener [namespace code Hear] {*}[lrange $words 1 end]]
                if {![dict get $check -quiet] && [llength [dict get $result lines]] + [llength [dict get $result findings]] == 0} {
                    say [report::classic::line info "Nothing to report."]
                }
                dict lappend run results [dict set result title $title]
                Close $title [dict get $result findings]
            }
        }
    }

    # Returns all findings so far.
    proc findings {} {
        variable run
        concat {*}[dict values [dict get $run stages]]
    }

    # Returns the names of the checks that lacked their data.
    proc unchecked {} {
        lsort -unique [lmap finding [findings] {
            if {[dict get $finding code] ne "not-checked"} continue
            dict get $finding check
        }]
    }

    # Returns 1 if a finding is as severe as --fail-on says, else 0.
    proc status {} {
        variable run
        set level [dict get $run options fail-on]
        foreach finding [findings] {
            if {$level ne "never" && [findings::rank [dict get $finding severity]] >= [findings::rank $level]} {
                return 1
            }
        }
        return 0
    }

    # Writes one of the command's files, such as "pm", unless the run writes none.
    proc write {extension lines} {
        variable run
        if {[dict get $run directory] ne ""} {
            files::write [file join [dict get $run directory] [dict get $run command].$extension] $lines
        }
    }

    # Calls the handlers for the command's end, which may still raise findings.
    proc leave {exitCode} {
        variable run
        section "Site Scripts" site -quiet {
            annotation exec ibscope exit [dict create command [dict get $run command] \
                fabric [dict get $run fabric] findings [findings] exit_code $exitCode]
        }
    }

    # Ends the report with the verdict, writes the log and prints any JSON, with the command's members.
    proc end {exitCode verdict members document} {
        variable run
        set ranks [lmap finding [findings] {findings::rank [dict get $finding severity]}]
        set rank [tcl::mathfunc::max [expr {$exitCode > 1 ? 2 : 0}] {*}$ranks]
        set level [lindex {info warning error} $rank]
        set health [lindex [list [expr {[llength [unchecked]] ? "partly-checked" : "healthy"}] warnings unhealthy] $rank]
        say [report::classic::stages [dict get $run stages]]\n
        if {[dict get $run directory] ne ""} {
            say [report::classic::line info "The log is [file join [dict get $run directory] [dict get $run command].log]"]
        }
        say [report::classic::line info [format "Done. Run time was %.2f seconds." \
            [expr {([clock microseconds] - $::ibscope::cli::started) / 1e6}]]]
        say [report::classic::line $level $verdict]
        if {[dict get $run options json]} {
            divert::end
            puts [json::document [dict get $run command] [dict merge {exit_code number health string verdict string} $members {
                checks {array {object {check string title string status string lines {array string}}}}
            }] [dict merge $document [dict create exit_code $exitCode health $health verdict $verdict \
                checks [dict get $run results] findings [findings]]]]
        }
        write log [dict get $run log]
        return $exitCode
    }

    # Site scripts have no use for the keys.
    proc Public {options} {
        dict remove $options m_key sm_key -given
    }

    # A shared /tmp would let others plant links under the files' names.
    proc Directory {options} {
        if {[dict exists $options directory]} {
            return [files::directory [dict get $options directory]]
        } elseif {[dict exists $options from] && [llength [dict get $options from]]} {
            return
        } elseif {[file isdirectory /var/cache/ibutils] && [file writable /var/cache/ibutils]} {
            return /var/cache/ibutils
        }
        foreach {variable below} {XDG_CACHE_HOME {} HOME .cache} {
            if {[info exists ::env($variable)] && [string match /* $::env($variable)]} {
                return [files::directory [file join $::env($variable) $below ibscope]]
            }
        }
        throw {IBSCOPE FILE WRITE} "there is no directory for the log: set HOME, or name one with -o"
    }

    proc Open {title isQuiet} {
        variable run
        dict set run heading $title
        if {!$isQuiet} {
            Heading
        }
    }

    proc Heading {} {
        variable run
        if {[dict exists $run heading]} {
            set title [dict get $run heading]
            dict unset run heading
            if {![dict exists $run shown] || [dict get $run shown] ne $title} {
                say [report::classic::heading $title]
            }
            dict set run shown $title
        }
    }

    proc Close {title findings} {
        variable run
        Traffic
        if {![dict exists $run heading]} {
            dict update run stages stages {dict lappend stages $title {*}$findings}
        }
        dict unset run heading
    }

    proc Hear {entry} {
        variable run
        Traffic
        if {[dict get $entry kind] ne "verbose" || [dict get $run options verbose]} {
            Heading
            say [report::classic::entry $entry]
        }
    }

    # Under -v the session logs each MAD.
    proc Traffic {} {
        variable run
        set session [[dict get $run fabric] session]
        if {$session ne ""} {
            foreach line [$session log] {
                say [report::classic::line verbose $line]
            }
        }
    }
}
