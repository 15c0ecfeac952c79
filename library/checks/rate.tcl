# Links that run below what both ends can do, or at another rate than the operator expects.

::ibscope::Use check checks/needs label links text

namespace eval ::ibscope::checks::rate {
    namespace path ::ibscope

    # Each from worst to best.
    variable order {
        width {1x 2x 4x 8x 12x}
        speed {SDR DDR QDR FDR10 FDR EDR HDR NDR XDR}
    }

    check define slow-link -scope links -title "Slow Link Check" -body {{fab links} {
        set slow 0
        set keys {width widths_supported widths_enabled speed speeds_supported speeds_enabled}
        foreach link $links {
            if {[llength [checks::needs::lacking [links::ends $link] $keys]]} continue
            set causes [concat [shortfall $link width] [shortfall $link speed]]
            if {[llength $causes] == 0} continue
            incr slow
            set claim "cable [label::cable $link] runs at [label::rate $link]"
            finding warning slow-link "The $claim. [string toupper [join $causes {; }] 0]" \
                -ports [links::ends $link] -summary "the $claim ([join $causes {; }])"
        }
        checks::needs::facts $fab [links::ports $links] $keys "the supported rates"
        if {$slow == 0} {
            check report "Every link runs at the best rate that its ends allow."
        }
    }}

    check define width -scope links -title "Specific Link Width Check" -needs width -body {{fab links} {
        Expect $fab $links width [check option width]
    }}

    check define speed -scope links -title "Specific Link Speed Check" -needs speed -body {{fab links} {
        Expect $fab $links speed [check option speed]
    }}

    # Returns, in a list of one, why a link's width or speed is below one that both ends support
    # and at least one has enabled. Returns an empty list if it is not.
    proc shortfall {link aspect} {
        variable order
        set values [dict get $order $aspect]
        set better [lrange $values [lsearch -exact $values [dict get $link $aspect]]+1 end]
        set held {}
        foreach value [lreverse $better] {
            if {[llength [Lacking $link ${aspect}s_supported $value]]} continue
            set refusing [Lacking $link ${aspect}s_enabled $value]
            if {[llength $refusing] == 0} {
                return [list "it trained low, although both ends enable $value, so the cable may be the limit"]
            } elseif {[llength $refusing] == 1 && [llength $held] == 0} {
                set held [list "both ends support $value, but the $aspect setting of\
                    [label::port [lindex $refusing 0]] holds it back"]
            }
        }
        return $held
    }

    proc Lacking {link key value} {
        lmap port [links::ends $link] {
            if {$value in [dict get $port $key]} continue
            set port
        }
    }

    proc Expect {fab links aspect expected} {
        set differing 0
        foreach link $links {
            if {![dict exists $link $aspect] || [dict get $link $aspect] eq $expected} continue
            incr differing
            set claim "cable [label::cable $link] has $aspect [dict get $link $aspect], not $expected"
            set route [expr {[dict exists $link to route] ? " (reached by [dict get $link to route])" : ""}]
            finding warning unexpected-$aspect "The $claim$route" -ports [links::ends $link] -summary "the $claim"
        }
        set unknown [lmap link $links {expr {[dict exists $link $aspect] ? [continue] : $link}}]
        if {[llength $unknown]} {
            check skip "the $aspect of [text::series [lmap link $unknown {label::cable $link}] 2] is not known"
        } elseif {$differing == 0} {
            check report "Every link has $aspect $expected."
        }
    }
}
