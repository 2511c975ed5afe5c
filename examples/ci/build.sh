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
	# A runner that keeps its clone has the branch already, perhaps with commits that it failed to push.
	if [ "$(git branch --show-current)" = "$branch" ]; then
		git merge --quiet --ff-only "origin/$branch"
	elif ! git merge-base --is-ancestor "origin/$branch" "refs/heads/$branch" 2>/dev/null; then
		git fetch . "refs/remotes/origin/$branch:refs/heads/$branch"
	fi
fi

# With exec, the signal that ends the job reaches ralph, which then pushes its work.
exec ralph build --headless --branch "$branch" --push-work "$@"
