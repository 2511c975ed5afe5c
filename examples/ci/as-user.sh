#!/bin/sh
# Runs a command as a user other than root, for jobs in a container. As root, it
# gives the current folder to `nobody`, so run it only in a throwaway clone.
# The command gets a new HOME, so install ralph and the agent outside root's home,
# and keep credentials in the environment or the clone's git config.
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
