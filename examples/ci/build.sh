#!/bin/sh
# Builds the plan in a CI job's clone, which may be shallow and have a detached
# HEAD. Each job carries on from the last. Other arguments go to `ralph build`.
#
#   build.sh BRANCH [ARGUMENT...]
set -eu
branch=${1:?name the branch to land on: build.sh BRANCH}
shift

git config user.name >/dev/null || git config user.name ralph
git config user.email >/dev/null || git config user.email ralph@localhost

# A new branch is made from HEAD, so fetch the one that earlier jobs have pushed.
pushed=$(git ls-remote origin "refs/heads/$branch")
if [ -n "$pushed" ]; then
	git fetch --quiet origin "refs/heads/$branch:refs/remotes/origin/$branch"
	git show-ref --quiet --verify "refs/heads/$branch" || git branch --no-track -- "$branch" "origin/$branch"
fi

# With exec, the signal that ends the job reaches ralph, which then pushes its work.
exec ralph build --headless --branch "$branch" --push-work "$@"
