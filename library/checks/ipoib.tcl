# Whether both ends of a path can join an IPoIB broadcast group.

::ibscope::Use check checks/needs checks/partitions label

namespace eval ::ibscope::checks::ipoib {
    namespace path ::ibscope

    # Gb/s for each of the SA's rate codes.
    variable rates {
        2 2.5  3 10  4 30  5 5  6 20  7 40  8 60  9 80  10 120  11 14  12 56  13 112  14 168
        15 25  16 100  17 200  18 300  19 28  20 50  21 400  22 600  23 800  24 1200
    }

    check define ipoib -scope path -title "Path IPoIB Check" -body {{fab path} {
        set all [broadcasts [checks::needs::held $fab "the files hold no multicast groups" {$fab groups}]]
        set shared [lsort -unique -integer [checks::partitions::bases [checks::partitions::shared $fab $path]]]
        if {[llength $shared] == 0} {
            check report "Without a shared partition there is no IPoIB subnet to join."
            return
        }
        set ends [list [dict get $path source] [dict get $path destination]]
        checks::needs::facts $fab [lmap port $ends {expr {[dict get $port type] eq "switch" ? [continue] : $port}}] \
            gbps "the link's rate"
        set joinable 0
        foreach base $shared {
            foreach group [broadcasts [$fab broadcast $base]] {
                lappend all $group
                check report [describe $group]
                incr joinable [Admits $group $ends]
            }
        }
        if {$joinable} return
        RequireView $fab $shared
        if {[llength $all] == 0} {
            finding note no-ipoib "The fabric has no IPoIB broadcast group"
        } else {
            finding error no-ipoib-group "There is no IPoIB subnet that both [label::port [lindex $ends 0]] and\
                [label::port [lindex $ends 1]] can join" -ports $ends
        }
    }}

    # Returns the broadcast groups among MCMemberRecords, each once, with its "protocol" and "base".
    proc broadcasts {records} {
        set groups {}
        foreach record $records {
            if {[regexp {^ff12:([46])01b:([[:xdigit:]]+)::ffff:ffff$} [dict get $record MGID] -> version key]} {
                dict set groups [dict get $record MGID] \
                    [dict merge $record [dict create protocol IPv$version base [expr {"0x$key" & 0x7fff}]]]
            }
        }
        dict values $groups
    }

    # Returns a group's line in the classic report.
    proc describe {group} {
        format "Subnet: %s PKey:0x%04x QKey:0x%08x MTU:%dByte rate:%sGbps SL:0x%02x" [dict get $group protocol] \
            [dict get $group base] [dict get $group Q_Key] [expr {128 << min([dict get $group MTU], 5)}] \
            [gbps $group] [dict get $group SL]
    }

    # Returns a group's rate in Gb/s, or "?" for a code that we do not know.
    proc gbps {group} {
        variable rates
        expr {[dict exists $rates [dict get $group Rate]] ? [dict get $rates [dict get $group Rate]] : "?"}
    }

    proc Admits {group ends} {
        set subnet "the [dict get $group protocol] subnet of PKey [label::pkey [dict get $group base]]"
        if {([dict get $group P_Key] & 0x7fff) != [dict get $group base]} {
            finding warning ipoib-pkey "The group of $subnet carries another key, [label::pkey [dict get $group P_Key]]"
        }
        set admits 1
        foreach port $ends {
            # A switch's port 0 has no link, and so no rate of its own.
            if {[dict get $port type] ne "switch" && [gbps $group] ne "?" && [dict get $port gbps] < [gbps $group]} {
                finding warning ipoib-rate "[label::port $port] runs at [label::gbps [dict get $port gbps]], too slow\
                    to join $subnet at [label::gbps [gbps $group]]" -ports [list $port]
                set admits 0
            }
        }
        return $admits
    }

    # The SA shows a port only the groups of its own partitions.
    proc RequireView {fab shared} {
        if {[$fab local] eq ""} {
            check skip "the files do not say from which port the groups were seen"
        }
        set visible [checks::partitions::bases [$fab pkeys [$fab local]]]
        foreach base $shared {
            if {$base ni $visible} {
                check skip "the local port is not in partition [label::pkey $base], so the SA hides its groups; run this on the source"
            }
        }
    }
}
