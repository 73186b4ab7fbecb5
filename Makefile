# make           build build/vkdrift
# make run       run the embedded suite; ARGS="..." passes arguments
# make test      build and run the tests; ARGS="..." goes to doctest
# make install   install under PREFIX (/usr/local), within DESTDIR
# make deb       build a Debian package in build/
# make dist      build an archive in build/ that runs wherever it is unpacked
# make sanitize  run the unit tests under ASan and UBSan, and those of threads under TSan
# make fuzz      fuzz each reader for FUZZ_SECONDS; FUZZERS="..." picks among config, results, npy
# make lint      run the linters of C++, scripts and the sample workflow
# make format    rewrite the sources with clang-format
# make baseline  record the drift that the tests hold the project to
# make packages  only install what all of these need
# Missing Debian packages are installed first, unless INSTALL_PACKAGES=no.
# A folder's sources are compiled as one file, which takes a third of the time, unless JOIN=no.

VERSION := 0.1.0
BUILD ?= build
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
CXXFLAGS ?= -O2
PREFIX ?= /usr/local
CLANG_FORMAT ?= clang-format-19
# 22 passes over system headers, and takes a third less time.
CLANG_TIDY ?= $(eval CLANG_TIDY := clang-tidy-$(if $(shell apt-cache show clang-tidy-22 2>/dev/null),22,19))$(CLANG_TIDY)

PACKAGES := g++ libcli11-dev libvulkan-dev mesa-vulkan-drivers libspirv-cross-c-shared-dev \
  nlohmann-json3-dev libbenchmark-dev libshaderc-dev glslang-dev spirv-tools libhwy-dev libfmt-dev \
  libmuparser-dev libxxhash-dev
TEST_PACKAGES := doctest-dev vulkan-validationlayers glslang-tools procps parallel chromium \
  libxml2-utils cmark-gfm libbenchmark-tools python3-scipy python3-jsonschema dpkg-dev groff-base zsh fish \
  $(if $(filter x86_64,$(shell uname -m)),g++-aarch64-linux-gnu)
LINT_PACKAGES = clang-format-19 $(CLANG_TIDY) $(subst -tidy,,$(CLANG_TIDY)) shellcheck flake8 mypy eslint

# Contraction would make results depend on the compiler and the processor.
# g++ 12 sees overlapping copies in plain uses of std::string, hence -Wno-restrict.
PROJECT_FLAGS := -std=c++20 -I. -DSPV_ENABLE_UTILITY_CODE -pthread -ffp-contract=off \
  -Wall -Wextra -Wshadow -Wno-missing-field-initializers -Wno-restrict $(if $(WERROR),-Werror)

# Debian's shaderc does not bring its dependencies along, and they differ between releases.
if_installed = $(filter /%,$(foreach name,$1,$(shell $(CXX) -print-file-name=lib$(name).a)))
SHADERC = $(or $(call if_installed,shaderc_combined),-lshaderc_shared) $(call if_installed,glslang \
  MachineIndependent GenericCodeGen OSDependent OGLCompiler SPIRV SPIRV-Tools-opt SPIRV-Tools)
LIBRARIES = -Wl,--start-group $(SHADERC) -Wl,--end-group \
  $(addprefix -lspirv-cross-,msl hlsl glsl core) -lbenchmark -lhwy -lfmt -lmuparser -ldl -pthread

files = $(sort $(shell find $1 -type f -name '$2'))
# The replayer is embedded as text, and built by whoever gets a bundle.
REPLAYER := $(call files,cmd/diagnose/replayer,*)
SOURCES := $(call files,kernels cmd,*.cpp)
FUZZ_SOURCES := $(call files,tests/fuzz,*.cpp)
TEST_SOURCES := $(filter-out $(FUZZ_SOURCES),$(call files,tests,*.cpp))
ALL_SOURCES := $(SOURCES) $(TEST_SOURCES) $(FUZZ_SOURCES)
HEADERS := $(call files,kernels cmd tests,*.hpp)
SHADERS := $(call files,shaders,*.comp) $(call files,shaders,*.glsl)
SUITE := $(call files,configs/default,*.json)
STARTERS := $(call files,cmd/config/starters,*.in)
PAGE_ASSETS := $(call files,cmd/report/html/assets,page.*)
GENERATED := $(addprefix $(BUILD)/generated/,shaders.cpp suite.cpp schema.cpp starters.cpp page.cpp replayer.cpp version.cpp)

