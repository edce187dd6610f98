# make setup [TARGET...]  install what the targets need; alone, for demo and test
# make demo               find a node service's slow line, prove its fix, and trace a Python
# make test               the unit and applet suites, and real tools from Debian
# make test-APPLET        of those, only one applet's; also test-lib and test-profbox
# make test-all           those, and the tools that are fetched into the cache
# make test-dist          of those, only make test on the binary that we ship
# make test-node-22       of those, only d8-perf on one release of node
# make test-vm            of those, only the ARM virtual machine
# make fuzz               each parser for FUZZ_SECONDS; with -j, several at once
# make faults             the suite of faults at full length
# make coverage           of cmd/ and lib/, by the suites
# make lint
# make bench

# Check does not link against musl, so the suites use the host's C library.
HOST_CC = cc
HOST_FLAGS = -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all \
	-DSOURCE_ROOT='"$(CURDIR)"' -DCACHE='"$(PROFBOX_CACHE)"'

suites = $(patsubst %.c,build/%,$(wildcard $1))

# Suites directly in tests/APPLET run the binary, those in unit/ link its objects,
# and those in extra/ need what make fetch or make dist provides.
FOLDERS = $(APPLETS) $(if $(OMITTED),,profbox)
BINARY_SUITES = $(call suites,$(FOLDERS:%=tests/%/*.c))
SUITES = $(BINARY_SUITES) $(call suites,$(FOLDERS:%=tests/%/unit/*.c) tests/lib/*.c)
FAULTS = build/tests/profbox/extra/faults
MORE_SUITES = $(filter-out $(FAULTS),$(call suites,$(FOLDERS:%=tests/%/extra/*.c) tests/lib/extra/*.c))
ALL_SUITES = $(SUITES) $(MORE_SUITES) $(FAULTS)
FOLDER_TESTS = $(addprefix test-,$(FOLDERS) lib)
SUPPORT = $(patsubst %.c,build/host/%.o,$(wildcard tests/support/*.c))
HELPERS = build/tests/links build/tests/workloads/puppet build/tests/workloads/spin \
	build/tests/fakes/tracy-capture build/tests/workloads/libempty.so

GOALS = $(foreach goal,$(MAKECMDGOALS),$(if $(filter faults $(FOLDER_TESTS),$(goal)),test, \
	$(if $(filter coverage test-%,$(goal)),test-all,$(goal))))
SETUP_GROUPS = $(filter demo test test-all fuzz lint bench,$(GOALS)) \
	$(if $(filter dist test-all,$(GOALS)),$(ARCHES)) \
	$(if $(filter all install dist,$(GOALS)),build)

setup:
	@tests/setup/packages.sh $(or $(strip $(SETUP_GROUPS)),test)

# The suites run side by side unless the command line has its own -j.
ifeq ($(MAKELEVEL)$(if $(filter test $(FOLDER_TESTS),$(MAKECMDGOALS)),tests),0tests)
MAKEFLAGS += -j$(shell nproc) --output-sync
else ifeq ($(MAKELEVEL)$(filter demo,$(MAKECMDGOALS)),0demo)
MAKEFLAGS += -j$(shell nproc)
endif

# Even with -j, nothing starts before what it needs is installed.
ifneq ($(filter setup,$(MAKECMDGOALS)),)
build/kernel $(EMBEDDED) fetch bench-tools test-all: | setup
endif

build/host/%.o: %.c | $(EMBEDDED)
	@mkdir -p $(@D)
	$(call step,CC,$<) $(HOST_CC) $(COMPILE) $(HOST_FLAGS) -c -o $@ $<

# Quick append, because several members have the same name.
build/host/profbox.a: $(patsubst %.c,build/host/%.o,$(filter-out %/main.c,$(ALL_SOURCES)))
	@rm -f $@
	$(call step,AR,$@) $(AR) qcs $@ $^

$(ALL_SUITES): build/%: build/host/%.o $(SUPPORT) build/host/profbox.a
	@mkdir -p $(@D)
	$(call step,LINK,$@) $(HOST_CC) $(HOST_FLAGS) -o $@ $^ $$(pkg-config --libs check liblz4) -lm

build/tests/workloads/puppet build/tests/workloads/spin \
build/tests/fakes/tracy-capture: build/%: build/obj/%.o
	@mkdir -p $(@D)
	$(call step,LINK,$@) $(CC) -static -o $@ $<

# In this copy of profbox, the suite of faults can make any one allocation fail.
build/tests/failing/out-of-memory.o: build/obj/cmd/profbox/out-of-memory.o
	@mkdir -p $(@D)
	@objcopy $(foreach name,malloc calloc realloc,--redefine-sym __real_$(name)=failing_$(name)) $< $@

build/tests/failing/profbox: $(filter-out %/out-of-memory.o,$(SOURCES:%.c=build/obj/%.o)) \
		build/tests/failing/out-of-memory.o build/obj/tests/fakes/failing-malloc.o
	$(call step,LINK,$@) $(CC) $(CFLAGS) -static $(WRAP) -o $@ $^ -lm
	@$@ --install $(@D)

# Counting their lines would make calls that the tests forbid.
build/obj/tests/%.o: private override CFLAGS := $(filter-out --coverage,$(CFLAGS))

build/tests/lib/viewer/pages: build/%: build/host/%.o build/host/profbox.a
	@mkdir -p $(@D)
	$(call step,LINK,$@) $(HOST_CC) $(HOST_FLAGS) -o $@ $^ -lm

build/tests/workloads/libempty.so: | build/kernel
	@mkdir -p $(@D)
	$(call step,LINK,$@) $(HOST_CC) -shared -o $@ -x c /dev/null

build/tests/workloads/vulkan: tests/workloads/vulkan.c | build/kernel
	@mkdir -p $(@D)
	$(call step,CC,$<) $(HOST_CC) $(LANGUAGE) $(WARNINGS) -o $@ $< -lvulkan

build/tests/links: build/profbox
	$(call step,LN,$@) build/profbox --install $@
	@ln -sf ../../profbox $@
	@touch $@

NODE_RELEASES = 18 22 24 26

# What cannot be fetched shows up as a skipped suite.
fetch:
	-@tests/setup/mesa.sh
	-@tests/setup/arm.sh
	-@tests/setup/arm-packages.sh arm-perf-node linux-perf nodejs
	-@tests/setup/arm-packages.sh arm-python python3
	-@tests/setup/arm-packages.sh arm-dropbear dropbear-bin
	-@for v in $(NODE_RELEASES); do tests/setup/conda.sh node-$$v nodejs=$$v; done
	-@for v in 3.7 3.9 3.12 3.13 3.14 3.15; do tests/setup/conda.sh python-$$v python=$$v; done
	-@tests/setup/conda.sh python-3.14t python-freethreading=3.14
	-@tests/setup/npm.sh typescript 5.4.5
	-@tests/setup/conda.sh tracy-0.13.1 tracy-profiler-client=0.13.1
	-@tests/setup/conda.sh tracy-0.11.1 tracy-client=0.11.1

$(ALL_SUITES:=.run): %.run: % $(HELPERS)
	@$<

test: $(SUITES:=.run)

$(foreach goal,$(FOLDER_TESTS),$(eval \
	$(goal): $(filter $(goal:test-%=build/tests/%)/%,$(SUITES:=.run))))

# The virtual machine's root holds each folder of VM_PAYLOADS.
VM_ARCHES = aarch64 armv7
VM_PAYLOADS = build/vm tests/data tests/workloads $(PROFBOX_CACHE)/arm-perf-node $(PROFBOX_CACHE)/arm-python
VM_FILES = $(foreach name,profbox puppet spin tracy-capture,$(VM_ARCHES:%=build/vm/%/$(name)))

build/vm/%/profbox: build/dist/profbox-%
	install -D $< $@

build/vm/%/puppet: tests/workloads/puppet.c tests/workloads/filter.h | build/vm/%/profbox
	$(call static_pie,$*,$<)

build/vm/%/spin: private STRIP_FLAG =
build/vm/%/spin: tests/workloads/spin.c | build/vm/%/profbox
	$(call static_pie,$*,$<)

build/vm/%/tracy-capture: tests/fakes/tracy-capture.c | build/vm/%/profbox
	$(call static_pie,$*,$<)

# The ARM binaries have to write the same bytes as this machine's.
build/vm/expected: build/profbox tests/data/tracy-0.13.1.tracyrec tests/data/gil-1.gilrec
	@mkdir -p $@
	for file in tracy.tracy tracy.pftrace; do \
		TZ=UTC $< tracy-capture-run --convert $(word 2,$^) -o $@/$$file || exit; \
	done
	$< gil-trace --report $(word 3,$^) -o $@/gil.pftrace >/dev/null

test-vm: $(VM_FILES) build/vm/expected fetch
	tests/vm/boot $(VM_PAYLOADS)

test-vm-remote: $(VM_FILES) build/profbox fetch
	tests/vm/remote build/vm tests/data $(PROFBOX_CACHE)/arm-dropbear

$(MORE_SUITES:=.run): fetch
build/tests/utrace-gather/extra/mesa.run: build/tests/workloads/vulkan
build/tests/profbox/extra/dist.run: dist
build/tests/lib/extra/viewer.run bench: build/tests/lib/viewer/pages

NODE_TESTS = $(NODE_RELEASES:%=test-node-%)

# The tests of --pid that rely on the insides of V8 and libuv.
ATTACH_CASES = stuck_function_is_named_and_not_its_caller node_that_a_signal_could_harm_is_left_alone

$(NODE_TESTS): test-node-%: build/tests/d8-perf/any-node build/tests/d8-perf/attach $(HELPERS) fetch
	@TEST_NODE='$(PROFBOX_CACHE)/node-$*/bin/node' $<
	@for case in $(ATTACH_CASES); do \
		TEST_NODE='$(PROFBOX_CACHE)/node-$*/bin/node' CK_RUN_CASE=$$case build/tests/d8-perf/attach || exit; \
	done

test-more: $(MORE_SUITES:=.run) $(if $(filter d8-perf,$(APPLETS)),$(NODE_TESTS))

# Optimised as a whole, the binary that we ship is other code than build/profbox.
build/tests/shipped/profbox: build/dist/profbox-$(shell uname -m)
	install -D $< $@
	$@ --install $(@D)

$(BINARY_SUITES:=.shipped): %.shipped: % $(HELPERS) build/tests/shipped/profbox
	@PROFBOX_LINKS='$(CURDIR)/build/tests/shipped' $<

test-dist: $(BINARY_SUITES:=.shipped)

$(FAULTS).run faults: build/tests/failing/profbox

faults: $(FAULTS) $(HELPERS)
	FAULT_SIGNALS=200 FAULT_ROUNDS=20 FAULT_ALLOCATIONS=2000 $(FAULTS)

# The unit suites' objects are counted along with the binary's.
coverage:
	rm -rf build/obj build/host
	-$(MAKE) -k CC=cc CFLAGS='-O0 --coverage' HOST_CC='cc --coverage' test test-more $(FAULTS).run
	@for file in $(SOURCES:%.c=%); do gcov -t build/obj/$$file.o build/host/$$file.o; done 2>/dev/null | \
		awk -F: '$$3 == "Source" { file = $$4 } file ~ /\.c$$/ && $$1 ~ /[0-9#]/ && $$2 > 0 \
		{ ran[file, $$2 + 0] += $$1 ~ /[0-9]/ } END { for (line in ran) { all++; hit += ran[line] > 0 } \
		printf "%d of %d lines, %.1f%%\n", hit, all, 100 * hit / all }'
	rm -rf build/obj build/host

FUZZ_SECONDS = 600
FUZZ_TARGETS = $(shell sed -n 's/^.{ "\(.*\)", fuzz_.*/\1/p' tests/fuzz/main.c)
FUZZ_FLAGS = -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all

build/fuzz/obj/%.o: %.c | $(EMBEDDED)
	@mkdir -p $(@D)
	$(call step,CC,$<) clang $(COMPILE) $(FUZZ_FLAGS) -c -o $@ $<

build/fuzz/fuzzer: $(patsubst %.c,build/fuzz/obj/%.o,$(filter-out cmd/main.c cmd/profbox/%,$(ALL_SOURCES)) \
		$(patsubst %,cmd/profbox/remote/%.c,channel destinations download tree) $(wildcard tests/fuzz/*.c))
	$(call step,LINK,$@) clang $(FUZZ_FLAGS) -o $@ $^

fuzz-%: build/fuzz/fuzzer build/profbox
	@tests/fuzz/run $* -max_total_time=$(FUZZ_SECONDS) -use_value_profile=1 -len_control=20

quick-fuzz-%: build/fuzz/fuzzer build/profbox
	@tests/fuzz/run $* -seed=1 -runs=3000

fuzz: $(FUZZ_TARGETS:%=fuzz-%)
test-fuzz: $(FUZZ_TARGETS:%=quick-fuzz-%)

# The faults run twenty programs at once, which would starve another suite.
test-all: test
	$(MAKE) test-vm test-vm-remote test-more test-dist
	$(MAKE) $(FAULTS).run test-fuzz

demo: build/tests/links
	@rm -rf build/demo
	@PATH='$(CURDIR)/build/tests/links':$$PATH tests/demo/run build/demo

bench-tools:
	-@tests/setup/conda.sh python-3.11 python=3.11
	-@tests/setup/conda.sh py-spy py-spy
	-@tests/setup/conda.sh tracy-0.13.1 tracy-profiler-client=0.13.1
	-@tests/setup/npm.sh typescript 5.4.5

bench: bench-tools build/tests/links build/tests/workloads/puppet build/tests/fakes/tracy-capture
	@status=0; for script in $(or $(BENCH),supervision gil d8 d8-attach d8-engine d8-compare tracy tracy-report compare growth viewer remote); do \
		/usr/bin/python3 -B tests/bench/$$script.py || status=1; done; exit $$status

C_FILES = $(ALL_SOURCES) $(shell find tests -name '*.c')
ALL_HEADERS = $(HEADERS) $(shell find tests -name '*.h')
SCRIPTS = .ci/run $(shell grep -rlE '^.(!/bin/| shellcheck shell=)(ba)?sh' cmd tests)

lint: $(C_FILES:%.c=build/tidy/%.ok) lint-js
	tests/check-layout
	clang-format --dry-run -Werror $(C_FILES) $(ALL_HEADERS)
	cppcheck --quiet --error-exitcode=1 --inline-suppr --std=c11 -j2 \
		--enable=warning,portability,performance -I. -Ibuild/embed $(ALL_SOURCES)
	shellcheck -x $(SCRIPTS)
	for script in $(filter %.js,$(ASSETS)) $$(find tests -name '*.js'); do node --check $$script || exit; done
	for folder in bench demo support workloads; do \
		mypy --strict --cache-dir build/mypy tests/$$folder/*.py || exit; \
	done
	mandoc -Tlint -Wwarning man/*.[1-8]

TSC = node $(PROFBOX_CACHE)/typescript/lib/tsc.js --noEmit --allowJs --checkJs --strict \
	--target es2022 --module node16 --moduleDetection legacy --skipLibCheck

# The scripts of one page share their globals, so each page is checked as a whole.
lint-js:
	@tests/setup/npm.sh typescript 5.4.5
	@tests/setup/npm.sh @types/node 20.8.0 types-node
	$(TSC) lib/format/html.js lib/profile/viewer/*.js
	$(TSC) lib/format/html.js $(addprefix cmd/utrace-gather/compare/page/,workloads.js event.js main.js)
	$(TSC) $(PROFBOX_CACHE)/types-node/index.d.ts cmd/d8-perf/v8/preload.js
	$(TSC) $(PROFBOX_CACHE)/types-node/index.d.ts tests/support/browser.js tests/lib/viewer/*.js \
		tests/utrace-gather/extra/*.js

build/tidy/%.ok: %.c .clang-tidy $(ALL_HEADERS) | $(EMBEDDED)
	@mkdir -p $(@D)
	$(call step,TIDY,$<) clang-tidy --quiet $< -- $(LANGUAGE) $(WARNINGS) -DSOURCE_ROOT='""' -DCACHE='""' 2>$@.log || { cat $@.log; exit 1; }
	@touch $@

.PHONY: $(FOLDER_TESTS) $(NODE_TESTS) $(ALL_SUITES:=.run) $(BINARY_SUITES:=.shipped)
.PHONY: fuzz test-fuzz faults coverage setup fetch test test-vm test-vm-remote test-dist test-more test-all demo bench-tools bench lint lint-js
