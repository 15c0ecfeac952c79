# Offers the package from the build for this machine. IBSCOPE_BUILD=debug takes the debug build.
apply {{top} {
    set hasChoice [expr {[info exists ::env(IBSCOPE_BUILD)] && $::env(IBSCOPE_BUILD) ne ""}]
    set dir $top/$::tcl_platform(machine)/[expr {$hasChoice ? $::env(IBSCOPE_BUILD) : "release"}]/lib/ibscope
    if {[file exists $dir/pkgIndex.tcl]} {
        source $dir/pkgIndex.tcl
    }
}} $dir/../..
