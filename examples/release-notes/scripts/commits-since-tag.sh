#!/bin/sh
# Lists the commits since a tag, oldest first. The tag defaults to the latest one.
set -eu

tag=${1:-$(git describe --tags --abbrev=0 2>/dev/null || true)}
git log --no-merges --reverse --name-only --format='%n%h %s%n%b' "${tag:+$tag..}HEAD"
