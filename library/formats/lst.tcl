# Writes a .lst in ibdiagnet's dialect: one line for each link.

::ibscope::Use inventory text

namespace eval ::ibscope::formats::lst {
    namespace path {::ibscope ::ibscope::inventory}

    variable types {switch SW adapter CA router Rt}
    variable states {Down DWN Init INI Armed ARM Active ACT}
    variable speeds {SDR 2.5 DDR 5 QDR 10 FDR10 FDR10 FDR 14 EDR 25 HDR 50 NDR 100 XDR 200}

    # Returns the file's lines.
    proc lines {fab} {
        variable states
        variable speeds
        set layouts [dict map {id node} [inventory::nodes $fab] {Layout $node}]
        set lines [caveats $fab #]
        foreach link [inventory::links $fab] {
            set state [known $states [known [dict get $link from] state ""] ???]
            lappend lines "[End $layouts [dict get $link from]] [End $layouts [dict get $link to]]\
                PHY=[known $link width ??] LOG=$state SPD=[known $speeds [known $link speed ""] ??]"
        }
        return $lines
    }

    # Returns an end's fields, without the description, as in "-Type SW -Ports 24 ...".
    proc fields {node port} {
        set words [split [End [dict create [dict get $node node_id] [Layout [dict remove $node description]]] $port]]
        list -Type [lindex $words 1] {*}[concat {*}[lmap word [lsearch -all -inline $words *:*] {split -$word :}]]
    }

    # What all of a node's ends share, around the port's GUID. Braces would end the description.
    proc Layout {node} {
        variable types
        set description [string map {\{ ( \} )} [text::printable [known $node description ""]]]
        list [dict get $types [dict get $node type]] \
            [format "Ports:%02x SystemGUID:%016llx NodeGUID:%016llx" [dict get $node port_count] \
                [known $node system_guid [dict get $node node_guid]] [dict get $node node_guid]] \
            [format "VenID:%08X DevID:%04X Rev:%08X {%s}" [known $node vendor_id 0] [known $node device_id 0] \
                [known $node revision 0] $description]
    }

    proc End {layouts port} {
        lassign [dict get $layouts [dict get $port node_id]] type before after
        set lid [known $port lid 0]
        if {$type eq "CA" && $lid != 0 && $lid == [known $port sm_lid 0]} {
            append type -SM
        }
        format "{ %s %s PortGUID:%s %s LID:%04X PN:%02X }" $type $before \
            [string range [known $port guid [dict get $port node_guid]] 2 end] $after $lid [dict get $port port]
    }
}
