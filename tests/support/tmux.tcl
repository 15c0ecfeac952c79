# A real terminal for a test: a tmux server of its own, with one window.

namespace eval tmux {
    variable socket [file normalize tmux.socket]

    # Runs a command, with further environment variables, in a new window of 100 by 40.
    # When it ends, the window shows "status N" and then the terminal's modes.
    proc start {variables args} {
        variable socket
        stop
        set socket [file normalize tmux.[incr ::tmux::serial]]
        call -f /dev/null new-session -d -x 100 -y 40 sh -c {trap : INT; "$@"; echo "status $?"; stty; exec cat} sh \
            env {*}[lmap {name value} $variables {string cat $name = $value}] {*}$args
    }

    # Ends the server, and with it the command.
    proc stop {} {
        variable socket
        if {[file exists $socket]} {
            catch {call kill-server}
        }
    }

    # Runs a tmux command.
    proc call {args} {
        variable socket
        exec env -u TMUX tmux -u -S $socket {*}$args
    }

    # Types text, and then presses keys such as Enter, Tab or C-c.
    proc type {text args} {
        call send-keys -l -- $text
        foreach key $args {
            call send-keys $key
        }
    }

    # Returns what the window shows.
    proc screen {} {
        string trimright [call capture-pane -p]
    }

    # Waits until the screen matches a regular expression, and returns 1; or throws with the screen.
    proc shows {pattern} {
        if {![eventually {[regexp -- $pattern [screen]]} 20]} {
            throw {TEST SCREEN} "the screen does not match $pattern:\n[screen]"
        }
        return 1
    }
}
