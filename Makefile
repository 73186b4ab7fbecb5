# make           build build/vkdrift
# make run       run the embedded suite; ARGS="..." passes arguments
# make test      build and run the tests; ARGS="..." goes to doctest
# make install   install under PREFIX (/usr/local), within DESTDIR
# make deb       build a Debian package in build/
# make dist      build an archive in build/ that runs wherever it is unpacked
# make aarch64   cross-build that archive for 64-bit Arm, in build/aarch64/
# make test-aarch64  run it under qemu; ARGS="..." names more configs
# make sanitize  run the unit tests under ASan and UBSan, and those of threads under TSan
# make fuzz      fuzz each reader for FUZZ_SECONDS; FUZZERS="..." picks among config, results, npy, spirv
# make lint      run the linters of C++, scripts and the sample workflow
# make format    rewrite the sources with clang-format
# make baseline  record the drift that the tests hold the project to
# make packages  only install what all of these need
# Missing Debian packages are installed first, unless INSTALL_PACKAGES=no.
# The shader tools are those of VULKAN_SDK, or conda-forge's if there is micromamba, or the
# distribution's. SHADER_TOOLS=conda, system or a prefix overrides that.
# Sources are compiled in unity files, which takes a third of the time, unless JOIN=no.
# JOIN=folders has one for each folder: a first build is faster, and one after an edit slower.
# CMake and Ninja do the work: see CMakeLists.txt.

