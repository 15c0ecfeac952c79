# shellcheck shell=sh
# What the packaging scripts share. They run in the build directory, with make's settings in the environment.
set -eu
umask 022
: "${MAKE:?run this through make}" "${VERSION:?}" "${srcdir:?}"

die() {
    echo "${0##*/}: $*" >&2
    exit 1
}

missing=
lack() {
    missing="$missing
    $*"
}

need_programs() {
    for program; do
        command -v "$program" >/dev/null || lack "the program $program"
    done
}

need_release_build() {
    for file in LICENSE README.md doc/man/ibscope.man library/init.tcl scripts/examples; do
        [ -e "$srcdir/$file" ] || lack "$file, in the source"
    done
    [ -x "$DTPLITE" ] || lack "dtplite (tcllib), for the manual; install it and configure again"
    [ -x "$OPENSM" ] || lack "opensm, for simulated fabrics; run ./bootstrap deps and configure again"
    [ -z "$SANITIZE" ] || lack "a build without --enable-sanitizers"
}

# Names all that was lacking at once.
report_missing() {
    [ -z "$missing" ] || die "nothing was built, since these are missing:$missing"
}

new_scratch() {
    scratch=$(mktemp -d "$PWD/${0##*/}.XXXXXX")
    trap 'chmod -R u+w "$scratch"; rm -rf "$scratch"' EXIT
    trap 'exit 1' HUP INT TERM
}

# install_into BUILD ROOT PREFIX [SETTING...]: the usual layout, however the build was configured.
# shellcheck disable=SC2016
install_into() {
    build=$1 root=$2 prefix=$3
    shift 3
    $MAKE -s -C "$build" --no-print-directory install DESTDIR="$root" prefix="$prefix" program_transform_name= \
        'exec_prefix=$(prefix)' 'bindir=$(prefix)/bin' 'libdir=$(prefix)/lib' 'datarootdir=$(prefix)/share' \
        'datadir=$(datarootdir)' 'mandir=$(datadir)/man' 'docdir=$(datadir)/doc/ibscope' "$@"
}

# Lists what we have compiled, in an installed package's directory.
our_binaries() {
    find "$1/libibscope.so" "$1/libexec" -type f ! -name opensm
}
