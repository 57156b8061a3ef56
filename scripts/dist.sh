#!/usr/bin/env bash
# Builds the release archives and their checksums in dist/, in place of what was there.
set -euo pipefail
cd "$(dirname "$0")/.."

fail() { echo "dist: $1" >&2; exit 2; }

version=${VERSION:-$(git describe --tags --always --dirty 2>/dev/null)} ||
	fail "Git cannot name this tree. Give a version: make dist VERSION=1.0.0"
# The version goes into file names and a linker flag.
[[ $version =~ ^[0-9A-Za-z][0-9A-Za-z.+_-]*$ ]] ||
	fail "VERSION '$version' must start with a letter or a digit, and hold only those and . + _ -"

supported="linux/amd64 linux/arm64 darwin/amd64 darwin/arm64"
read -ra platforms <<<"${PLATFORMS:-$supported}"
((${#platforms[@]})) || fail "PLATFORMS is blank. Name some of: $supported"
for platform in "${platforms[@]}"; do
	[[ " $supported " == *" $platform "* ]] || fail "PLATFORMS has '$platform'. Name some of: $supported"
done

# A build that fails leaves dist/ as it was.
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir "$stage/dist"
for platform in "${platforms[@]}"; do
	name=sekali_${version}_${platform/\//_}
	CGO_ENABLED=0 GOOS=${platform%/*} GOARCH=${platform#*/} \
		go build -trimpath -ldflags "-s -w -X main.version=$version" -o "$stage/$name/sekali" ./cmd/sekali
	tar -czf "$stage/dist/$name.tar.gz" -C "$stage" "$name"
done

# Older releases of macOS have only shasum.
checksum=(sha256sum)
command -v sha256sum >/dev/null || checksum=(shasum -a 256)
(cd "$stage/dist" && "${checksum[@]}" -- *.tar.gz >SHA256SUMS)

rm -rf dist
mv "$stage/dist" dist
printf '%s\n' dist/*
