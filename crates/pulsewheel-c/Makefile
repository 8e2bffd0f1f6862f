# make                       the libraries
# make install [PREFIX=..]   the libraries, the headers, the drop-in, and the files for CMake and pkg-config
# make dist                  all that in an archive, for use without Rust
# make check, lint, bench    see tests/check.mk
#
# CONSOLE=0 leaves the web console out. PROFILE=dev builds for a debugger.

PREFIX ?= /usr/local
PROFILE ?= release
CONSOLE ?= 1

ifeq ($(CONSOLE),0)
FEATURES := --no-default-features
VARIANT := -no-console
else ifneq ($(CONSOLE),1)
$(error CONSOLE must be 0 or 1)
endif

VERSION := $(shell cargo pkgid | sed 's/.*[@\#]//')
ifeq ($(VERSION),)
$(error this needs cargo on the PATH)
endif

# Paths may hold spaces, so they appear only in recipes, in quotes, and every target is phony.
TARGET := $(shell cargo metadata --no-deps --format-version 1 | sed 's/.*"target_directory":"\([^"]*\)".*/\1/')
BUILT := $(TARGET)/$(if $(filter dev test,$(PROFILE)),debug,$(PROFILE))
LIBRARIES := $(BUILT)/c-libraries$(VARIANT)

# The ABI only ever grows, so this stays 0 whatever the version becomes.
ABI := 0
STATIC := libpulsewheel_c.a
SYSTEM_LIBS := -lpthread -ldl -lm

ifeq ($(shell uname),Darwin)
SHARED := libpulsewheel_c.dylib
SONAME := libpulsewheel_c.$(ABI).dylib
VERSIONED := libpulsewheel_c.$(VERSION).dylib
LOADED_AS := @rpath/$(SONAME)
LINK_SHARED := -dynamiclib -install_name $(LOADED_AS) -current_version $(VERSION) \
    -Wl,-exported_symbol,'_pw_*' -Wl,-dead_strip -Wl,-force_load,"$(LIBRARIES)/$(STATIC)"
NEEDS = macOS $(shell sw_vers -productVersion)
else
SHARED := libpulsewheel_c.so
SONAME := $(SHARED).$(ABI)
VERSIONED := $(SHARED).$(VERSION)
LOADED_AS := $(SONAME)
LINK_SHARED := -shared -Wl,-soname,$(SONAME) -Wl,--version-script,exports.map -Wl,--gc-sections \
    -Wl,-z,defs,-z,relro,-z,now,-z,noexecstack -Wl,--whole-archive "$(LIBRARIES)/$(STATIC)" -Wl,--no-whole-archive
GLIBC = $(shell readelf -V "$(LIBRARIES)/$(VERSIONED)" | sed -n 's/.*GLIBC_\([0-9][0-9.]*\).*/\1/p' | sort -V | tail -1)
NEEDS = $(if $(GLIBC),glibc $(GLIBC),the C library that it was built with)
STRIP_FLAGS := -R .llvmbc -R .llvmcmd
TAR_FLAGS := --owner=0 --group=0 --numeric-owner
endif

# Cargo optimises across crates only if it is not also asked for an rlib.
CARGO_RUSTC := cargo rustc --lib --crate-type staticlib,cdylib
# Under the profile `test`, `cargo rustc` would build the tests instead. CI replaces this, to reuse its own build.
CARGO_BUILD := $(if $(filter release,$(PROFILE)),$(CARGO_RUSTC),cargo build --lib)
export CARGO_PROFILE_RELEASE_LTO ?= fat
export CARGO_PROFILE_RELEASE_CODEGEN_UNITS ?= 1

.PHONY: build install dist

# Cargo's shared library stays without a SONAME, since programs run from its folder, where it has only one name.
# The one to install is linked here, from the static library.
build:
	MAKEFLAGS= $(CARGO_BUILD) --profile $(PROFILE) $(FEATURES)
	mkdir -p "$(LIBRARIES)"
	cp "$(BUILT)/$(STATIC)" "$(LIBRARIES)"
	$(if $(filter release,$(PROFILE)),strip -S $(STRIP_FLAGS) "$(LIBRARIES)/$(STATIC)")
	$(CC) $(LINK_SHARED) $(LDFLAGS) $(SYSTEM_LIBS) -o "$(LIBRARIES)/$(VERSIONED)"

POINTER_SIZE = $(shell echo __SIZEOF_POINTER__ | $(CC) -E -P -)
FILL := VERSION STATIC SYSTEM_LIBS VERSIONED LOADED_AS POINTER_SIZE

# $(call fill,TEMPLATE,FOLDER,MORE SED FLAGS)
fill = sed $(foreach name,$(FILL),-e 's|@$(name)@|$($(name))|g') $(3) $(1).in >"$(2)/$(notdir $(1))" \
    && chmod 644 "$(2)/$(notdir $(1))"

# $(call install-into,FOLDER,PREFIX FOR PKG-CONFIG)
define install-into
install -d "$(1)/include" "$(1)/lib/pkgconfig" "$(1)/lib/cmake/pulsewheel" "$(1)/share/pulsewheel"
install -m 644 $(wildcard include/*) "$(1)/include"
install -m 644 $(wildcard dropin/*.[ch]) "$(1)/share/pulsewheel"
install -m 644 "$(LIBRARIES)/$(STATIC)" "$(LIBRARIES)/$(VERSIONED)" "$(1)/lib"
ln -sf $(VERSIONED) "$(1)/lib/$(SONAME)"
ln -sf $(SONAME) "$(1)/lib/$(SHARED)"
@$(call fill,pulsewheel.pc,$(1)/lib/pkgconfig,-e 's|@PREFIX@|$(2)|')
@$(call fill,cmake/pulsewheel-config.cmake,$(1)/lib/cmake/pulsewheel)
@$(call fill,cmake/pulsewheel-config-version.cmake,$(1)/lib/cmake/pulsewheel)
endef

install: build
	$(call install-into,$(DESTDIR)$(PREFIX),$(PREFIX))

DIST_DIR ?= $(TARGET)/dist
HOST = $(shell rustc --print host-tuple)
ARCHIVE = pulsewheel-$(VERSION)-$(HOST)$(VARIANT)
UNPACKED = $(LIBRARIES)/$(ARCHIVE)

dist: build
	rm -rf "$(UNPACKED)"
	$(call install-into,$(UNPACKED),$${pcfiledir}/../..)
	install -d "$(UNPACKED)/examples"
	install -m 644 $(wildcard examples/*.c examples/*.cpp) "$(UNPACKED)/examples"
	install -m 644 LICENSE-APACHE LICENSE-MIT "$(UNPACKED)"
	dist/third-party-licenses $(FEATURES) >"$(UNPACKED)/LICENSE-THIRD-PARTY"
	notices="$$(rustc --print sysroot)/share/doc/rust/COPYRIGHT-library.html"; \
	    [ ! -e "$$notices" ] || install -m 644 "$$notices" "$(UNPACKED)/LICENSE-THIRD-PARTY-RUST.html"
	@$(call fill,dist/README.md,$(UNPACKED),-e 's|@HOST@|$(HOST)|' -e 's|@NEEDS@|$(NEEDS)|' \
	    -e 's|@WITH@|$(if $(VARIANT),without,with)|')
	mkdir -p "$(DIST_DIR)"
	tar $(TAR_FLAGS) -czf "$(DIST_DIR)/$(ARCHIVE).tar.gz" -C "$(LIBRARIES)" $(ARCHIVE)

include tests/check.mk
