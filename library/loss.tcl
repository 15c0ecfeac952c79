# Finds the cable that loses management packets, by probing directed routes.

::ibscope::Use links

namespace eval ::ibscope::loss {
    namespace path ::ibscope

    # Three losses, sent one at a time so that our own load cannot be the cause, condemn a route.
    variable condemning 3
    variable mostProbes 11100

    # Sends COUNT probes to the far end of every route. Returns the links, with a key "loss" on each
    # that is at fault (sent, lost, dead) and "behind" on each that can only be reached across one.
    # A survey that is SUSPICIOUS, since something was lost before, does not stop at COUNT.
    proc survey {fab links count {suspicious 0}} {
        set session [$fab session]
        set routes [lmap link $links {Across $link}]
        set faults {}
        foreach route [FarEnds $routes] {
            if {[Behind $faults $route] ne ""} continue
            if {$suspicious || $count > 0 && [dict get [$session probe [Address $route] -count $count -losses 1 -window 4] lost]} {
                set faults [dict merge $faults [Confirm $session $route]]
            }
        }
        lmap link $links route $routes {Marked $link $route $faults}
    }

    # After a lost request: returns {route loss} for the first cable at fault on the way out of a
    # port, or to it if ACROSS is 0. Returns "" if there is none.
    proc locate {fab port across} {
        if {![dict exists $port route]} return
        set route [expr {$across ? [Across [dict create from $port]] : [Exits $port]}]
        if {[llength $route]} {
            Confirm [$fab session] $route
        }
    }

    # Makes every later read persist, ten more times, since some link drops packets.
    proc persist {fab} {
        variable persisting
        set session [$fab session]
        if {![info exists persisting($session)]} {
            set persisting($session) 1
            $session configure -retries [expr {min(([dict get [$session configure] -retries] + 1) * 11 - 1, 1000)}]
        }
        $fab retry
    }

    # Returns the port by which a route's last hop leaves.
    proc lastExit {fab route} {
        $fab port [Address [lrange $route 0 end-1]] [lindex $route end]
    }

    proc Address {route} {
        return dr:[join $route ,]
    }

    proc Exits {port} {
        lindex [codec address [dict get $port route]] 1
    }

    # The route that ends by crossing the link. An adapter passes nothing on, so its cable is
    # crossed from the other side.
    proc Across {link} {
        set from [dict get $link from]
        if {[dict get $from type] ne "switch" && [llength [Exits $from]]} {
            return [Exits $from]
        }
        list {*}[Exits $from] [dict get $from port]
    }

    proc Begins {route prefix} {
        expr {[lrange $route 0 [llength $prefix]-1] eq $prefix}
    }

    proc FarEnds {routes} {
        set inner {}
        foreach route $routes {
            dict set inner [lrange $route 0 end-1] {}
        }
        lmap route [lsort -unique $routes] {
            if {[dict exists $inner $route] || [llength $route] > 63} continue
            set route
        }
    }

    proc Behind {faults route} {
        foreach faulty [dict keys $faults] {
            if {[Begins $route $faulty]} {
                return $faulty
            }
        }
    }

    proc Marked {link route faults} {
        set faulty [Behind $faults $route]
        if {$faulty eq $route} {
            dict set link loss [dict get $faults $faulty]
        } elseif {$faulty ne ""} {
            dict set link behind 1
        }
        return $link
    }

    proc Serial {session route count} {
        variable condemning
        $session probe [Address $route] -count $count -losses $condemning
    }

    # A route loses whatever its beginning loses. So the blame moves back while the shorter route
    # is condemned too, which gets many more probes, so that luck does not clear it.
    proc Confirm {session route} {
        variable condemning
        variable mostProbes
        set tally [Serial $session $route $mostProbes]
        if {[dict get $tally lost] < $condemning} return
        while {[llength $route] > 1} {
            set shorter [Serial $session [lrange $route 0 end-1] \
                [expr {min(max(20 * [dict get $tally sent], 300), 30000)}]]
            if {[dict get $shorter lost] < $condemning} break
            set route [lrange $route 0 end-1]
            set tally $shorter
        }
        dict create $route [WithLife $session $route $tally]
    }

    # Three losses in a row are common on a link that still passes a third of its packets.
    proc WithLife {session route tally} {
        if {[dict get $tally lost] == [dict get $tally sent]} {
            set brief [expr {min([dict get [$session configure] -timeout], 100)}]
            dict for {key more} [$session probe [Address $route] -count 100 -answers 1 -window 4 -timeout $brief] {
                dict incr tally $key $more
            }
        }
        dict set tally dead [expr {[dict get $tally lost] == [dict get $tally sent]}]
    }
}
