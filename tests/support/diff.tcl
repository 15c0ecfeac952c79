# Helpers for the tests of ibscope diff.

source [file join $env(IBSCOPE_TEST_SRCDIR) tests support ibdiagpath.tcl]

# Returns the status of ibscope diff --json, then the code and message of each finding but not-compared.
proc changesOf {child} {
    if {[dict get $child stdout] eq ""} {
        throw {TEST CHILD} "status [dict get $child status]: [dict get $child stderr]"
    }
    list [dict get $child status] {*}[lmap finding [dict get [parseJson [dict get $child stdout]] findings] {
        if {[dict get $finding code] eq "not-compared"} continue
        string cat [dict get $finding code] ": " [dict get $finding message]
    }]
}

# Returns a model of six leaves with four hosts each, under four spines. It has "nodes", each with guid,
# lid and description, and "cables", from two ends such as {leaf0 1} to a rate.
proc model {} {
    set model {}
    for {set leaf 0} {$leaf < 6} {incr leaf} {
        foreach i {0 1 2 3} {
            dict set model cables [list [list host$leaf$i 1] [list leaf$leaf [expr {$i + 1}]]] 4xEDR
            dict set model cables [list [list leaf$leaf [expr {$i + 5}]] [list spine$i [expr {$leaf + 1}]]] 4xEDR
        }
    }
    foreach name [lsort -unique [lmap end [concat {*}[dict keys [dict get $model cables]]] {lindex $end 0}]] {
        incr lid
        dict set model nodes $name [dict create guid [expr {$lid << 32}] lid $lid description $name]
    }
    return $model
}

# Returns a model without the cables that match a pattern.
proc unplugged {model pattern} {
    dict replace $model cables [dict remove [dict get $model cables] {*}[dict keys [dict get $model cables] $pattern]]
}

# Writes a model as ibnetdiscover would, and returns the path. Nodes without a cable are left out.
proc writeModel {path model} {
    set ports {}
    dict for {cable rate} [dict get $model cables] {
        foreach near $cable far [lreverse $cable] {
            dict set ports {*}$near [list {*}$far $rate]
        }
    }
    set text ""
    dict for {name cables} $ports {
        dict with model nodes $name {}
        set isHost [string match host* $name]
        append text [format "\nsysimgguid=0x%x\n" $guid] [expr {$isHost
            ? [format "caguid=0x%x\nCa\t2 %s\t# \"%s\"\n" $guid [ModelId $model $name] $description]
            : [format "switchguid=0x%x(%x)\nSwitch\t36 %s\t# \"%s\" base port 0 lid %d lmc 0\n" \
                $guid $guid [ModelId $model $name] $description $lid]}]
        dict for {number far} $cables {
            lassign $far peer peerPort rate
            append text [ModelPort $model $name $number] \t [ModelId $model $peer] [ModelPort $model $peer $peerPort] \
                "\t# " [expr {$isHost ? "lid $lid lmc 0 " : ""}] \
                "\"[dict get $model nodes $peer description]\" lid [dict get $model nodes $peer lid] $rate\n"
        }
    }
    writeFile $path $text
}

proc ModelId {model name} {
    format {"%s-%016x"} [expr {[string match host* $name] ? "H" : "S"}] [dict get $model nodes $name guid]
}

proc ModelPort {model name number} {
    format [expr {[string match host* $name] ? {[%d](%x)} : {[%d]}}] $number [expr {[dict get $model nodes $name guid] + $number}]
}
