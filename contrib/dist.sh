#!/bin/sh
# Builds a static archive of collsim for each target, and their checksums. Run it from the top of the checkout.
# Usage: dist.sh FOLDER VERSION OS/ARCH...
set -eu
[ $# -ge 3 ] || { echo "usage: $0 FOLDER VERSION OS/ARCH..." >&2; exit 2; }
mkdir -p "$1"
out=$(cd "$1" && pwd)
version=$2
shift 2
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir "$stage/archives"

for target; do
	os=${target%/*} arch=${target#*/}
	name=collsim-$version-$os-$arch
	echo "building $name"
	mkdir "$stage/$name"
	CGO_ENABLED=0 GOOS=$os GOARCH=$arch go build -trimpath -ldflags "-s -w -X main.version=$version" -o "$stage/$name/" ./cmd/collsim
	cp -R README.md docs "$stage/$name/"
	if [ "$os" = windows ]; then
		(cd "$stage" && zip -qrX "archives/$name.zip" "$name")
	else
		tar -C "$stage" -czf "$stage/archives/$name.tar.gz" "$name"
	fi
done

# Nothing reaches the folder unless every target was built.
cd "$stage/archives"
if command -v sha256sum >/dev/null; then
	sha256sum collsim-* >SHA256SUMS
else
	shasum -a 256 collsim-* >SHA256SUMS
fi
mv ./* "$out/"
