# One run of a classic diagnostic command: its sections, its log, its findings and its exit code.

::ibscope::Use check connect divert files findings lifecycle report/classic report/fold report/json

namespace eval ::ibscope::diagnosis {
    namespace path ::ibscope

    # command, options, fabric, directory, log, stages, results, prints, the title "shown" last,
    # and a "heading" that is still to be printed. Of the open section: the findings "heard", the same
    # by "kinds", whether it "spoke", and its "idle" line for if it does not. The results and entries
    # of checks that ran "ahead", and the "gaps": postponed notes of checks that could do nothing.
    variable run {}

    # Starts a run, and runs a script that prepares it in the caller's frame. Nothing is printed
    # until that has succeeded, so that bad input gives just its one line.
    proc begin {command options fab preparation} {
        variable run
        set run [dict create command $command options $options fabric $fab directory [Directory $options] \
            log {} stages {} results {} prints 0 heard {} kinds {} idle "" spoke 0 busy 0 ahead {} gaps {} \
            -screen {} -fold 0 -postpone 0]
        if {[dict exists $options html]} {
            Use report/html/diagnosis
            report::html::page::vet $options
        }
        section Preparation setup -quiet {
            lifecycle::enter $command $options fabric $fab
            try {
                uplevel 1 $preparation
            } on error {message details} {
                progress ""
                lifecycle::leave $command fabric $fab
                return -options $details $message
            }
        }
        dict set run prints [expr {![dict get $options json]}]
        if {[dict get $run prints] && [llength [dict get $run log]]} {
            progress ""
            puts [join [dict get $run log] \n]
        }
    }

    # Prints text and keeps it for the log.
    proc say {text} {
        variable run
        dict lappend run log $text
        if {[dict get $run busy]} {
            progress ""
        }
        if {[dict get $run prints]} {
            puts $text
        }
    }

    # Like "say", for what follows the last section.
    proc closing {text} {
        Settle
        say $text
    }

    # Shows what the run is busy with, on a terminal only, until the next line is printed.
    proc progress {text} {
        variable run
        if {[dict exists [chan configure stderr] -mode]} {
            puts -nonewline stderr "\r\x1b\[K$text"
            flush stderr
            dict set run busy [expr {$text ne ""}]
        }
    }

    # Sets how findings are shown. -screen is a command that gets each finding, and returns it as it
    # counts, or "". With -fold N, a check's findings of one kind past the first N become one line. With
    # -postpone 1, a check that lacks all its data has no section, and is listed after the last check.
    proc configure {args} {
        variable run
        set run [dict merge $run $args]
        return
    }

    # Runs a script as a section of the report. A -quiet one shows only if it has something to say.
    proc section {title name args} {
        Open $title [expr {[lindex $args 0] eq "-quiet"}]
        uplevel 1 [list [namespace which findings::gather] $name [namespace code Hear] [lindex $args end]]
        Close $title
    }

    # Runs the named checks. ARGUMENTS maps each scope to a list of runs, each a suffix for the title
    # and then the body's arguments. A check that is among the SKIPPED only keeps its title.
    proc checks {names arguments {skipped {}}} {
        variable run
        foreach name $names {
            set check [check describe $name]
            if {[llength [unmet $name [dict get $run options]]]} continue
            foreach words [dict get $arguments [dict get $check -scope]] {
                set title [dict get $check -title][lindex $words 0]
                progress "-I- $title ..."
                if {$name in $skipped} {
                    Skip $name $title
                } else {
                    Check $name $title [dict get $check -quiet] [lrange $words 1 end]
                }
            }
        }
        section "Not Checked" gaps -quiet {
            foreach finding [dict get $run gaps] {
                findings::emit finding finding $finding
            }
        }
        dict set run gaps {}
    }

    # Runs a check before its turn, and returns its findings. They are reported in its turn.
    proc ahead {name args} {
        variable run
        dict set run ahead $name entries {}
        dict set run ahead $name result [Run $name [list Keep $name] $args]
        dict get $run ahead $name result findings
    }

