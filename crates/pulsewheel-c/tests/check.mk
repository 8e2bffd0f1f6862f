# make check                    the C and C++ tests and examples, on a scratch install, under valgrind
# make check/tests/c/timers.c   one of them
# make lint                     cppcheck on the C++; the C goes through GCC's analyzer as it is checked
# make bench                    races a Diku's event queue

SCRATCH := $(BUILT)/c-check$(VARIANT)
STRICT := -Wall -Wextra -Werror -pedantic -g -pthread
ANALYZER := -fanalyzer
PKG_CONFIG := PKG_CONFIG_PATH="$(SCRATCH)/lib/pkgconfig" pkg-config
USE_SHARED := $$($(PKG_CONFIG) --cflags --libs pulsewheel) -Wl,-rpath,"$(SCRATCH)/lib"
USE_STATIC := -I"$(SCRATCH)/include" "$(SCRATCH)/lib/$(STATIC)" $(SYSTEM_LIBS)
# Children are traced because a copyover test execs itself.
VALGRIND := valgrind -q --error-exitcode=1 --trace-children=yes --leak-check=full \
    --errors-for-leak-kinds=definite,indirect --show-leak-kinds=definite,indirect

NEED_CONSOLE := tests/c/console.c tests/c/copyover.c tests/cpp/diagnostics.cpp
NEEDS_NO_CONSOLE := tests/no_console.c
SOURCES := $(wildcard $(foreach folder,tests/c tests/cpp tests/dropin examples,$(folder)/*.c $(folder)/*.cpp))
ifeq ($(CONSOLE),0)
SOURCES := $(filter-out $(NEED_CONSOLE),$(SOURCES)) $(NEEDS_NO_CONSOLE)
else
check: check/no-console
endif

CURRENT := $(addprefix check/,$(SOURCES))
RELEASED := $(addprefix check/,$(wildcard tests/released/*.c tests/released/*.cpp))

.PHONY: check check/install check/exports check/no-console check/dialects check/bench bench lint $(CURRENT) $(RELEASED)

check: check/exports check/dialects check/bench $(CURRENT) $(RELEASED)

check/install: build
	rm -rf "$(SCRATCH)"
	$(call install-into,$(SCRATCH),$(SCRATCH))

PROGRAM = $(SCRATCH)/$(subst /,-,$*).out
COMPILER = $(if $(filter %.c,$*),$(CC) -std=c99 $(ANALYZER),$(CXX) -std=c++17) $(STRICT)
USE_LIBRARY = $(USE_SHARED)
check/tests/c/cpp.cpp: USE_LIBRARY = $(USE_STATIC)
check/tests/dropin/%: BESIDE := -Idropin -DPW_NO_STDBOOL $(wildcard dropin/*.c)

$(CURRENT): check/%: check/install
	@echo $*
	@$(COMPILER) $* $(BESIDE) $(USE_LIBRARY) -o "$(PROGRAM)"
	@$(VALGRIND) "$(PROGRAM)" >/dev/null

# These files are never edited. A program of that release asks for the library by its unversioned name, and so
# does one linked in cargo's folder. It must run from there, and on the installed library.
$(RELEASED): ANALYZER :=
$(RELEASED): check/%: check/install
	@echo $*
	@$(COMPILER) $* -Itests/released -L"$(BUILT)" -lpulsewheel_c -o "$(PROGRAM)"
	@readelf -d "$(PROGRAM)" | grep -qF '[$(SHARED)]'
	@LD_LIBRARY_PATH="$(BUILT)" "$(PROGRAM)"
	@LD_LIBRARY_PATH="$(SCRATCH)/lib" $(VALGRIND) "$(PROGRAM)"

# The SONAME is spelled out, so that a change to it fails.
check/exports: check/install
	readelf -d "$(SCRATCH)/lib/$(SHARED)" | grep -F 'soname: [libpulsewheel_c.so.0]'
	$(CC) -E -P include/pulsewheel.h | grep -o '\bpw_[a-z0-9_]*(' | tr -d '(' | sort -u >"$(SCRATCH)/declared"
	nm -D --defined-only "$(SCRATCH)/lib/$(SHARED)" | awk '{ print $$3 }' | sort | diff "$(SCRATCH)/declared" -

# An old game is compiled in whatever it was written in.
SYNTAX := -Wall -Wextra -Werror -fsyntax-only -Iinclude
check/dialects:
	$(CC) -std=gnu89 $(SYNTAX) dropin/dg_event.c
	$(CC) -std=c2x $(SYNTAX) dropin/dg_event.c
	$(CXX) -std=c++11 $(SYNTAX) -x c++ dropin/dg_event.c
	$(CXX) -std=gnu++98 -fsyntax-only -w -x c++ include/pulsewheel.h

# Unoptimised, to be quick, and in a folder of its own, or it would replace the libraries under the other checks.
check/no-console:
	CARGO_TARGET_DIR="$(TARGET)/no-console" $(MAKE) CONSOLE=0 PROFILE=dev CARGO_BUILD="$(CARGO_RUSTC)" \
	    check/exports check/$(NEEDS_NO_CONSOLE)

# Only built, since a check times nothing.
check/bench: check/install
	$(CC) -std=c99 -O2 $(STRICT) benches/buckets.c -Idropin $(wildcard dropin/*.c) $(USE_STATIC) -o "$(SCRATCH)/buckets"

bench: check/bench
	"$(SCRATCH)/buckets"

lint:
	cppcheck --quiet --error-exitcode=1 --enable=warning,performance,portability --inline-suppr --std=c++17 \
	    --language=c++ -Iinclude $(filter %.cpp,$(SOURCES)) $(wildcard tests/installed/cpp/*.cpp)
