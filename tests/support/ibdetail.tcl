# Helpers for the tests of detail dumps.

source [file join $env(IBSCOPE_TEST_SRCDIR) tests support ibdiagpath.tcl]
ibscope::Use formats/ibdetail

# Returns a dump. Each bucket is {address size values ?saturated?}, each symbol {address size name ?node_guid port?}.
proc dumpOf {kind columns buckets {symbols {}}} {
    dict create table t kind $kind settings {bucketSize 8 highResSize 1 lowResSize 64 ranges {}} \
        started 1700000000000000 dumped 1700000060000000 sweeps 3 \
        columns [lmap name $columns {dict create name $name fields [split $name +]}] \
        symbols [lmap symbol $symbols {
            concat {*}[lmap value $symbol key [lrange {address size name node_guid port} 0 [llength $symbol]-1] {list $key $value}]
        }] \
        buckets [lmap bucket $buckets {
            lassign [list {*}$bucket [lrepeat [llength $columns] 0]] address size values saturated
            dict create address [expr {$address}] size $size values $values saturated $saturated
        }] warnings {}
}

# Writes the dump that dumpOf makes of the other arguments, and returns its path.
proc dumpFile {path args} {
    ibscope::formats::ibdetail::write $path [dumpOf {*}$args]
}

# Runs SQL on a file, as its owner might.
proc alter {path sql} {
    package require sqlite3
    sqlite3 altered $path
    try {
        altered eval $sql
    } finally {
        altered close
    }
}
