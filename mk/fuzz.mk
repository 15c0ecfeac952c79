# The fuzz targets, one for each directory of seeds. "make fuzz" runs them under libFuzzer, which
# needs clang. "make fuzz-quick" gives this build's own objects a fixed series of mutated seeds.

FUZZ_CC = clang
FUZZ_SECONDS = 60
FUZZ_ROUNDS = 1000
FUZZ_CFLAGS = -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all

FUZZ_SEEDS = $(srcdir)/tests/fuzz/seeds
FUZZ_TARGETS := $(notdir $(wildcard $(FUZZ_SEEDS)/*))
FUZZ_SHARED = obj/tests/fuzz/support/exercise.o

# $(call fuzz_objects,TARGET) lists a target's own objects. All the readers share read.c.
fuzz_objects = obj/tests/fuzz/$(firstword $(subst _, ,$(1))).o $(FUZZ_SHARED) $($(1)_OBJECTS)

replies_OBJECTS = obj/tests/fuzz/support/agent.o
replies_LIBS = -Wl,--wrap=ibs_now_us
snapshot_OBJECTS = $(TCL_OBJECTS)
snapshot_LIBS = $(TCL_STUB_LIB_SPEC) $(TCL_LIB_SPEC)
obj/tests/fuzz/snapshot.% fuzz/obj/tests/fuzz/snapshot.%: CPPFLAGS += $(filter-out -D%,$(TCL_CPPFLAGS))

.PHONY: fuzz fuzz-quick $(FUZZ_TARGETS:%=fuzz-%) $(FUZZ_TARGETS:%=fuzz-quick-%)
fuzz: $(FUZZ_TARGETS:%=fuzz-%)
fuzz-quick: $(FUZZ_TARGETS:%=fuzz-quick-%)

# What libFuzzer learns stays in fuzz/corpus. An input that fails is saved as fuzz/TARGET-*.
$(FUZZ_TARGETS:%=fuzz-%): fuzz-%: fuzz/%
	@mkdir -p fuzz/corpus/$*
	$< -max_total_time=$(FUZZ_SECONDS) -timeout=25 -verbosity=0 -print_final_stats=1 \
	    -artifact_prefix=$<- fuzz/corpus/$* $(FUZZ_SEEDS)/$*

$(FUZZ_TARGETS:%=fuzz-quick-%): fuzz-quick-%: fuzz/quick/%
	@$< $(FUZZ_ROUNDS) $<-input $(sort $(wildcard $(FUZZ_SEEDS)/$*/*))

fuzz/obj/%.o: $(srcdir)/%.c $(srcdir)/mk/fuzz.mk
	$(call step,CC) $(FUZZ_CC) $(call source_flags,$*) $(FUZZ_CFLAGS) -MMD -MP -c -o $@ $<

define fuzz_prerequisites
fuzz/$(1): $(addprefix fuzz/,$(call fuzz_objects,$(1)) $(CORE_OBJECTS))
fuzz/quick/$(1): $(call fuzz_objects,$(1))
endef
$(foreach target,$(FUZZ_TARGETS),$(eval $(call fuzz_prerequisites,$(target))))

$(FUZZ_TARGETS:%=fuzz/%): fuzz/%:
	$(call step,LD) $(FUZZ_CC) $(FUZZ_CFLAGS) $(LDFLAGS) -o $@ $^ $($*_LIBS) $(CORE_LIBS)

$(FUZZ_TARGETS:%=fuzz/quick/%): fuzz/quick/%: obj/tests/fuzz/support/driver.o obj/libcore.a
	$(link_program)

-include $(wildcard fuzz/obj/*/*/*.d $(addsuffix obj/tests/fuzz/support/*.d,./ fuzz/))
