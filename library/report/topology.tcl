# A topology as a summary for people, and as a JSON document.

::ibscope::Use inventory label report/json text

namespace eval ::ibscope::report::topology {
    namespace path ::ibscope

    variable members {
        exit_code number
        complete boolean
        counts {object {switches number adapters number aggregation_nodes number routers number links number}}
        nodes {array {object {
            name string node_guid string node_id number type string role string description string lid number
            port_count number system_guid string vendor_id number device_id number revision number
            chassis string route string
        }}}
        links {array json}
    }

    # Returns the summary's lines.
    proc summary {fab findings} {
        set census [$fab census]
        set lines [list [Counts [dict get $census counts]]]
        if {![dict get [$fab discover] complete]} {
            lappend lines [inventory::partialNotice $fab]
        }
        foreach paragraph [list [Rates [dict get $census rates]] [Inactive $census] [findings $findings]] {
            if {[llength $paragraph]} {
                lappend lines "" {*}$paragraph
            }
        }
        return $lines
    }

    # Returns a line for each finding, and for each of its notes.
    proc findings {findings} {
        set lines {}
        foreach finding $findings {
            lappend lines "[dict get $finding severity]: [dict get $finding message]" \
                {*}[lmap note [dict get $finding notes] {string cat "  note: " $note}]
        }
        lmap line $lines {text::printable $line}
    }

    # Returns the JSON document.
    proc document {fab findings exitCode} {
        variable members
        set nodes [inventory::nodes $fab]
        set identities [dict map {id node} $nodes {
            string range [json::encode {object {name string node_guid string node_id number}} $node] 1 end-1
        }]
        set links [lmap link [inventory::links $fab] {Link $identities $link}]
        json::document topology $members [dict create exit_code $exitCode findings $findings \
            complete [dict get [$fab discover] complete] counts [dict get [$fab census] counts] \
            nodes [dict values $nodes] links $links]
    }

    # Links are most of the document, and their values need no escaping, so they bypass the schemas.
    proc Link {identities link} {
        return "{\"from\":[End $identities [dict get $link from]],\"to\":[End $identities [dict get $link to]][Plain $link {
            width {,"width":"%s"} speed {,"speed":"%s"} gbps {,"gbps":%g} mtu {,"mtu":%d}
        }]}"
    }

    proc End {identities port} {
        set text [dict get $identities [dict get $port node_id]][Plain $port {
            port {,"port":%d} guid {,"guid":"%s"} lid {,"lid":%d} lmc {,"lmc":%d} state {,"state":"%s"}
        }]
        if {[dict exists $port label]} {
            append text {,"label":} [json::encode string [dict get $port label]]
        }
        return "{$text}"
    }

    proc Plain {record layouts} {
        set text ""
        foreach {key layout} $layouts {
            if {[dict exists $record $key]} {
                append text [format $layout [dict get $record $key]]
            }
        }
        return $text
    }

    proc Counts {counts} {
        dict with counts {}
        set parts [list [text::count $switches switch switches] [text::count [expr {$adapters - $aggregation_nodes}] "host adapter"]]
        foreach {count noun} [list $aggregation_nodes "aggregation node" $routers router] {
            if {$count} {
                lappend parts [text::count $count $noun]
            }
        }
        join [lappend parts [text::count $links link]] ", "
    }

    # The commonest rate comes first. The cables of the others are named, unless they are many.
    proc Rates {rates} {
        if {[llength $rates] == 0} return
        set rates [lsort -integer -decreasing -index 1 $rates]
        set rows [text::table [lmap group $rates {
            set link [lindex [dict get $group links] 0]
            list "" [dict get $group count] [expr {[dict exists $link gbps] ? [label::rate $link] : "unknown"}] \
                [expr {[dict exists $link gbps] ? [label::gbps [dict get $link gbps]] : ""}]
        }] {1 3}]
        set lines [list "Cables by rate:" [lindex $rows 0]]
        set most [dict get [lindex $rates 0] count]
        foreach row [lrange $rows 1 end] group [lrange $rates 1 end] {
            lappend lines $row
            if {[dict get $group count] <= max([llength [dict get $group links]], $most / 20)} {
                lappend lines {*}[Examples $group]
            }
        }
        return $lines
    }

    proc Inactive {census} {
        set count [dict get $census inactive count]
        if {$count && $count == [dict get $census counts links]} {
            return [list "No link is Active: is a subnet manager running?"]
        } elseif {$count} {
            return [list "Up, but not Active: [text::count $count link]" {*}[Examples [dict get $census inactive]]]
        }
    }

    proc Examples {group} {
        set lines [lsort -dictionary [lmap link [dict get $group links] {text::printable [label::cable $link]}]]
        if {[dict get $group count] > [llength $lines]} {
            lappend lines "and [expr {[dict get $group count] - [llength $lines]}] more"
        }
        lmap line $lines {string cat "        " $line}
    }
}
