# Assembles stage/, a runnable tree with the layout of an installed one.

COMMANDS = ibscope $(CLASSIC_COMMANDS)
LIBEXEC_FILES = $(HELPERS) $(PRELOADS) $(if $(OPENSM),$(LIBEXEC)/opensm)

# $(call launcher,COMMAND,PATH) prints a launcher; PATH leads from it to the package.
launcher = sed -e 's|@TCLSH@|$(TCLSH)|' -e 's|@VERSION@|$(VERSION)|' -e 's|@COMMAND@|$(1)|' \
    -e 's|@MAIN@|$(if $(filter ibscope,$(1)),dispatch,main $(1))|' -e "s|@PACKAGE_DIR@|$(2)|" \
    $(srcdir)/scripts/launcher.in

# $(call package_index,PATH) prints pkgIndex.tcl; PATH leads from it to the commands.
package_index = sed -e 's|@VERSION@|$(VERSION)|' -e "s|@BIN_DIR@|$(1)|" $(srcdir)/pkgIndex.tcl.in

all: $(COMMANDS:%=stage/bin/%) $(addprefix $(STAGE_PKG)/,libibscope.so pkgIndex.tcl library) \
    $(LIBEXEC_FILES)

$(COMMANDS:%=stage/bin/%): stage/bin/%: $(srcdir)/scripts/launcher.in Makefile
	$(call step,GEN) $(call launcher,$*,../lib/ibscope) >$@ && chmod +x $@

$(STAGE_PKG)/pkgIndex.tcl: $(srcdir)/pkgIndex.tcl.in Makefile
	$(call step,GEN) $(call package_index,../../bin) >$@

# A link, so that an edit to the Tcl needs no make.
$(STAGE_PKG)/library:
	$(call step,LN) ln -sfn $(srcdir)/library $@

# A private copy: the distribution's package would start a subnet manager on the real fabric.
$(LIBEXEC)/opensm: $(OPENSM)
	$(call step,CP) install -m 755 $< $@
