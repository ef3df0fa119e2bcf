# Run these through ./dev, which first installs what they need.

set positional-arguments

bin := "target/release"
# Tests and clippy share one profile and one set of features, so that the C++ dependencies are built once.
everything := "--locked --release --workspace --all-features"
# A user of the C API builds nothing else. Its tests set this, so that they share the build of the other tests.
c_only := env("C_CARGO_FLAGS", "--locked --release -p firepack-c")
caller := quote(env("DEV_CALLER", invocation_directory()))

# Install what the tests and the lints need, so that they can then be run side by side
tools:
    @echo "The tools are installed."

# Build both programs into target/release
build:
    cargo build --locked --release --workspace --bins

# Cook the cube and play it; with no display, draw it to a picture
demo: build
    #!/usr/bin/env bash
    set -euo pipefail
    mkdir -p target/demo
    {{bin}}/firecook assets/AnimatedCube/AnimatedCube.gltf -o target/demo/cube.pack
    {{bin}}/firecook validate target/demo/cube.pack
    if [[ $(uname) != Linux || -n ${DISPLAY:-}${WAYLAND_DISPLAY:-} ]]; then
        {{bin}}/fireplay target/demo/cube.pack
    else
        echo "There is no display, so the cube goes to a picture."
        {{bin}}/fireplay target/demo/cube.pack --screenshot target/demo/cube.png
    fi

# Run all tests, or those whose names contain a word
test *words:
    cargo test {{everything}} --no-fail-fast -- "$@"
    python3 -B -m unittest discover -s tests/reader

# Check formatting and lints, in Rust and Python
lint:
    cargo fmt --all --check
    rustfmt --check --edition 2024 $(git ls-files 'fuzz/*.rs' 'bench/*.rs' 'integrations/*.rs' 'tests/wasm/*.rs')
    cargo clippy --locked --manifest-path tests/wasm/Cargo.toml --target-dir target -- -D warnings
    cargo clippy --locked --manifest-path fuzz/Cargo.toml --target-dir target -- -D warnings
    cargo clippy --locked --release --manifest-path bench/probe/Cargo.toml --target-dir target -- -D warnings
    cargo clippy {{everything}} --all-targets -- -D warnings
    cargo clippy --locked --release --workspace -- -D warnings
    cargo clippy --locked --release -p firecook -p fireplay --no-default-features -- -D warnings
    RUSTDOCFLAGS="-D warnings" cargo doc {{everything}} --no-deps --lib
    ruff check .
    ruff format --check .
    mypy

# Hold the API and the packs to release 1, which is taken from the history
promises:
    cargo build {{everything}} --all-targets
    python3 -B -m unittest discover -s tests/promises

# Draw small copies of the benchmark's worlds, and compare each with its picture at full detail
worlds:
    cargo build {{everything}} --all-targets
    python3 -B -m unittest discover -s tests/worlds

# Cook and draw small files that release 1 gets wrong; FAULTS names their folder
faults *names:
    cargo build {{everything}} --all-targets
    python3 "${FAULTS:-../shared/faults}/check" "$@"

# Judge both programs against public models and reference pictures; CONFORMANCE names their folder
conformance *arguments:
    cargo build {{everything}} --all-targets
    python3 "${CONFORMANCE:-../shared/conformance}/check" --validation --known tests/conformance-known.txt "$@"

# Export those models and our own, validate each export, and compare the pictures after cooking it again
export-check *arguments:
    cargo build {{everything}} --all-targets
    tests/export/check.py "${CONFORMANCE:-../shared/conformance}" "$@"

# Build and run the C program that walks a pack; it exits with 1 on a bad one
[no-exit-message]
c-example pack:
    #!/usr/bin/env bash
    set -euo pipefail
    cargo build {{c_only}}
    built=$(cd "${CARGO_TARGET_DIR:-target}/release" && pwd)
    # The program is renamed into place, so that runs at the same time do not meet half of one.
    "${CC:-cc}" -std=c99 -O1 -Wall -Wextra -Ic/include c/examples/walk.c "$built/libfirepack_c.a" \
        -lpthread -ldl -lm -o "$built/walk.$$"
    mv "$built/walk.$$" "$built/walk"
    cd {{caller}}
    exec "$built/walk" "$1"

# Install the C libraries, the header, and the files for pkg-config and CMake under a prefix
c-install prefix:
    cargo build {{c_only}}
    install="$PWD/c/install" && cd {{caller}} && "$install" "$1"

# Write c/include/firepack.h again from the sources
c-header:
    FIREPACK_WRITE_HEADER=1 cargo test {{c_only}} --test api the_header_is_current

# Install the C API, build C and C++ programs against it, and run them under the sanitizers
c-check:
    C_CARGO_FLAGS="{{everything}} --all-targets" python3 -B -m unittest discover -s c/tests/programs

# Read the golden packs with firepack built for wasm32, under Node.js
wasm:
    tests/wasm/check

# Test the Bevy plugin, and compare its pictures and times with those of Bevy's glTF loader; see docs/bevy.md
bevy *models: build
    export FIRECOOK="$PWD/{{bin}}/firecook" CONFORMANCE="${CONFORMANCE:-$PWD/../shared/conformance}" && \
        check="$PWD/integrations/bevy/check" out="$PWD/target/bevy" && cd {{caller}} && "$check" --out "$out" "$@"

# Install both programs from the last commit and from its packaged crates, and use them outside the checkout
check-install:
    tests/check-install

# Measure us beside the peers; see docs/performance.md
bench *arguments: build
    bench/run "$@"

# Show that a second checkout is served from a shared Bazel cache
bazel: build
    integrations/bazel/check-shared-cache

# Cook the player's built-in studio light again
studio: build
    {{bin}}/firecook assets/Studio/studio.hdr -o player/assets/studio.pack --max-texture-size 128
