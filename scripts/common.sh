# shellcheck shell=bash
# Shared by the scripts beside it: finds what is missing, installs it, and builds.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/build
missing=()

# The exit status of a lane that can't run here.
SKIPPED=77

say() {
    echo "==> $*" >&2
}

# The comment at the top of the running script.
print_usage() {
    sed -n '2,/^[^#]/s/^# \?//p' "$0"
}

in_ci() {
    [[ ${CI:-false} != @(false|0) ]]
}

# skip REASON: ends the lane.
skip() {
    echo "SKIPPED: $*"
    exit $SKIPPED
}

# need PACKAGE COMMAND...: notes the Debian package unless the command succeeds.
need() {
    "${@:2}" >/dev/null 2>&1 || missing+=("$1")
}

has_header() {
    echo "#include <$1>" | "${CC:-cc}" -E -
}

has_library() {
    PATH=$PATH:/sbin:/usr/sbin ldconfig -p | grep -F "$1"
}

install_missing() {
    [ ${#missing[@]} -gt 0 ] || return 0
    local packages=("${missing[@]}") as_root=()
    missing=()
    say "Missing packages: ${packages[*]}"
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    if ! command -v apt-get >/dev/null || ! command -v "${as_root[0]:-true}" >/dev/null; then
        say "Install them, or your system's equivalents, as root: apt-get install ${packages[*]}"
        return 1
    fi
    "${as_root[@]}" apt-get update -qq || say "The package lists could not be refreshed."
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends -o DPkg::Lock::Timeout=600 "${packages[@]}" >/dev/null
}

need_build_tools() {
    need gcc command -v "${CC:-cc}"
    need libc6-dev has_header stdio.h
    need make command -v make
    need cmake command -v cmake
    need opencl-headers has_header CL/cl.h
    need ocl-icd-opencl-dev has_library libOpenCL.so.1
}

need_test_tools() {
    need_build_tools
    need libcriterion-dev has_header criterion/criterion.h
    need g++ command -v "${CXX:-c++}"
    need libopenmpi-dev command -v mpicc
    need libclblast-dev test -e /usr/include/clblast_c.h
}

need_abi_tools() {
    need abigail-tools command -v abidiff
    need python3 command -v python3
}

need_lint_tools() {
    local tool
    for tool in gcc git clang-14 clang-format-14 clang-tidy-14 shellcheck; do
        need "$tool" command -v "$tool"
    done
}

has_python_headers() {
    python3 -c 'import os, sysconfig; os.stat(sysconfig.get_path("include") + "/Python.h")' 2>/dev/null
}

need_python() {
    need python3-venv python3 -c 'import ensurepip'
    need python3-dev has_python_headers
}

can_build_python() {
    has_python_headers && python3 -c 'import sys; sys.exit(sys.version_info < (3, 10))'
}

# pip_in VENV install ARGUMENT...
pip_in() {
    "$1/bin/pip" --quiet --disable-pip-version-check "$2" --no-compile "${@:3}"
}

# provide_prefix NAME PACKAGE...: a conda prefix in the build folder.
provide_prefix() {
    [ -d "$build/conda/$1" ] || { command -v micromamba >/dev/null &&
        micromamba create --quiet --yes --prefix "$build/conda/$1" --override-channels --channel conda-forge "${@:2}" >&2; }
}

# [targets='TARGET...'] build_in FOLDER [CMAKE OPTION...]
build_in() {
    say "Building in $1"
    cmake -S "$root" -B "$1" "${@:2}" >/dev/null
    # shellcheck disable=SC2086 # Targets are single words.
    cmake --build "$1" --parallel "$(nproc)" --target ${targets:-all} >"$1/build.log" 2>&1 || {
        cat "$1/build.log" >&2
        return 1
    }
}

# build_with_python FOLDER [CMAKE OPTION...]: with the package in FOLDER/python, where this Python allows it.
build_with_python() {
    local python=(-DANYGPU_PYTHON=OFF)
    ! can_build_python || python=(-DANYGPU_PYTHON=ON -DPython_EXECUTABLE="$(python3 -c 'import sys; print(sys.executable)')")
    build_in "$@" "${python[@]}"
}

# Has Criterion's programs and pytest leave out what tests/slow-tests names.
leave_out_slow_tests() {
    local slow
    slow=$(sed -E 's/ *#.*//; /^$/d' "$root/tests/slow-tests")
    CRITERION_TEST_PATTERN="!(@($(grep -v :: <<<"$slow" | paste -sd '|')))"
    PYTEST_ADDOPTS="${PYTEST_ADDOPTS:-} $(sed -n '/::/s/^/--deselect=/p' <<<"$slow" | paste -sd ' ')"
    export CRITERION_TEST_PATTERN PYTEST_ADDOPTS
}

# has_device TYPE [BACKEND]
has_device() {
    ANYGPU_BACKEND=${2:-${ANYGPU_BACKEND:-}} "$build/bin/anygpu" devices --json 2>/dev/null |
        grep -F "\"type\": \"$1\"" >/dev/null
}

# A checksum of all that goes into the binaries.
source_checksum() {
    (cd "$root" && find CMakeLists.txt pyproject.toml bench cmake examples include kernels python src tests \
        -type f ! -name '*.pyc' -print0 |
        LC_ALL=C sort -z | xargs -0 sha256sum | sha256sum)
}