# These have an entry point or include themselves. The CPU's kernels also stay apart, so that how
# they are optimised does not depend on their neighbours.
APART := $(if $(filter no,$(JOIN)),$(ALL_SOURCES),$(wildcard kernels/cpu/*.cpp kernels/ops/*/cpu*.cpp) \
  $(shell grep -lE 'HWY_TARGET_INCLUDE|LLVMFuzzerTestOneInput|^int main' $(ALL_SOURCES)))
# By this name clang's analyser knows to look into the included sources.
joined = $(sort $(patsubst %,$(BUILD)/%UnifiedSource.cpp,$(dir $(filter-out $(APART),$1))))
objects_of = $(patsubst %.cpp,%.o,$(call joined,$1) $(addprefix $(BUILD)/,$(filter $(APART),$1)))
JOINED := $(call joined,$(ALL_SOURCES))

MAIN_OBJECT := $(BUILD)/cmd/main.o
OBJECTS := $(call objects_of,$(filter-out cmd/main.cpp $(REPLAYER),$(SOURCES))) $(GENERATED:.cpp=.o)
TEST_OBJECTS := $(call objects_of,$(TEST_SOURCES))
TIDY_STAMPS := $(sort $(addprefix $(BUILD)/,$(addsuffix tidy.stamp,$(dir $(ALL_SOURCES)))))

install_packages = $(if $(filter no,$(INSTALL_PACKAGES)),true,sh .make/install-packages.sh $1)
IN_PARALLEL = --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS))

.PHONY: all packages run test lint format baseline clean tool test-tools tidy FORCE
.DELETE_ON_ERROR:

all:
	@$(call install_packages,$(PACKAGES))
	@$(MAKE) $(IN_PARALLEL) tool

run: all
	$(BUILD)/vkdrift run $(ARGS)

test:
	@$(call install_packages,$(PACKAGES) $(TEST_PACKAGES))
	@$(MAKE) $(IN_PARALLEL) test-tools
	$(BUILD)/vkdrift-tests $(ARGS)

packages:
	@$(call install_packages,$(PACKAGES) $(TEST_PACKAGES) $(LINT_PACKAGES) $(SANITIZER_PACKAGES))

