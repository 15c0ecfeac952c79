AC_INIT([ibscope], [0.1.0])
AC_PREREQ([2.69])
AC_CONFIG_SRCDIR([pkgIndex.tcl.in])
AC_ARG_PROGRAM

: "${CFLAGS=-O2 -g}"
AC_PROG_CC
AC_CHECK_TOOL([AR], [ar], [ar])

dnl Tcl. Its pkg-config file links libtcl itself, so the stubs library comes from tclConfig.sh.
AC_ARG_VAR([TCLSH], [the Tcl 8.6 interpreter that runs the commands])
AC_PATH_PROGS([TCLSH], [tclsh8.6 tclsh])
AS_IF([test "$(echo 'puts $tcl_version' | "$TCLSH" 2>/dev/null)" != 8.6],
    [AC_MSG_ERROR([Tcl 8.6 not found: install it (Debian: tcl8.6-dev), or set TCLSH])])

AC_ARG_WITH([tcl],
    [AS_HELP_STRING([--with-tcl=DIR], [directory of tclConfig.sh @<:@ask tclsh@:>@])])
AC_MSG_CHECKING([for tclConfig.sh])
tcl_libdir=$(echo 'puts [[tcl::pkgconfig get libdir,runtime]]' | "$TCLSH")
AS_CASE([$with_tcl], [""|yes], [
    for with_tcl in "$tcl_libdir/tcl8.6" "$tcl_libdir" /usr/lib64 /usr/lib; do
        test -f "$with_tcl/tclConfig.sh" && break
    done])
AS_IF([test ! -f "$with_tcl/tclConfig.sh"],
    [AC_MSG_ERROR([not found: install Tcl's headers (Debian: tcl8.6-dev), or use --with-tcl])])
AC_MSG_RESULT([$with_tcl/tclConfig.sh])
. "$with_tcl/tclConfig.sh"
AS_IF([test "$TCL_VERSION" != 8.6],
    [AC_MSG_ERROR([$with_tcl/tclConfig.sh describes Tcl $TCL_VERSION, not 8.6: use --with-tcl])])
AC_SUBST([TCL_INCLUDE_SPEC])
AC_SUBST([TCL_LIB_SPEC])
AC_SUBST([TCL_STUB_LIB_SPEC])
AC_SUBST([TCL_SEARCH_PATH], [$(echo 'puts [[join $tcl_pkgPath]]' | "$TCLSH")])

IBSCOPE_REQUIRE([ibumad], [umad_get_ca_device_list], [infiniband/umad.h], [libibumad-dev])
IBSCOPE_REQUIRE([ibmad], [mad_decode_field], [infiniband/mad.h], [libibmad-dev])
IBSCOPE_REQUIRE([ibnetdisc], [ibnd_load_fabric], [infiniband/ibnetdisc.h], [libibnetdisc-dev])
IBSCOPE_REQUIRE([z], [gzread], [zlib.h], [zlib1g-dev])
IBSCOPE_REQUIRE([microhttpd], [MHD_start_daemon], [microhttpd.h], [libmicrohttpd-dev])

AC_ARG_VAR([DTPLITE], [tcllib's doctools processor, which builds the man pages])
AC_PATH_PROG([DTPLITE], [dtplite])
AS_IF([test -z "$DTPLITE"], [AC_MSG_WARN([dtplite (tcllib) not found: no man pages])])

AC_ARG_VAR([OPENSM], [the opensm binary to bundle for simulated fabrics])
AC_PATH_PROG([OPENSM], [opensm], [],
    [$(cd "$srcdir" && pwd)/.deps/usr/sbin:$PATH:/usr/sbin:/usr/local/sbin])
AS_IF([test -z "$OPENSM"],
    [AC_MSG_WARN([opensm not found: "ibscope sim" and the tests need it; see ./bootstrap deps])])

AC_ARG_ENABLE([sanitizers],
    [AS_HELP_STRING([--enable-sanitizers], [build and test with ASan and UBSan (needs GCC)])])
AS_IF([test "$enable_sanitizers" = yes], [
    SANITIZE="-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer"
    LIBASAN=$($CC -print-file-name=libasan.so)
    AS_IF([test ! -f "$LIBASAN"], [AC_MSG_ERROR([$CC has no libasan.so])])])
AC_SUBST([SANITIZE])
AC_SUBST([LIBASAN])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
