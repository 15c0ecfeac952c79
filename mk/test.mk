# Builds what the tests and benchmarks need, and runs them.

TEST_PRELOADS := $(patsubst %,test-support/%.so,$(call stems,tests/support))
BENCH_PROGRAMS := $(patsubst %,test-support/%,$(call stems,tests/bench))

.PHONY: test-programs test check bench
test-programs: all $(TEST_PRELOADS) test-support/tamper.so $(BENCH_PROGRAMS) test-support/libasan-path

$(TEST_PRELOADS): test-support/%.so: obj/tests/support/%.o
	$(link_preload) -Wl,--no-as-needed -libumad

test-support/tamper.so: $(call objects,tests/support/tamper)
	$(link_preload) -Wl,--no-as-needed -libumad

-include $(wildcard obj/tests/support/tamper/*.d)

$(BENCH_PROGRAMS): test-support/%: obj/tests/bench/%.o obj/libcore.a
	$(link_program)

# Tells the runner which sanitizer runtime to preload, if any.
test-support/libasan-path: Makefile
	$(call step,GEN) echo '$(LIBASAN)' >$@

test check: test-programs
	@set -f; $(TCLSH) $(srcdir)/tests/all.tcl . $(TESTS)

bench: test-programs
	@$(TCLSH) $(srcdir)/tests/runner/script.tcl . $(srcdir)/tests/bench/all.tcl $(BENCHFLAGS)
