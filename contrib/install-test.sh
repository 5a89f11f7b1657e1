#!/bin/sh
# Installs collsim in both ways, and runs each binary outside the checkout. Run it from the top of the checkout.
# The archive is built from the working tree, and the clone from the last commit.
set -eu
repo=$(pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

contrib/dist.sh "$work/dist" v0.0.0-test "$(go env GOHOSTOS)/$(go env GOHOSTARCH)"
tar -C "$work" -xzf "$work"/dist/*.tar.gz
git clone -q "file://$repo" "$work/clone"
(cd "$work/clone" && GOBIN="$work/bin" go install -trimpath ./cmd/collsim)
rm -rf "$work/clone"

mkdir "$work/elsewhere"
cd "$work/elsewhere"
"$work"/collsim-*/collsim --version | grep -q 'version v0.0.0-test '
for collsim in "$work"/collsim-*/collsim "$work/bin/collsim"; do
	"$collsim" --version
	"$collsim" check --quiet one-wave-fence
	"$collsim" run allreduce --set ranks=2 | grep '^verdict *pass'
done
echo "both installations work"
