#!/bin/sh
# Puts cargo-ruling in $RULING_HOME/bin: the binary of the release $RULING_REF at $RULING_SOURCE, or else a build of
# that revision, or of the folder $RULING_CHECKOUT. The action runs this file, and `init --ci` copies the rest into a job.

set -eu
[ ! -x "$RULING_HOME/bin/cargo-ruling" ] || exit 0
work=$(mktemp -d)
trap 'cd / && rm -rf "$work"' EXIT
# Leave the checked project behind, with its toolchain, its cargo settings and its flags.
case ${CARGO_HOME:-} in "$PWD"/* | .*) export CARGO_HOME="$work/cargo" ;; esac
unset RUSTC RUSTC_WRAPPER RUSTFLAGS CARGO_ENCODED_RUSTFLAGS CARGO_BUILD_TARGET CARGO_TARGET_DIR
cd "$work"

case $(uname -s) in
  Linux) system=unknown-linux-gnu ;;
  Darwin) system=apple-darwin ;;
  *) system=pc-windows-msvc ;;
esac
name=cargo-ruling-$(uname -m | sed s/arm64/aarch64/)-$system-$RULING_REF
url=${RULING_SOURCE%.git}/releases/download/$RULING_REF/$name.tar.gz
# A host may answer with its sign-in page, which is no archive.
if [ -n "$RULING_REF" ] && [ "${url#*://}" != "$url" ] && curl -fsL --retry 3 -o archive "$url" && gzip -t archive; then
  expected=$(curl -fsSL --retry 3 "$url.sha256")
  actual=$(sha256sum archive 2> /dev/null || shasum -a 256 archive)
  [ "${actual%% *}" = "${expected%% *}" ] || { echo "$name.tar.gz does not match its checksum." >&2 && exit 1; }
  tar -xzf archive
  if "$name/cargo-ruling" --version; then
    mkdir -p "$RULING_HOME/bin"
    cp "$name"/cargo-ruling* "$RULING_HOME/bin"
    exit 0
  fi
fi

echo "Found no prebuilt cargo-ruling for this machine. Building it takes some minutes."
if [ -n "${RULING_CHECKOUT:-}" ]; then
  cp -R "$RULING_CHECKOUT/." source
else
  git init -q source
  git -C source fetch -q --depth 1 "$RULING_SOURCE" "$RULING_REF" ||
    { echo "Set RULING_SOURCE to cargo-ruling's repository, and RULING_REF to a tag or commit of it." >&2 && exit 1; }
  git -C source checkout -q FETCH_HEAD
fi
rust=$(sed -n 's/^rust-version = "\(.*\)".*/\1.0/p' source/Cargo.toml | cut -d . -f 1-3)
rustup run "$rust" cargo --version 2> /dev/null || rustup toolchain install "$rust" --profile minimal --no-self-update
rustup run "$rust" cargo install --locked --path source --root "$RULING_HOME"
