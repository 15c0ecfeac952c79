# Seeded mutations of files. IBSCOPE_TEST_MUTATIONS multiplies their number, for a longer search.

source [file join $env(IBSCOPE_TEST_SRCDIR) tests support load.tcl]

# What means something to Tcl, to a format, or to a number.
set awkward [list \0 \n \r \t " " \x1a \xff \xc2\xa0 \xef\xbb\xbf \xed\xa0\x80 \xf0\x9f\x92\xa9 \
    \" ' \\ \{ \} \[ \] ( ) \$ * ? # % , \; | : = / . - -> ~ "" 0 08 0x 1 -1 255 256 1e999 NaN end null \
    2147483648 9223372036854775808 18446744073709551615 18446744073709551616 [string repeat 9 400]]

# Returns a random number from 0 up to, but not including, the limit.
proc below {limit} {
    expr {int(rand() * $limit)}
}

# Returns a random element.
proc anyOf {list} {
    lindex $list [below [llength $list]]
}

# Returns text with a few words or lines replaced, dropped or repeated, and sometimes cut off.
proc mutatedText {text} {
    foreach edit [lrepeat [expr {1 + [below 3]}] {}] {
        set parts [regexp -all -inline [anyOf {{\w+|\W} {\w+|\W} {\w+|\W} {[^\n]*\n|[^\n]+}}] $text]
        set at [below [llength $parts]]
        set other [anyOf [anyOf [list $::awkward $::awkward $parts {{}}]]]
        set text [join [anyOf [list [linsert $parts $at $other] [lreplace $parts $at $at $other]]] ""]
    }
    expr {[below 20] ? $text : [string range $text 0 [below [string length $text]]]}
}

# Returns bytes of which a few have changed, and which are sometimes cut off. Padding is spared.
proc mutatedBytes {bytes} {
    set runs [regexp -all -inline -indices {[^\0]{1,16}} $bytes]
    foreach edit [lrepeat [expr {1 + [below 3]}] {}] {
        lassign [anyOf $runs] first last
        set at [expr {max(0, $first - 3 + [below [expr {$last - $first + 4}]])}]
        set bytes [string replace $bytes $at $at [binary format c [anyOf [list 0 1 255 [below 256] [below 256]]]]]
    }
    expr {[below 20] ? $bytes : [string range $bytes 0 [below [string length $bytes]]]}
}

# Evaluates a script, which reads a mutated file, many times. Returns the ways in which it ended:
# "read", "refused" with one line, or for any other error its first round and its stack.
proc endings {rounds script} {
    if {[info exists ::env(IBSCOPE_TEST_MUTATIONS)]} {
        set rounds [expr {$rounds * $::env(IBSCOPE_TEST_MUTATIONS)}]
    }
    expr {srand(7)}
    set endings {}
    for {set round 0} {$round < $rounds} {incr round} {
        try {
            uplevel 1 $script
            dict set endings read read
        } trap {IBSCOPE FILE} {message} {
            set ending [expr {[regexp {^[^\n]+$} $message] ? "refused" : "round $round: $message"}]
            dict set endings [string index $ending 1] $ending
        } on error {- details} {
            set code [lrange [dict get $details -errorcode] 0 2]
            if {![dict exists $endings $code]} {
                dict set endings $code "round $round: [dict get $details -errorinfo]"
            }
        }
    }
    lsort [dict values $endings]
}
