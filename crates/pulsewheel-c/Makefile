# make install [PREFIX=..]   the libraries, the header and pulsewheel.pc
# make check                 the C tests and examples, from a scratch install, under valgrind

PREFIX ?= /usr/local
PROFILE ?= release
TARGET := $(abspath $(or $(CARGO_TARGET_DIR),../../target))
BUILT := $(TARGET)/$(if $(filter dev test,$(PROFILE)),debug,$(PROFILE))
SHARED := $(if $(filter Darwin,$(shell uname)),dylib,so)
VERSION = $(shell cargo pkgid | sed 's/.*[#@]//')

.PHONY: build install check

build:
	cargo build --profile $(PROFILE) --lib

install: build
	install -d "$(DESTDIR)$(PREFIX)/include" "$(DESTDIR)$(PREFIX)/lib/pkgconfig"
	install -m 644 include/pulsewheel.h "$(DESTDIR)$(PREFIX)/include"
	install -m 644 "$(BUILT)/libpulsewheel_c.a" "$(BUILT)/libpulsewheel_c.$(SHARED)" "$(DESTDIR)$(PREFIX)/lib"
	sed 's|@PREFIX@|$(PREFIX)|; s|@VERSION@|$(VERSION)|' pulsewheel.pc.in >"$(DESTDIR)$(PREFIX)/lib/pkgconfig/pulsewheel.pc"

SCRATCH := $(TARGET)/c-check
STRICT := -Wall -Wextra -Werror -pedantic -g -pthread
FLAGS := $$(PKG_CONFIG_PATH="$(SCRATCH)/lib/pkgconfig" pkg-config --cflags --libs pulsewheel) -Wl,-rpath,"$(SCRATCH)/lib"
VALGRIND := valgrind -q --error-exitcode=1 --leak-check=full --errors-for-leak-kinds=definite,indirect --show-leak-kinds=definite,indirect

check:
	$(MAKE) install PREFIX="$(SCRATCH)"
	set -e; for source in tests/c/*.c examples/*.c; do echo "$$source"; \
	    $(CC) -std=c99 $(STRICT) -fanalyzer -fsyntax-only -Iinclude $$source; \
	    $(CC) -std=c99 $(STRICT) $$source -o "$(SCRATCH)/program" $(FLAGS); \
	    $(VALGRIND) "$(SCRATCH)/program" >/dev/null; done
	$(CXX) -std=c++17 $(STRICT) tests/c/cpp.cpp -o "$(SCRATCH)/program" -Iinclude "$(SCRATCH)/lib/libpulsewheel_c.a" -ldl -lm
	$(VALGRIND) "$(SCRATCH)/program"
