#!/usr/bin/env bash
# Compares the working tree's OpenAPI document with the one at a git revision.
# A copy stored as api/released/REV.yaml is used if there is one, and needs no history.
# Exits with 1 if a client of that revision could break, and 2 if it could not compare.
set -euo pipefail
cd "$(dirname "$0")/.."

fail() { echo "check-api: $1" >&2; exit 2; }

document=api/openapi.yaml
[[ $# == 1 && -n $1 ]] || fail "Name one git revision, such as the last release: make check-api REV=v1.0.0"

released=api/released/$1.yaml
# A slash could lead out of the directory, even to the document itself.
if [[ $1 == */* || ! -f $released ]]; then
	commit=$(git rev-parse --verify --quiet --end-of-options "$1^{commit}" 2>/dev/null) ||
		fail "'$1' has no copy in api/released and is not a commit of this repository. A shallow clone may need git fetch --unshallow --tags."

	work=$(mktemp -d)
	trap 'rm -rf "$work"' EXIT
	released=$work/openapi.yaml
	git show "$commit:$document" >"$released" 2>/dev/null || fail "'$1' has no $document to compare with."
fi

# Go also exits with 1 when it cannot build a tool, so that is tried apart.
oasdiff=(go tool -modfile=scripts/tools/oasdiff/go.mod oasdiff)
"${oasdiff[@]}" --version >/dev/null || fail "oasdiff could not be built."

# Warnings fail too. A removed parameter or request field is only a warning to
# oasdiff, but this server refuses a name that it does not know.
status=0
"${oasdiff[@]}" breaking --fail-on WARN "$released" "$document" || status=$?
case $status in
0) ;;
1) echo "check-api: $document breaks clients of '$1'." >&2 && exit 1 ;;
*) fail "oasdiff could not compare the two documents." ;;
esac
