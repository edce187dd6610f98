# make            build/profbox, static against musl
# make install    with its links and manual, under $(DESTDIR)$(PREFIX)
#
# The targets for testing are in tests/tests.mk.

PREFIX = /usr/local
CFLAGS = -Os -g

ifeq ($(origin CC),default)
CC = musl-gcc
endif

LANGUAGE = -std=c11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -I. -Ibuild/embed
WARNINGS = -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes \
	-Wmissing-prototypes -Wvla -Wno-missing-field-initializers \
	$(if $(CI),-Werror)
COMPILE = $(LANGUAGE) $(WARNINGS) -ffunction-sections -fdata-sections -MMD -MP

SOURCES = $(sort $(wildcard cmd/*.c cmd/*/*.c lib/*.c lib/*/*.c))
EMBEDDED = $(patsubst %,build/embed/%.inc,$(wildcard cmd/*.bash cmd/*/*.js))
APPLETS = $(notdir $(patsubst %/main.c,%,$(wildcard cmd/*/main.c)))

all: build/profbox

build/profbox: $(SOURCES:%.c=build/obj/%.o)
	$(CC) $(CFLAGS) $(LDFLAGS) -static -Wl,--gc-sections -o $@ $^

build/obj/%.o: %.c | $(EMBEDDED) build/kernel
	@mkdir -p $(@D)
	$(CC) $(COMPILE) -idirafter build/kernel $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

build/embed/%.inc: %
	@mkdir -p $(@D)
	od -An -v -tx1 $< | sed "s/ \(..\)/'\\\\x\1',/g" >$@

# Debian's musl-gcc does not look where the kernel's headers are.
build/kernel:
	@mkdir -p $@
	ln -sf /usr/include/linux /usr/include/asm-generic $@
	ln -sf /usr/include/$$(cc -print-multiarch)/asm $@

install: build/profbox
	install -d "$(DESTDIR)$(PREFIX)/bin"
	install -m 755 build/profbox "$(DESTDIR)$(PREFIX)/bin"
	for applet in $(APPLETS); do \
		ln -sf profbox "$(DESTDIR)$(PREFIX)/bin/$$applet" || exit; \
	done
	for page in man/*.[1-8]; do \
		section="$(DESTDIR)$(PREFIX)/share/man/man$${page##*.}"; \
		install -d "$$section" && install -m 644 $$page "$$section" || exit; \
	done

clean:
	rm -rf build

.PHONY: all install clean
.DELETE_ON_ERROR:
.SECONDARY:

-include tests/tests.mk
-include $(shell find build -name '*.d' 2>/dev/null)
