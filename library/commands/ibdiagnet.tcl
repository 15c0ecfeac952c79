# ibdiagnet: what is wrong with this fabric?

::ibscope::Use cli classic diagnosis measure net/selection

namespace eval ::ibscope::commands::ibdiagnet {
    namespace path ::ibscope

    proc Main {options arguments} {
        if {[llength $arguments]} {
            options::refuse "unexpected argument \"[lindex $arguments 0]\"; a file is read with --from"
        }
        set options [Switches [classic::reconcile $options]]
        set fab [classic::fabric $options]
        diagnosis::begin ibdiagnet $options $fab {
            classic::remarkOnPort $fab $options
            $fab discover
        }
        diagnosis::section "Measurement" counters -quiet {
            set links [measure::links $fab [$fab links] $options [measure::lost $fab]]
        }
        diagnosis::checks [dict create fabric [list [list "" $fab]] links [list [list "" $fab $links]]] \
            [net::selection::ordered]
        diagnosis::leave [diagnosis::status]
        diagnosis::end [diagnosis::status] "Verdict: [llength [diagnosis::findings]] findings." {} {}
    }

    # A check's -needs asks whether an option is there, so these three are absent unless given.
    proc Switches {options} {
        dict filter $options script {key value} {expr {$key ni {routes updown vlr} || $value}}
    }

    cli::define ibdiagnet -main Main -style words \
        -summary "Check the whole fabric, and list what to do about each fault." \
        -usage {[OPTIONS]} \
        -options [dict merge {
            routes {flags -r help "Also check the routes: every pair of hosts, credit loops and multicast."}
            updown {flags -u help "With -r: apply the up/down rule instead of the full check for credit loops."}
            vlr    {flags -vlr help "Read the SL of every path and the SL-to-VL tables, for -r and the .psl and .slvl files."}
        } [classic::options 10 1]] \
        -notes {
            Exit codes: 0 healthy, perhaps with warnings; 1 unhealthy; 2 bad usage;
            3 the fabric does not answer; 4 the local port is unusable; 5 a file cannot
            be used; 6 a site script or plug-in fails to load; 7 internal error.
        }
}
