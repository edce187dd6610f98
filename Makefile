# make            build/profbox, static against musl
# make install    with its links and manual, under $(DESTDIR)$(PREFIX)
# make dist       static PIEs for $(ARCHES) and a tarball, in build/dist
#
# APPLETS="d8-perf gil-trace" builds only those, and V=1 prints whole command
# lines. The targets for testing are in tests/tests.mk.

PREFIX = /usr/local
CFLAGS ?= -Os -g

ifeq ($(origin CC),default)
CC = musl-gcc
endif

LANGUAGE = -std=c11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -I. -Ibuild/embed \
	$(addprefix -DWITHOUT_,$(subst -,_,$(OMITTED)))
WARNINGS = -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes \
	-Wmissing-prototypes -Wvla -Wno-missing-field-initializers \
	$(if $(CI),-Werror)
COMPILE = $(LANGUAGE) $(WARNINGS) -ffunction-sections -fdata-sections -MMD -MP

ALL_APPLETS = $(patsubst cmd/%/main.c,%,$(wildcard cmd/*/main.c))
APPLETS = $(ALL_APPLETS)
OMITTED = $(filter-out $(APPLETS),$(ALL_APPLETS))
ifneq ($(filter-out $(ALL_APPLETS),$(or $(APPLETS),none)),)
$(error APPLETS takes one or more of: $(ALL_APPLETS))
endif

find = $(sort $(shell find cmd lib -name '$1'))
ALL_SOURCES := $(call find,*.c)
SOURCES = $(filter-out $(addprefix cmd/,$(addsuffix /%,$(OMITTED))),$(ALL_SOURCES))
HEADERS := $(call find,*.h)
ASSETS := $(foreach type,bash css html js sh,$(call find,*.$(type)))
EMBEDDED = $(ASSETS:%=build/embed/%.inc)

# $(call step,WORD,FILE) starts a recipe line, and prints these two in its place.
SILENT = $(findstring s,$(firstword -$(MAKEFLAGS)))
step = $(if $(filter 1,$(V))$(SILENT),,@printf '  %-5s %s\n' $1 $2;)

# See cmd/profbox/out-of-memory.c.
WRAP = -Wl,-wrap,malloc,-wrap,calloc,-wrap,realloc

all: build/profbox

build/profbox: $(SOURCES:%.c=build/obj/%.o)
	$(call step,LINK,$@) $(CC) $(CFLAGS) $(LDFLAGS) -static -Wl,--gc-sections $(WRAP) -o $@ $^ -lm

build/obj/%.o: %.c build/flags | $(EMBEDDED) build/kernel
	@mkdir -p $(@D)
	$(call step,CC,$<) $(CC) $(COMPILE) -idirafter build/kernel $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

# $(call remember,TEXT) rewrites its target only when the text has changed, so
# that another CC or APPLETS rebuilds what it affects.
remember = @mkdir -p $(@D); echo '$1' | cmp -s - $@ || echo '$1' >$@
build/flags: FORCE
	$(call remember,$(CC) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS))
build/applets: FORCE
	$(call remember,$(APPLETS))
build/obj/cmd/main.o: build/applets

# The bytes of a script or a page, unchanged, as the initializer of an array.
build/embed/%.inc: %
	@mkdir -p $(@D)
	$(call step,EMBED,$<) od -An -v -tx1 $< | sed "s/ \(..\)/'\\\\x\1',/g" >$@

# Debian's musl-gcc does not look where the kernel's headers are.
build/kernel:
	@mkdir -p $@
	$(call step,LN,$@) ln -sf /usr/include/linux /usr/include/asm-generic \
		/usr/include/$$(cc -print-multiarch 2>/dev/null)/asm $@

# bash looks for a file named after the command; zsh reads their first lines.
COMPLETIONS = build/completions/profbox build/completions/_profbox
build/completions/profbox: SHELL_NAME = bash
build/completions/_profbox: SHELL_NAME = zsh
$(COMPLETIONS): build/profbox
	@mkdir -p $(@D)
	$(call step,GEN,$@) build/profbox --completion $(SHELL_NAME) >$@

SHARE = $(DESTDIR)$(PREFIX)/share

# The binaries of make dist go in too, if they were built, for profbox --on.
install: build/profbox $(filter dist,$(MAKECMDGOALS))
	install -d "$(DESTDIR)$(PREFIX)/bin"
	install -m 755 build/profbox "$(DESTDIR)$(PREFIX)/bin"
	for binary in $(BINARIES); do \
		[ ! -e $$binary ] || install -D -t "$(DESTDIR)$(PREFIX)/lib/profbox" $$binary || exit; \
	done
	for applet in $(APPLETS); do \
		ln -sf profbox "$(DESTDIR)$(PREFIX)/bin/$$applet" || exit; \
	done
	for page in $(filter-out $(OMITTED:%=man/%.1),$(wildcard man/*.[1-8])); do \
		section="$(SHARE)/man/man$${page##*.}"; \
		install -d "$$section" && install -m 644 $$page "$$section" || exit; \
	done
	@if build/profbox --version >/dev/null 2>&1; then $(MAKE) install-completions; \
	else echo 'no completions: build/profbox is for another machine'; fi

install-completions: $(COMPLETIONS)
	install -d "$(SHARE)/bash-completion/completions" "$(SHARE)/zsh/site-functions"
	install -m 644 build/completions/_profbox "$(SHARE)/zsh/site-functions"
	install -m 644 build/completions/profbox "$(SHARE)/bash-completion/completions"
	for applet in $(APPLETS); do \
		ln -sf profbox "$(SHARE)/bash-completion/completions/$$applet" || exit; \
	done

CACHE = $(or $(PROFBOX_CACHE),$(or $(XDG_CACHE_HOME),$(HOME)/.cache)/profbox)
export PROFBOX_CACHE := $(abspath $(CACHE))

ARCHES = x86_64 aarch64 armv7
GCC_x86_64 = x86_64-linux-gnu-gcc
GCC_aarch64 = aarch64-linux-gnu-gcc -mcmodel=tiny -Wl,-z,max-page-size=65536
GCC_armv7 = arm-linux-gnueabihf-gcc

# $(call static_pie,ARCH,SOURCES). Asked for a static PIE, musl-gcc and the
# armhf gcc make a dynamic one without a word, so we name every piece. libc and
# libgcc need each other. Static musl never applies RELRO, which only pads.
STRIP_FLAG = -s
sysroot = $(PROFBOX_CACHE)/sysroot-$1
static_pie = $(call step,LINK,$@) $(GCC_$1) $(LANGUAGE) $(WARNINGS) -Os $(STRIP_FLAG) -fPIE -flto -flto-partition=one \
	-ffunction-sections -fdata-sections -fomit-frame-pointer \
	-fno-asynchronous-unwind-tables -fno-unwind-tables \
	-nostdinc -isystem $(sysroot)/include \
	-isystem "$$($(GCC_$1) -print-file-name=include)" -nostdlib -static-pie \
	-Wl,-static,-pie,--no-dynamic-linker,-z,text,--gc-sections \
	-Wl,-z,norelro,-z,noseparate-code,--no-eh-frame-hdr -o $@ \
	$(sysroot)/lib/rcrt1.o $(sysroot)/lib/crti.o $2 \
	-Wl,--start-group $(sysroot)/lib/libc.a -lgcc -Wl,--end-group \
	$(sysroot)/lib/crtn.o

$(PROFBOX_CACHE)/sysroot-%:
	tests/setup/cross.sh $*

BINARIES = $(ARCHES:%=build/dist/profbox-%)
RELEASE = profbox-$(shell sed -n 's/^.define VERSION "\(.*\)"/\1/p' lib/base/base.h)

LINKER_SCRIPT = cmd/utrace-gather/iconv-tables.ld

$(BINARIES): build/dist/profbox-%: $(SOURCES) $(LINKER_SCRIPT) $(HEADERS) $(EMBEDDED) build/applets | $(PROFBOX_CACHE)/sysroot-%
	@mkdir -p $(@D)
	$(call static_pie,$*,$(WRAP) -T $(LINKER_SCRIPT) $(SOURCES))

# Nothing of the builder's goes in: no time, owner, umask or order of files.
dist: $(BINARIES) $(COMPLETIONS)
	rm -rf build/$(RELEASE) $(filter-out $(BINARIES),$(wildcard build/dist/*))
	mkdir build/$(RELEASE)
	cp -R $(BINARIES) README.md LICENSE man build/completions build/$(RELEASE)
	tar -C build --format=ustar --sort=name --mtime=@$${SOURCE_DATE_EPOCH:-0} \
		--owner=0 --group=0 --numeric-owner --mode=u=rwX,go=rX \
		-cf build/dist/$(RELEASE).tar $(RELEASE)
	gzip -9nf build/dist/$(RELEASE).tar
	cd build/dist && sha256sum $(notdir $(BINARIES)) $(RELEASE).tar.gz >SHA256SUMS

clean:
	rm -rf build

.PHONY: all install install-completions dist clean FORCE
.DELETE_ON_ERROR:
.SECONDARY:

-include tests/tests.mk
-include $(shell find build -name '*.d' 2>/dev/null)
