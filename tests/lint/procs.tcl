# Byte-compiles every Tcl file, proc, method, lambda, check and test body without running any.
# Reports syntax errors, unbraced expressions, filters made of ?:, and public procs that have no comment.
#
#   tclsh procs.tcl DIRECTORY ...

namespace eval ::lint {
    # What comes just before a braced body, and whether that is a script or a lambda.
    variable openers {
        {^[ \t]*(?:proc|method) +\S+ +(?:\w+|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\}|\n)*\}|\n)*\}) +\{} script
        {^[ \t]*namespace eval +\S+ +\{} script
        {\s-(?:body|setup|cleanup) +\{(?!\w+ +\{\n)} script
        {\s-body +\{(?=\w+ +\{\n)} lambda
        {\mapply +\{} lambda
    }
}

proc ::lint::Files {directory} {
    set files [glob -nocomplain -directory $directory -types f *.tcl *.test]
    foreach child [glob -nocomplain -directory $directory -types d *] {
        lappend files {*}[Files $child]
    }
    return [lsort $files]
}

proc ::lint::LineAt {text index} {
    expr {[regexp -all \n [string range $text 0 $index]] + 1}
}

# Returns the inside of the braced word that opens at an index.
proc ::lint::BracedWord {text open} {
    set close $open
    while {[set close [string first \} $text $close+1]] >= 0} {
        if {[info complete [string range $text $open $close]]} {
            return [string range $text $open+1 $close-1]
        }
    }
    return [string range $text $open end]
}

# The compiler does not fail on a syntax error: it pushes the message and emits "syntax".
proc ::lint::CompileProblems {kind body} {
    try {
        set lambda [expr {$kind eq "lambda" ? $body : [list {} $body]}]
        set code [tcl::unsupported::getbytecode lambda [lrange $lambda 0 1]]
    } on error message {
        return [list $message]
    }
    set problems {}
    set instructions [dict values [dict get $code instructions]]
    foreach index [lsearch -all -glob $instructions {syntax *}] {
        set literal [string trimleft [lindex $instructions $index-2 1] @]
        lappend problems [lindex [split [lindex [dict get $code literals] $literal] \n] 0]
    }
    if {"exprStk" in $instructions} {
        lappend problems "unbraced expression"
    }
    return $problems
}

# Returns {line message} for each problem, where the line is that on which the body starts.
proc ::lint::SyntaxProblems {text} {
    variable openers
    set problems [lmap problem [CompileProblems script $text] {list 1 $problem}]
    foreach {pattern kind} $openers {
        foreach match [regexp -all -inline -indices -line $pattern $text] {
            set open [lindex $match 1]
            foreach problem [CompileProblems $kind [BracedWord $text $open]] {
                lappend problems [list [LineAt $text $open] $problem]
            }
        }
    }
    return $problems
}

# A proc is public if its name starts in lower case.
proc ::lint::CommentProblems {text} {
    set problems {}
    set previous ""
    foreach line [split $text \n] {
        incr number
        if {[regexp {^\s*proc +(?:\S*::)?([a-z][\w-]*) } $line -> name]
                && ![regexp {^\s*#} $previous]} {
            lappend problems [list $number "public proc \"$name\" has no comment"]
        }
        set previous $line
    }
    return $problems
}

# What passes through ?: is spelled out as text, and a name such as 0x10 comes out as 16.
proc ::lint::FilterProblems {text} {
    lmap match [regexp -all -inline -indices {[?:]\s+\[(?:continue|break)\]} $text] {
        list [LineAt $text [lindex $match 0]] "filter with \"if\": expr turns text into a number"
    }
}

proc ::lint::Problems {path} {
    set channel [open $path]
    chan configure $channel -encoding utf-8
    set text [read $channel]
    close $channel
    set problems [SyntaxProblems $text]
    if {[file extension $path] eq ".tcl"} {
        lappend problems {*}[CommentProblems $text] {*}[FilterProblems $text]
    }
    return [lsort -integer -index 0 $problems]
}

proc ::lint::Main {args} {
    set status 0
    foreach path [concat {*}[lmap directory $args {Files $directory}]] {
        foreach problem [Problems $path] {
            puts "$path:[join $problem {: }]"
            set status 1
        }
    }
    exit $status
}

::lint::Main {*}$argv
