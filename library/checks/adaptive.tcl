# Says where the forwarding tables may not be the whole story.

::ibscope::Use check text

namespace eval ::ibscope::checks::adaptive {
    namespace path ::ibscope

    # The vendor, and a range of device ids, of switches that can route adaptively: Mellanox's from
    # InfiniScale IV on, also under other brands (*), and Bull's numbers for them. Whether it is
    # turned on shows only in a vendor's attribute, which neither files nor rdma-core describe.
    variable devices {
        0x2c9  0xbd34 0xffff
        *      0xc738 0xc73b  *      0xcb20 0xcb20  *      0xcf08 0xcf09  *      0xd2f0 0xd2f4
        0x119f 0x1b02 0x1b02  0x119f 0x1b50 0x1b50  0x119f 0x1ba0 0x1ba0  0x119f 0x1bd0 0x1bd5  0x119f 0x1bf0 0x1bf0
    }

    check define adaptive-path -scope path -title "Adaptive Routing Check" -quiet 1 -body {{fab path} {
        set switches [lmap hop [dict get $path hops] {
            expr {[dict get $hop from type] eq "switch" ? [$fab node [dict get $hop from]] : [continue]}
        }]
        # Between two ports of one switch there is no other way.
        if {[llength $switches] > 1} {
            Remark $switches "This is the static route; traffic may also take cables that are not on it"
        }
    }}

    check define adaptive-routes -scope fabric -needs routes -title "Fabric Qualities Report" -body {fab {
        set switches [$fab nodes -type switch]
        if {[llength $switches] > 1} {
            Remark $switches "Only the static routes are verified; traffic may also take others, with other loads and credit loops"
        }
    }}

    proc Remark {switches consequence} {
        set names [lmap node $switches {expr {[CanAdapt $node] ? [dict get $node name] : [continue]}}]
        if {[llength $names]} {
            finding note adaptive-routing "$consequence, if adaptive routing is turned on in [text::series $names 3]"
        } elseif {0 in [lmap node $switches {dict exists $node device_id}]} {
            check report "$consequence, if a switch routes adaptively. Their models are not known."
        }
    }

    proc CanAdapt {node} {
        variable devices
        dict with node {}
        foreach {vendor first last} $devices {
            if {[info exists device_id] && $device_id >= $first && $device_id <= $last
                    && ($vendor eq "*" || ![info exists vendor_id] || $vendor == $vendor_id)} {
                return 1
            }
        }
        return 0
    }
}