lint: packages
	@$(CLANG_FORMAT) --dry-run --Werror $(ALL_SOURCES) $(HEADERS)
	shellcheck .ci/run .make/*.sh docs/ci/*.sh
	flake8 tests
	mypy --strict --ignore-missing-imports --cache-dir=$(BUILD)/mypy tests/benchmarks tests/peers tests/fuzz
	NODE_PATH=/usr/share/nodejs:/usr/lib/nodejs eslint --format unix cmd/report/html/assets
	if command -v actionlint; then actionlint docs/ci/*.yml; else echo "no actionlint: the workflow is not checked"; fi
	@$(MAKE) $(IN_PARALLEL) --keep-going --output-sync tidy

format:
	@$(CLANG_FORMAT) -i $(ALL_SOURCES) $(HEADERS)

baseline: all
	$(BUILD)/vkdrift run configs/benchmarks/soundness.json --no-timing --device llvmpipe --json results/drift-baseline.json

clean:
	rm -rf $(BUILD)

tool: $(BUILD)/vkdrift
	@:
test-tools: $(BUILD)/vkdrift $(BUILD)/vkdrift-tests
	@:
tidy: $(TIDY_STAMPS)
	@:

define link
	@echo "link $@"
	@$(CXX) $(CXXFLAGS) $(LDFLAGS) $^ $(LIBRARIES) -o $@
endef

$(BUILD)/vkdrift: $(MAIN_OBJECT) $(OBJECTS)
	$(link)

# The optimised copies of inline functions come first, and are the ones kept.
$(BUILD)/vkdrift-tests: $(OBJECTS) $(TEST_OBJECTS)
	$(link)

# A header that was precompiled with other flags can crash the compiler, so they are in its name.
COMPILER = $(CXX) $(PROJECT_FLAGS) $(CPPFLAGS) $(CXXFLAGS)
COMMON := $(BUILD)/common-$(firstword $(shell echo '$(COMPILER)' | cksum)).hpp
TEST_COMMON := $(COMMON:.hpp=-tests.hpp)
# The tests' own code takes longer to optimise than to run.
$(TEST_OBJECTS) $(TEST_COMMON).gch: private OPTIMISATION := $(if $(RELEASE),,-O0)

$(COMMON).gch $(TEST_COMMON).gch: .make/common.hpp
	@mkdir -p $(@D) && cp $< $(basename $@)
	@$(COMPILER) $(OPTIMISATION) -x c++-header $(basename $@) -o $@

$(BUILD)/tidy.pch: .make/core.hpp
	@mkdir -p $(@D)
	@$(subst -tidy,,$(CLANG_TIDY)) $(PROJECT_FLAGS) -w -fpch-instantiate-templates -MMD -MP -MF $@.d -x c++-header $< -o $@

define compile
	@mkdir -p $(@D)
	@echo "compile $<"
	@$(COMPILER) $(OPTIMISATION) $1 -MMD -MP -c $< -o $@
endef

ifndef RELEASE
$(BUILD)/tests/%.o: tests/%.cpp $(TEST_COMMON).gch
	$(call compile,-include $(TEST_COMMON))

$(BUILD)/tests/%.o: $(BUILD)/tests/%.cpp $(TEST_COMMON).gch
	$(call compile,-include $(TEST_COMMON) -Wno-subobject-linkage)

$(BUILD)/%.o: %.cpp $(COMMON).gch
	$(call compile,-include $(COMMON))

$(BUILD)/%.o: $(BUILD)/%.cpp $(COMMON).gch
	$(call compile,-include $(COMMON) -Wno-subobject-linkage)
endif

# The analyser would spend its time in doctest's macros.
$(BUILD)/tests/%/tidy.stamp: TIDY_CHECKS := -clang-analyzer-*

.SECONDEXPANSION:
$(BUILD)/%/tidy.stamp: $$(wildcard $$*/*.cpp) $$(call joined,$$(wildcard $$*/*.cpp)) $(HEADERS) .clang-tidy $(BUILD)/tidy.pch
	@echo "tidy $*"
	@$(CLANG_TIDY) --quiet --config-file=.clang-tidy --checks='$(TIDY_CHECKS)' $(filter $(JOINED) $(APART),$^) \
	  -- $(PROJECT_FLAGS) -include-pch $(BUILD)/tidy.pch
	@mkdir -p $(@D) && touch $@

# Generated on every build but replaced only on a change, so that a deleted file is noticed too.
keep_if_same = mkdir -p $(@D) && new=$@.$$$$ && { $1; } >$$new && { cmp -s $$new $@ && rm $$new || mv $$new $@; }

$(JOINED): $(BUILD)/%/UnifiedSource.cpp: FORCE
	@$(call keep_if_same,printf '#include "%s"\n' $(filter-out $(APART),$(sort $(wildcard $*/*.cpp))))

$(BUILD)/generated/shaders.cpp: FORCE
	@$(call keep_if_same,sh .make/embed.sh kernels/shader/sources.hpp shader_sources shaders $(SHADERS))

$(BUILD)/generated/suite.cpp: FORCE
	@$(call keep_if_same,sh .make/embed.sh cmd/config/embedded.hpp embedded_suite configs/default $(SUITE))

$(BUILD)/generated/schema.cpp: FORCE
	@$(call keep_if_same,sh .make/embed.sh cmd/config/embedded.hpp embedded_schema configs/schema configs/schema/config.schema.json)

$(BUILD)/generated/starters.cpp: FORCE
	@$(call keep_if_same,sh .make/embed.sh cmd/config/embedded.hpp embedded_starters cmd/config/starters $(STARTERS))

$(BUILD)/generated/page.cpp: FORCE
	@$(call keep_if_same,sh .make/embed.sh cmd/report/html/page.hpp page_assets cmd/report/html/assets $(PAGE_ASSETS))

$(BUILD)/generated/replayer.cpp: FORCE
	@$(call keep_if_same,sh .make/embed.sh cmd/diagnose/bundle.hpp replayer_files cmd/diagnose/replayer $(REPLAYER))

COMMIT = $(shell git describe --always --dirty --abbrev=12 --exclude '*' 2>/dev/null || echo unknown)
$(BUILD)/generated/version.cpp: FORCE
	@$(call keep_if_same,echo '#include "cmd/version.hpp"'; \
	  echo 'const char* vkdrift::tool_version() { return "$(VERSION)"; }'; \
	  echo 'const char* vkdrift::tool_commit() { return "$(COMMIT)"; }')

include .make/package.mk .make/sanitize.mk

-include $(BUILD)/tidy.pch.d $(patsubst %.o,%.d,$(MAIN_OBJECT) $(OBJECTS) $(TEST_OBJECTS) $(call objects_of,$(FUZZ_SOURCES)))
