#!/bin/sh
# Runs this command from the build for this machine. IBSCOPE_BUILD=debug takes the debug build.
self=$(readlink -f "$0")
build=$(uname -m)/${IBSCOPE_BUILD:-release}
command=${self%/bin/*}/$build/bin/${self##*/}
if [ ! -x "$command" ]; then
    echo "${self##*/}: ${self%/bin/*} has no build $build: add one with make bindist TREE=${self%/bin/*}" >&2
    exit 6
fi
exec "$command" "$@"
