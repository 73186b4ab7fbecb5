# make sanitize and fuzz. Each has a folder of its own in the build, where clang instruments the
# sources that matter to it. The other objects come from the ordinary build, RELEASE.

CLANG = $(subst -tidy,++,$(CLANG_TIDY))
SANITIZER_PACKAGES = $(foreach name,clang-% llvm-% libclang-rt-%-dev,$(CLANG_TIDY:clang-tidy-%=$(name)))
MEMORY_CHECKS := -fsanitize=address,undefined -fno-sanitize-recover=all -fsanitize-address-use-after-return=never
FUZZERS ?= $(basename $(notdir $(FUZZ_SOURCES)))
FUZZ_SECONDS ?= 600

SUPPORT_SOURCES := $(call files,tests/support,*.cpp)
UNIT_SOURCES := $(call files,tests/unit,*.cpp)
# Only the tests of the binary reach these.
OUTER_SOURCES := cmd/main.cpp $(REPLAYER) $(call files,cmd/cli cmd/commands cmd/report/html,*.cpp)
READER_SOURCES := $(call files,cmd/text cmd/config cmd/results cmd/judge cmd/report kernels/tensor kernels/own,*.cpp) \
  $(filter-out %cpu.cpp,$(call files,kernels/ops,*.cpp))
THREADED_SOURCES := $(call files,kernels/cpu,*.cpp) kernels/ops/flushed_inputs.cpp \
  kernels/ops/scatter/cpu.cpp kernels/ops/matmul/cpu.cpp
THREAD_TESTS := tests/unit/cpu/thread_pool_test.cpp tests/unit/cpu/atomics_test.cpp

by_clang = $(MAKE) $(IN_PARALLEL) --keep-going CXX=$(CLANG) RELEASE=$(BUILD) BUILD=$(BUILD)/$1 \
  CXXFLAGS='-gline-tables-only -w -ffunction-sections $2' LDFLAGS=-Wl,--gc-sections,-z,start-stop-gc
# The instrumented objects come first, so that their copies of inline functions are the ones kept.
instrumenting = $(BUILD)/core.o $(call objects_of,$1) \
  $(patsubst $(BUILD)/%,$(RELEASE)/%,$(filter-out $(call objects_of,$1),$(OBJECTS)))

.PHONY: sanitize fuzz

sanitize: all
	@$(call install_packages,$(TEST_PACKAGES) $(SANITIZER_PACKAGES))
	@$(call by_clang,tsan,-O0 -fsanitize=thread) $(BUILD)/tsan/thread-tests
	$(BUILD)/tsan/thread-tests
	@$(call by_clang,asan,-O0 $(MEMORY_CHECKS)) $(BUILD)/asan/unit-tests
	ASAN_OPTIONS=quarantine_size_mb=64:allocator_release_to_os_interval_ms=-1 \
	  LSAN_OPTIONS=suppressions=.make/foreign-leaks.txt:print_suppressions=0 \
	  VKDRIFT_TEST_DRAWS=$${VKDRIFT_TEST_DRAWS:-10} $(BUILD)/asan/unit-tests $(ARGS)

fuzz: all
	@$(call install_packages,$(SANITIZER_PACKAGES) python3-numpy)
	@$(call by_clang,fuzz,-O1 $(MEMORY_CHECKS) -fsanitize=fuzzer) $(FUZZERS:%=$(BUILD)/fuzz/%-fuzzer)
	@for name in $(FUZZERS); do sh .make/fuzz.sh $(BUILD) $$name $(FUZZ_SECONDS) || exit; done

ifdef RELEASE
# The inline functions of the precompiled headers are compiled once, into core.o. A few that nothing
# uses call what libstdc++ does not export, hence --gc-sections.
$(BUILD)/core.pch: .make/core.hpp
	@mkdir -p $(@D)
	@$(COMPILER) -fpch-instantiate-templates -fpch-codegen -MMD -MP -MF $@.d -x c++-header $< -o $@

$(BUILD)/core.o: $(BUILD)/core.pch
	@$(COMPILER) -c $< -o $@

$(BUILD)/%.o: %.cpp $(BUILD)/core.pch
	$(call compile,-include-pch $(BUILD)/core.pch)

$(BUILD)/%.o: $(BUILD)/%.cpp $(BUILD)/core.pch
	$(call compile,-include-pch $(BUILD)/core.pch)

-include $(BUILD)/core.pch.d

$(BUILD)/unit-tests: $(call instrumenting,$(SUPPORT_SOURCES) $(UNIT_SOURCES) $(filter-out $(OUTER_SOURCES),$(SOURCES)))
	$(link)

$(BUILD)/thread-tests: $(THREAD_TESTS:%.cpp=$(BUILD)/%.o) $(call instrumenting,$(SUPPORT_SOURCES) $(THREADED_SOURCES))
	$(link)

$(FUZZERS:%=$(BUILD)/%-fuzzer): $(BUILD)/%-fuzzer: $(BUILD)/tests/fuzz/%.o $(call instrumenting,$(READER_SOURCES))
	$(link)
endif
