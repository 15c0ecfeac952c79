# Whether a subnet manager answers. Without one the old routes still work, but nothing heals.

::ibscope::Use check checks/needs

namespace eval ::ibscope::checks::manager {
    namespace path ::ibscope

    check define manager -scope path -title "Subnet Manager Check" -quiet 1 -body {{fab path} {
        try {
            checks::needs::held $fab "only a live fabric shows if an SM answers" {
                $fab pathrecords [dict get $path source_lid] [dict get $path destination_lid]
            }
        } trap {IBSCOPE SM REFUSED} {} {
            # That is an answer.
        } trap {IBSCOPE SM} {} {
            finding warning no-sm "No subnet manager answers, so new connections will fail and routes will\
                not be repaired; check that one runs" -summary "no subnet manager answers"
        }
    }}
}
