#!/bin/sh
# Runs a command as a user other than root, for jobs in a container. As root, it
# gives the current folder to `nobody`, so run it only in a throwaway clone.
#
#   as-user.sh COMMAND [ARGUMENT...]
set -eu
: "${1:?name a command: as-user.sh COMMAND}"
[ "$(id -u)" = 0 ] || exec "$@"

if [ ! -d .git ]; then
	echo "as-user.sh: run this at the top of the clone" >&2
	exit 2
fi
HOME=$(mktemp -d)
group=$(id -g nobody)
chown -R "nobody:$group" . "$HOME"
export HOME USER=nobody LOGNAME=nobody
exec setpriv --reuid=nobody --regid="$group" --clear-groups -- "$@"