    # Returns the options that a check needs, and that are not among these.
    proc unmet {name options} {
        lmap key [dict get [check describe $name] -needs] {expr {[dict exists $options $key] ? [continue] : $key}}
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

    # Returns those of them that did a part of their work.
    proc partlyChecked {} {
        variable run
        lsort -unique [lmap result [dict get $run results] {
            if {[dict get $result status] ne "not-checked"} continue
            if {[llength [dict get $result lines]] + [llength [dict get $result findings]] < 2} continue
            dict get $result check
        }]
    }

    # Returns 1 if a finding is as severe as --fail-on says, else 0.
    proc status {} {
        variable run
        findings::status [findings] [dict get $run options fail-on]
    }

    # Returns the directory of the run's files, or "" if it writes none.
    proc directory {} {
        variable run
        dict get $run directory
    }

    # Returns the path of one of the command's files, such as "pm". It is empty if the run writes
    # none, or if that file is one of the run's inputs.
    proc path {extension} {
        variable run
        if {[dict get $run directory] eq ""} return
        set path [file join [dict get $run directory] [dict get $run command].$extension]
        if {![files::isAmong $path [connect::inputs [dict get $run options]]]} {
            return $path
        }
        say [report::classic::line info "Not replacing $path, which is an input."]
    }

    # Writes one of the command's files, if it has a path.
    proc write {extension lines} {
        set path [path $extension]
        if {$path ne ""} {
            files::write $path $lines
        }
    }

    # Calls the handlers for the command's end, which may still raise findings.
    proc leave {exitCode} {
        variable run
        section "Site Scripts" site -quiet {
            lifecycle::leave [dict get $run command] fabric [dict get $run fabric] findings [findings] exit_code $exitCode
        }
    }

    # Ends the report with the verdict, writes the log and any page, and prints any JSON, with the command's members.
    # The DOCUMENT may have "known" findings, which were left out but count for the health.
    proc end {exitCode verdict members document} {
        variable run
        set ranks [lmap finding [findings] {findings::rank [dict get $finding severity]}]
        set rank [tcl::mathfunc::max [expr {$exitCode > 1 ? 2 : 0}] {*}$ranks]
        set level [lindex {info warning error} $rank]
        set health [Health $rank [dict get [dict merge {known {}} $document] known]]
        closing [report::classic::stages [dict get $run stages]]\n
        set log [path log]
        if {$log ne ""} {
            say [report::classic::line info "The log is $log"]
        }
        if {[dict exists $run options html]} {
            say [report::classic::line info "The page is [dict get $run options html]"]
        }
        say [report::classic::line info [format "Done. Run time was %.2f seconds." \
            [expr {([clock microseconds] - $::ibscope::cli::started) / 1e6}]]]
        say [report::classic::line $level $verdict]
        set document [dict replace $document exit_code $exitCode health $health verdict $verdict \
            checks [dict get $run results] findings [findings]]
        if {[dict get $run options json]} {
            divert::print [json::document [dict get $run command] \
                [dict merge {exit_code number health string verdict string} $members {checks {array check}}] $document]
        }
        if {$log ne ""} {
            files::write $log [dict get $run log]
        }
        if {[dict exists $run options html]} {
            report::html::diagnosis::write [dict get $run command] [dict get $run fabric] [dict get $run options] $document
        }
        return $exitCode
    }

    proc Health {rank known} {
        variable run
        set rank [tcl::mathfunc::max $rank {*}[lmap finding $known {findings::rank [dict get $finding severity]}]]
        set isPartial [expr {[llength [unchecked]] || "skipped" in [lmap result [dict get $run results] {dict get $result status}]}]
        lindex [list [expr {$isPartial ? "partly-checked" : "healthy"}] warnings unhealthy] $rank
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
                Settle
                say [report::classic::heading $title]
                dict set run spoke 0
            }
            dict set run shown $title
        }
    }

    proc Run {name listener arguments} {
        variable run
        check run $name -options [lifecycle::public [dict get $run options]] -listener [namespace code $listener] {*}$arguments
    }

    proc Keep {name entry} {
        variable run
        dict set run ahead $name entries [list {*}[dict get $run ahead $name entries] $entry]
    }

    proc Check {name title isQuiet arguments} {
        variable run
        Open $title [expr {$isQuiet || [dict get $run -postpone]}]
        set gaps [llength [dict get $run gaps]]
        if {[dict exists $run ahead $name]} {
            set result [dict get $run ahead $name result]
            foreach entry [dict get $run ahead $name entries] {
                Sort $entry
            }
        } else {
            set result [Run $name Sort $arguments]
        }
        set said [expr {[llength [dict get $result lines]] + [llength [dict get $run heard]] + [llength [dict get $run gaps]] - $gaps}]
        if {!$isQuiet && $said == 0} {
            Heading
            set others [expr {[llength [dict get $result findings]] ? " that is not left out" : ""}]
            dict set run idle "Nothing to report$others."
        }
        dict lappend run results [dict set result title $title]
        Close $title
    }

    # The heading is still to be printed while a check has said nothing.
    proc Sort {entry} {
        variable run
        if {[dict get $run -postpone] && [dict exists $run heading]
                && [dict exists $entry finding] && [dict get $entry finding code] eq "not-checked"} {
            dict lappend run gaps [dict get $entry finding]
        } else {
            Hear $entry
        }
    }

    proc Skip {name title} {
        variable run
        Open $title 0
        Print [report::classic::line info "Skipped ($name)."]
        dict lappend run results [dict create check $name title $title status skipped lines {}]
        Close $title
    }

    proc Close {title} {
        variable run
        Traffic
        dict for {- findings} [dict get $run kinds] {
            set rest [lrange $findings [dict get $run -fold] end]
            if {[llength $rest] && [dict get $run prints]} {
                puts [report::fold::findings $rest [expr {[dict get $run directory] ne ""}]]
            }
        }
        if {![dict exists $run heading]} {
            dict update run stages stages {dict lappend stages $title {*}[dict get $run heard]}
        }
        set run [dict replace [dict remove $run heading] heard {} kinds {}]
    }

    proc Hear {entry} {
        variable run
        Traffic
        set kind [dict get $entry kind]
        if {$kind eq "finding"} {
            Finding [dict get $entry finding]
        } elseif {$kind ne "verbose" || [dict get $run options verbose]} {
            Heading
            Print [report::classic::entry $entry]
        }
    }

    # The log has every finding, folded or not.
    proc Finding {finding} {
        variable run
        if {[llength [dict get $run -screen]] && [set finding [{*}[dict get $run -screen] $finding]] eq ""} return
        set text [report::classic::entry [dict create kind finding finding $finding]]
        Heading
        dict lappend run heard $finding
        if {[dict get $run -fold] && [dict get $finding code] ne "not-checked"} {
            set kind [dict filter $finding key severity code]
            dict update run kinds kinds {dict lappend kinds $kind $finding}
            if {[llength [dict get $run kinds $kind]] > [dict get $run -fold]} {
                dict lappend run log $text
                return
            }
        }
        Print $text
    }

    # Checks may share a title, and that one has nothing to report holds only if none has.
    proc Print {text} {
        variable run
        dict set run spoke 1
        say $text
    }

    proc Settle {} {
        variable run
        set idle [dict get $run idle]
        dict set run idle ""
        if {$idle ne "" && ![dict get $run spoke]} {
            say [report::classic::line info $idle]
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
