#!/bin/sh
# Installs the library in a temporary folder, moves it, and uses it from there as a C or Fortran programmer would.
#
#     tests/packaging/c_callers/install.sh BUILD_DIR [fortran]
#
# With `fortran` it also tries Fortran and CMake, which a machine that only runs the GPU's tests need not have.
set -u

if [ $# -lt 1 ] || [ ! -d "$1" ]; then
    echo "usage: $0 BUILD_DIR (a folder that make has built the library in) [fortran]" >&2
    exit 2
fi
root=$(cd "$(dirname "$0")/../../.." && pwd)
# Make knows a target by its spelling, so a folder inside the project keeps its relative name.
build=$(cd "$1" && pwd)
build=${build#"$root"/}
work=$(mktemp -d) || exit 2
trap 'rm -rf "$work"' EXIT

: "${CC:=cc}" "${CXX:=c++}" "${FC:=gfortran}" "${MAKE:=make}"
stage=$work/stage
prefix=$work/prefix
moved=$work/moved
lib=$moved/lib
header=$moved/include/ixview.h
passed=0 failed=0 skipped=0

check() {
    if "$1" >"$work/log" 2>&1; then
        passed=$((passed + 1))
        echo "ok   $1"
    else
        failed=$((failed + 1))
        echo "FAIL $1"
        sed 's/^/  /' "$work/log"
    fi
}

moved_pkg_config() {
    PKG_CONFIG_PATH='' PKG_CONFIG_LIBDIR=$lib/pkgconfig pkg-config "$@" ixview
}

# The values of one kind of entry, such as NEEDED, in a file's dynamic section.
dynamic_entries() {
    readelf -d "$2" | sed -n "s/.*($1).*\[\(.*\)\]/\1/p"
}

installs_its_files_and_no_others() {
    MAKEFLAGS='' "$MAKE" -C "$root" install BUILD="$build" DESTDIR="$stage" PREFIX="$prefix" || return
    for file in include/ixview.f90 include/ixview.h lib/cmake/ixview/ixview-config-version.cmake \
        lib/cmake/ixview/ixview-config.cmake lib/libixview.a lib/libixview.so lib/libixview.so.1 lib/pkgconfig/ixview.pc; do
        echo "$stage$prefix/$file"
    done >"$work/files"
    find "$stage" ! -type d | LC_ALL=C sort | diff "$work/files" - && [ ! -e "$prefix" ]
}

can_be_moved() {
    mv "$stage$prefix" "$moved" && ! grep -rIF -e "$work" -e @ "$moved"
}

header_version() {
    number=$(sed -n 's/^#define IXV_VERSION \([0-9]*\).*/\1/p' "$header")
    echo "$((number / 10000)).$((number / 100 % 100)).$((number % 100))"
}

pkg_config_has_the_prefix_and_version() {
    [ "$(realpath "$(moved_pkg_config --variable=prefix)")" = "$(realpath "$moved")" ] &&
        moved_pkg_config --exact-version="$(header_version)"
}

has_its_soname() {
    [ "$(dynamic_entries SONAME "$lib/libixview.so")" = libixview.so.1 ] &&
        [ "$(readlink "$lib/libixview.so")" = libixview.so.1 ]
}

# Takes the names from the preprocessed header, which is not how the build finds them.
exports_the_header() {
    $CC -E -P "$header" | grep -o 'ixv_[a-z0-9_]*(' | tr -d '(' | sort -u >"$work/declared"
    grep -qx ixv_update "$work/declared" &&
        nm --defined-only "$@" | awk 'NF == 3 { print $3 }' | sort | diff "$work/declared" -
}

shared_library_exports_exactly_the_header() {
    exports_the_header -D "$lib/libixview.so"
}

static_library_exports_exactly_the_header() {
    exports_the_header -g "$lib/libixview.a"
}

links_to_nothing_of_cuda() {
    { dynamic_entries NEEDED "$lib/libixview.so" && moved_pkg_config --static --libs-only-l; } >"$work/needed" &&
        grep -q '^libc\.' "$work/needed" && ! grep -E 'cuda|nvrtc|nvidia' "$work/needed" &&
        nm -u "$lib/libixview.a" >"$work/undefined" && ! grep -E ' (cu[A-Z]|cuda|nvrtc)' "$work/undefined"
}

# Builds and runs a program that includes the header twice. In C++, linking it needs extern "C".
# shellcheck disable=SC2046
compiles_with() {
    printf '%s\n' '#include <ixview.h>' '#include <ixview.h>' \
        'int main(void) { return ixv_version() != IXV_VERSION; }' |
        "$@" -pedantic-errors -Wall -Wextra -Werror - -o "$work/header" $(moved_pkg_config --cflags --libs) &&
        LD_LIBRARY_PATH=$lib "$work/header"
}

# shellcheck disable=SC2086
header_is_c99() {
    compiles_with $CC -std=c99 -Wstrict-prototypes -x c
}

# shellcheck disable=SC2086
header_is_cxx() {
    compiles_with $CXX -std=c++11 -x c++
}

demo_works() {
    "$@" >"$work/output" 2>&1
    status=$?
    cat "$work/output"
    [ "$status" -eq 0 ] && grep -q verified "$work/output" && grep -q 'out of bounds' "$work/output" &&
        { [ "${IXVIEW_TEST_GPU:-}" != 1 ] || grep -q 'Running on the GPU' "$work/output"; }
}

# shellcheck disable=SC2046
demo_runs_with_the_shared_library() {
    $CC "$root/examples/demo.c" -o "$work/shared" $(moved_pkg_config --cflags --libs) &&
        dynamic_entries NEEDED "$work/shared" | grep -x libixview.so.1 &&
        demo_works env LD_LIBRARY_PATH="$lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" "$work/shared"
}

assembles() {
    "$@" >"$work/output" && diff - "$work/output" <<END
load: 1.0 3.0 6.0 4.0
index 5 at position 6 is out of bounds for axis 1 with size 4, counting from 1 (1 element skipped)
  in the destination of update(add), queued at assemble.f90
cell 3 has the node 5
load without it: 1.0 3.0 6.0 0.0
END
}

# shellcheck disable=SC2046
fortran_is_standard_and_assembles() {
    $FC -std=f2018 -pedantic -Wall -Wextra -Werror -J"$work" "$(moved_pkg_config --variable=fortran_source)" \
        "$root/examples/assemble.f90" -o "$work/assemble" $(moved_pkg_config --libs) &&
        assembles env LD_LIBRARY_PATH="$lib" "$work/assemble"
}

# The compiler writes C prototypes of the module's interfaces. Each must pass what the header's does, though
# Fortran has one type for all handles, and none that is unsigned.
fortran_declares_the_header() {
    $FC -fc-prototypes -fsyntax-only -J"$work" "$moved/include/ixview.f90" | passing >"$work/fortran" &&
        $CC -E -P "$header" | passing | diff - "$work/fortran" && grep -q '^\* ixv_update(' "$work/fortran"
}

# Reduces each prototype to its name, and whether each type is a pointer or which number.
passing() {
    sed '/^#/d; /^extern/d; s|/\*.*\*/||' | tr -d '\n' | tr ';' '\n' | grep -v typedef | grep 'ixv_[a-z0-9_]* *(' |
        sed -E 's/\(\*([a-z_]+)\)\(\)/*\1/g; s/ixv_(release_callback|host_function|interrupt_check) /void */g
            s/\<(u?int32_t|int)\>/i32/g; s/\<(int64_t|long)\>/i64/g; s/\(void\)/()/
            s/[a-z0-9_ *]*\*/* /g; s/ +/ /g; s/ ?([(,]) ?/\1/g; s/^ //' | sort
}

cmake_finds_it_and_builds() {
    MAKEFLAGS='' FC=$FC cmake -S "$root/tests/packaging/c_callers" -B "$work/cmake" -DCMAKE_PREFIX_PATH="$moved" \
        -DVERSION="$(header_version)" && MAKEFLAGS='' cmake --build "$work/cmake" &&
        ldd "$work/cmake/shared" | grep -F "$(realpath "$lib")/libixview.so.1" &&
        ! dynamic_entries NEEDED "$work/cmake/static" | grep ixview &&
        demo_works "$work/cmake/shared" && demo_works "$work/cmake/static" && assembles "$work/cmake/assemble"
}

# As Debian lays out a prefix.
folders_of_its_own_are_found() {
    MAKEFLAGS='' "$MAKE" -C "$root" install BUILD="$build" DESTDIR="$work/debian" PREFIX=/usr \
        LIBDIR=/usr/lib/machine INCLUDEDIR=/usr/include/ixview || return
    source=$(PKG_CONFIG_LIBDIR=$work/debian/usr/lib/machine/pkgconfig PKG_CONFIG_PATH='' \
        pkg-config --variable=fortran_source ixview) &&
        [ "$(realpath "$source")" = "$(realpath "$work/debian/usr/include/ixview/ixview.f90")" ]
}

# The linker prefers a shared library, so this comes last and removes it.
# shellcheck disable=SC2046
demo_runs_with_the_static_library() {
    rm "$lib/libixview.so" "$lib/libixview.so.1" &&
        $CC "$root/examples/demo.c" -o "$work/static" $(moved_pkg_config --static --cflags --libs) &&
        ! dynamic_entries NEEDED "$work/static" | grep ixview && demo_works "$work/static"
}

check installs_its_files_and_no_others
check can_be_moved
check pkg_config_has_the_prefix_and_version
check has_its_soname
check shared_library_exports_exactly_the_header
check static_library_exports_exactly_the_header
check links_to_nothing_of_cuda
check header_is_c99
if command -v "${CXX%% *}" >/dev/null; then
    check header_is_cxx
else
    skipped=$((skipped + 1))
    echo "skip header_is_cxx: $CXX was not found"
fi
if [ "${2:-}" = fortran ]; then
    check fortran_is_standard_and_assembles
    check fortran_declares_the_header
    check cmake_finds_it_and_builds
fi
check folders_of_its_own_are_found
check demo_runs_with_the_shared_library
check demo_runs_with_the_static_library

echo "$passed passed, $failed failed, $skipped skipped"
[ "$failed" -eq 0 ]
