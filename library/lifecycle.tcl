# Tells site scripts that a command starts and ends, in the same way for every command.

::ibscope::Use annotation

namespace eval ::ibscope::lifecycle {
    namespace path ::ibscope

    # Fires "ibscope enter". Further arguments are keys and values of its event.
    proc enter {command options args} {
        annotation exec ibscope enter [dict create command $command options [public $options] {*}$args]
    }

    # Fires "ibscope exit", likewise.
    proc leave {command args} {
        annotation exec ibscope exit [dict create command $command {*}$args]
    }

    # Runs a script in the caller's frame between the two, and returns its result.
    proc around {command options fab script} {
        enter $command $options fabric $fab
        try {
            uplevel 1 $script
        } finally {
            leave $command fabric $fab
        }
    }

    # Returns the options as site scripts see them. They have no use for the keys.
    proc public {options} {
        dict remove $options m_key sm_key -given
    }
}