BUILD ?= build
JOIN ?= yes
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
CXXFLAGS ?= -O2
PREFIX ?= /usr/local
SHADER_TOOLS ?= $(or $(VULKAN_SDK),$(if $(shell command -v micromamba),conda,system))
FUZZERS ?= $(basename $(notdir $(wildcard tests/fuzz/*.cpp)))
FUZZ_SECONDS ?= 600
CLANG_FORMAT ?= clang-format-19
# 22 passes over system headers, and takes a third less time.
CLANG_TIDY ?= $(eval CLANG_TIDY := clang-tidy-$(if $(shell apt-cache show clang-tidy-22 2>/dev/null),22,19))$(CLANG_TIDY)
CLANG = $(subst -tidy,++,$(CLANG_TIDY))

LIBRARY_PACKAGES := libcli11-dev libvulkan-dev mesa-vulkan-drivers libspirv-cross-c-shared-dev \
  nlohmann-json3-dev libbenchmark-dev libshaderc-dev glslang-dev spirv-tools libhwy-dev libfmt-dev \
  libmuparser-dev libxxhash-dev libutfcpp-dev libcpuinfo-dev
BUILD_PACKAGES := cmake ninja-build ccache mold python3
PACKAGES := g++ $(BUILD_PACKAGES) $(LIBRARY_PACKAGES)
CROSS_PACKAGES := $(BUILD_PACKAGES) g++-aarch64-linux-gnu mmdebstrap qemu-user fakeroot
DEB_PACKAGES := dpkg-dev file
TEST_PACKAGES := doctest-dev vulkan-validationlayers glslang-tools procps parallel chromium \
  libxml2-utils cmark-gfm libbenchmark-tools python3-scipy python3-jsonschema groff-base zsh fish git \
  $(DEB_PACKAGES) $(if $(filter x86_64,$(shell uname -m)),g++-aarch64-linux-gnu)
LINT_PACKAGES = clang-format-19 $(CLANG_TIDY) $(subst -tidy,,$(CLANG_TIDY)) shellcheck flake8 mypy eslint
SANITIZER_PACKAGES = $(foreach name,clang-% llvm-% libclang-rt-%-dev,$(CLANG_TIDY:clang-tidy-%=$(name)))

CXX_FILES = $(shell find kernels cmd tests -name '*.[ch]pp')
INSTALLED := bin/vkdrift lib/vkdrift share/vkdrift share/doc/vkdrift share/man/man1/vkdrift.1 \
  share/bash-completion/completions/vkdrift share/zsh/site-functions/_vkdrift \
  share/fish/vendor_completions.d/vkdrift.fish share/vulkan/explicit_layer.d/VkLayer_vkdrift_capture.json

quoted = '$(subst ','\'',$1)'
install_packages = $(if $(filter no,$(INSTALL_PACKAGES)),true,sh .make/install-packages.sh $1)
ninja = ninja -C $1 -j$(or $(patsubst -j%,%,$(filter -j%,$(MAKEFLAGS))),$(JOBS))
tools = $(if $(filter conda,$(SHADER_TOOLS)),$(BUILD)/shader-tools,$(filter-out system,$(SHADER_TOOLS)))
configure = sh .make/shader-tools.sh $(SHADER_TOOLS) $(tools) && \
  sh .make/configure.sh $1 $(call quoted,$2) -DSHADER_TOOLS=$(abspath $(tools)) \
  -DJOIN=$(JOIN) $(CMAKE_OPTIONS)

# $(call build,TARGETS) and $(call build_by_clang,MODE,TARGETS)
build = $(call configure,$(BUILD),$(CXX)) -DWERROR=$(if $(WERROR),ON,OFF) \
  -DCMAKE_CXX_FLAGS=$(call quoted,$(CPPFLAGS) $(CXXFLAGS)) \
  -DCMAKE_EXE_LINKER_FLAGS=$(call quoted,$(LDFLAGS)) && $(call ninja,$(BUILD)) $1
build_by_clang = $(call configure,$(BUILD)/$1,$(CLANG)) -DMODE=$1 -DCLANG_TIDY=$(CLANG_TIDY) \
  -DCMAKE_CXX_FLAGS=$(call quoted,$(CPPFLAGS)) -DCMAKE_EXE_LINKER_FLAGS= && \
  $(call ninja,$(BUILD)/$1) -k0 $2
cpack = cpack --config $(BUILD)/CPackConfig.cmake -B $(BUILD) -G $1

.PHONY: all run test install uninstall deb dist aarch64 test-aarch64 sanitize fuzz lint format baseline \
  test-programs build-packages packages clean
# Ninja runs the jobs, and two of it must not share a tree.
.NOTPARALLEL:

all: build-packages
	@$(call build,vkdrift)

run: all
	$(BUILD)/vkdrift run $(ARGS)

test:
	@$(call install_packages,$(PACKAGES) $(TEST_PACKAGES))
	@$(call build,vkdrift vkdrift-tests)
	$(BUILD)/vkdrift-tests $(ARGS)

# A manifest that root had written would stop the user's next package.
install: all
	@umask 022 && DESTDIR="$(DESTDIR)" cmake --install $(BUILD) --strip --prefix "$(or $(PREFIX),/)"
	@rm -f $(BUILD)/install_manifest.txt
	@echo "installed $(DESTDIR)$(PREFIX)/bin/vkdrift"

uninstall:
	@rm -rf $(foreach file,$(INSTALLED),"$(DESTDIR)$(PREFIX)/$(file)")

deb: all
	@$(call install_packages,$(DEB_PACKAGES))
	@umask 022 && $(call cpack,DEB)

# Under fakeroot the archive's files are root's, whoever builds it.
dist: all
	@$(call install_packages,fakeroot)
	@umask 022 && $$(command -v fakeroot) $(call cpack,TGZ)

aarch64:
	@$(call install_packages,$(CROSS_PACKAGES))
	@sh .make/sysroot.sh $(BUILD)/aarch64/root "$$(. /etc/os-release && echo "$$VERSION_CODENAME")" \
	  base-files libc6-dev $(LIBRARY_PACKAGES)
	@$(MAKE) --no-print-directory dist BUILD=$(BUILD)/aarch64 CXX=aarch64-linux-gnu-g++ SHADER_TOOLS=system \
	  INSTALL_PACKAGES=no CMAKE_OPTIONS=--toolchain=.make/aarch64.cmake

# The device has a driver and nothing else. Debian 12's arm64 lavapipe crashes on half storage.
test-aarch64: all aarch64
	@sh .make/sysroot.sh $(BUILD)/aarch64/device trixie mesa-vulkan-drivers
	python3 tests/aarch64/check.py $(BUILD) $(ARGS)

sanitize:
	@$(call install_packages,$(PACKAGES) $(TEST_PACKAGES) $(SANITIZER_PACKAGES))
	@$(call build,vkdrift uninstrumented uninstrumented-tests)
	@$(call build_by_clang,tsan)
	$(BUILD)/tsan/thread-tests
	@$(call build_by_clang,asan)
	ASAN_OPTIONS=quarantine_size_mb=16:allocator_release_to_os_interval_ms=-1 \
	  LSAN_OPTIONS=suppressions=.make/foreign-leaks.txt:print_suppressions=0 \
	  VKDRIFT_TEST_DRAWS=$${VKDRIFT_TEST_DRAWS:-10} $(BUILD)/asan/unit-tests -sfe='*/e2e/*' $(ARGS)

fuzz:
	@$(call install_packages,$(PACKAGES) $(SANITIZER_PACKAGES) python3-numpy glslang-tools)
	@$(call build,vkdrift uninstrumented)
	@$(call build_by_clang,fuzz,$(FUZZERS:%=%-fuzzer))
	@for name in $(FUZZERS); do sh .make/fuzz.sh $(BUILD) $$name $(FUZZ_SECONDS) || exit; done

lint: packages
	@$(CLANG_FORMAT) --dry-run --Werror $(CXX_FILES)
	shellcheck .ci/run .make/*.sh docs/ci/*.sh
	flake8 tests .make
	mypy --strict --ignore-missing-imports --cache-dir=$(BUILD)/mypy tests/aarch64 tests/benchmarks tests/peers \
	  tests/fuzz .make
	NODE_PATH=/usr/share/nodejs:/usr/lib/nodejs eslint --format unix cmd/report/html/assets
	if command -v actionlint; then actionlint docs/ci/*.yml; else echo "no actionlint: the workflow is not checked"; fi
	@$(call build_by_clang,tidy,tidy)

format:
	@$(CLANG_FORMAT) -i $(CXX_FILES)

# As the tests run it.
baseline: all
	GALLIVM_PERF=nopt $(BUILD)/vkdrift run configs/benchmarks/soundness.json --no-timing --device llvmpipe \
	  --json results/drift-baseline.json

# All that test and sanitize need of this tree, so that .ci/run can start them side by side.
test-programs:
	@$(call build,vkdrift vkdrift-tests uninstrumented uninstrumented-tests)

build-packages:
	@$(call install_packages,$(PACKAGES))

packages:
	@$(call install_packages,$(PACKAGES) $(TEST_PACKAGES) $(LINT_PACKAGES) $(SANITIZER_PACKAGES))

clean:
	rm -rf $(BUILD)
