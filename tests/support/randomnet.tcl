# Seeded random fabrics of 8-port switches with routes, path SLs and SL-to-VL tables, as dicts:
#
#   ends    name -> {switch port}, port 0 for a switch      trunks  {switch port} -> {switch port}
#   lids    name -> its LIDs                                routes  switch -> LID -> port
#   sls     name -> LID -> SL                               maps    {switch in out} -> 16 VLs

namespace eval randomnet {
    proc Below {limit} {
        expr {int(rand() * $limit)}
    }

    proc Pick {items} {
        lindex $items [Below [llength $items]]
    }

    # Returns the fabric for a seed. Its routes are shortest ones, and then some are corrupted.
    proc make {seed} {
        expr {srand($seed * 7919)}
        set net [Cabled [expr {3 + [Below 8]}]]
        dict set net lmc [expr {[Below 4] == 0}]
        set lid 0
        foreach name [dict keys [dict get $net ends]] {
            incr lid 2
            dict set net lids $name [lrange [list $lid [expr {$lid + 1}]] 0 [expr {[string match h* $name] && [dict get $net lmc]}]]
        }
        Corrupted [WithLanes [Routed $net]]
    }

    # Returns each switch's distance from one.
    proc distances {net origin} {
        set distances [list $origin 0]
        for {set i 0} {$i < [dict size $distances]} {incr i} {
            set at [lindex [dict keys $distances] $i]
            foreach far [dict values [dict filter [dict get $net trunks] key "$at *"]] {
                set distances [dict merge $distances [list [lindex $far 0] [expr {[dict get $distances $at] + 1}]] $distances]
            }
        }
        return $distances
    }

    # Writes the fabric as a .lst, .fdbs, .psl and .slvl, and returns their paths.
    proc write {net} {
        set links [dict get $net trunks]
        dict for {name place} [dict filter [dict get $net ends] key h*] {
            lappend links [list $name 1] $place $place [list $name 1]
        }
        writeFile net.lst [join [lmap {a b} $links {string cat "[End $net {*}$a] [End $net {*}$b] PHY=4x LOG=ACT SPD=10\n"}] ""]
        writeFile net.fdbs [join [lmap {at table} [dict get $net routes] {
            string cat "dump_ucast_routes: Switch 0x[Guid $net $at]\n" {*}[lmap {lid out} $table {
                format "0x%04X : %s\n" $lid [expr {$out == 255 ? "UNREACHABLE" : [format "%03d  : 01   : yes" $out]}]
            }]
        }] ""]
        writeFile net.psl [join [lmap {name table} [dict get $net sls] {
            join [lmap {lid sl} $table {string cat "0x[Guid $net $name] $lid $sl\n"}] ""
        }] ""]
        writeFile net.slvl [join [lmap {place vls} [dict get $net maps] {
            lassign $place at in out
            string cat "0x[Guid $net $at] $in $out [lmap {even odd} $vls {format 0x%x%x $even $odd}]\n"
        }] ""]
        list net.lst net.fdbs net.psl net.slvl
    }

    proc Guid {net name} {
        format %016x [expr {0x1000 + [lindex [dict get $net lids $name] 0]}]
    }

    proc End {net name port} {
        set guid [Guid $net $name]
        format "{ %s SystemGUID:$guid NodeGUID:$guid PortGUID:$guid VenID:0002C9 DevID:0000 Rev:00000000 {$name} LID:%04X PN:%02X }" \
            [expr {[string match h* $name] ? "CA Ports:01" : "SW Ports:08"}] [lindex [dict get $net lids $name] 0] $port
    }

    # A ring or a chain, with some more cables (a switch's own ports may be joined), and hosts.
    proc Cabled {count} {
        set net {trunks {} ends {}}
        set free {}
        for {set i 0} {$i < $count} {incr i} {
            dict set net ends s$i [list s$i 0]
            foreach port {3 4 5 6 7 8} {
                lappend free [list s$i $port]
            }
        }
        set cables {}
        for {set i [expr {[Below 4] == 0}]} {$i < $count} {incr i} {
            lappend cables [list s$i 1] [list s[expr {($i - 1) % $count}] 2]
        }
        set free [lmap item [lsort -real -index 0 [lmap place $free {list [expr {rand()}] $place}]] {lindex $item 1}]
        set extra [expr {2 * [Below 3]}]
        foreach {a b} [concat $cables [lrange $free 0 $extra-1]] {
            dict set net trunks $a $b
            dict set net trunks $b $a
        }
        foreach place [lrange $free $extra [expr {$extra + 2 + [Below [expr {2 * $count}]]}]] {
            dict set net ends h[incr hosts] $place
        }
        return $net
    }

    proc Routed {net} {
        set switches [dict keys [dict get $net ends] s*]
        dict for {name place} [dict get $net ends] {
            set distances [distances $net [lindex $place 0]]
            foreach lid [dict get $net lids $name] {
                foreach at $switches {
                    set nearer [lmap {near far} [dict filter [dict get $net trunks] key "$at *"] {
                        if {[dict get $distances [lindex $far 0]] < [dict get $distances $at]} {lindex $near 1} else continue
                    }]
                    dict set net routes $at $lid [expr {[llength $nearer] ? [Pick $nearer] : [lindex $place 1]}]
                }
            }
        }
        return $net
    }

    proc WithLanes {net} {
        set vls [expr {2 + [Below 6]}]
        set isPlain [Below 2]
        foreach name [dict keys [dict get $net ends]] {
            foreach lid [concat {*}[dict values [dict get $net lids]]] {
                dict set net sls $name $lid [Below 4]
            }
        }
        foreach at [dict keys [dict get $net ends] s*] {
            for {set i 0} {$i < 72} {incr i} {
                set row [lmap sl {0 1 2 3} {expr {$isPlain ? $sl % $vls : [Below $vls]}}]
                dict set net maps [list $at [expr {$i / 8}] [expr {$i % 8 + 1}]] [lrepeat 4 {*}$row]
            }
        }
        return $net
    }

    proc Corrupted {net} {
        set switches [dict keys [dict get $net routes]]
        set lids [concat {*}[dict values [dict get $net lids]]]
        for {set i [Below 8]} {$i > 1} {incr i -1} {
            dict set net routes [Pick $switches] [Pick $lids] [Pick {0 1 1 2 2 3 4 5 6 7 8 9 255}]
        }
        set forgotten [Pick $lids]
        foreach at [expr {[Below 10] ? {} : $switches}] {
            dict set net routes $at $forgotten 255
        }
        return $net
    }
}
