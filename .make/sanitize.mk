# make sanitize and fuzz. Each has a build of its own, by clang.

CLANG = $(subst -tidy,++,$(CLANG_TIDY))
SANITIZER_PACKAGES = $(subst -tidy,,$(CLANG_TIDY)) $(subst clang-tidy,libclang-rt,$(CLANG_TIDY))-dev
CHECKED := -O1 -gline-tables-only -w -fsanitize=address,undefined -fno-sanitize-recover=all
FUZZERS ?= $(basename $(notdir $(FUZZ_SOURCES)))
FUZZ_SECONDS ?= 600

.PHONY: sanitize fuzz
