# Runs a command until it exits or standard input closes, then removes a directory.
# Arguments: the open-file limit, the directory (may be empty), the command.
# Each line of standard input names a signal to send to the command.
#
# The launcher holds the other end of standard input, and the kernel closes it
# however the launcher dies. This works on macOS, which has no parent-death signal.
limit=$1 scratch=$2
shift 2

# MongoDB opens a file for every collection and index, and macOS allows 256 by default.
{ ulimit -Sn "$limit" || ulimit -Sn "$(ulimit -Hn)" || ulimit -Sn 10240; } 2>/dev/null

# Background commands get /dev/null as standard input, so the watcher needs a copy.
exec 9<&0
"$@" 9<&- &
child=$!

# The signal goes to the whole process group, and this shell must outlive it to clean up.
trap '' TERM
# A frozen command acts on TERM only once it is continued.
{
	while read -r signal <&9; do kill -s "$signal" "$child"; done
	kill -s TERM 0
	kill -s CONT 0
} &
watcher=$!

wait "$child"
status=$?
{ kill -s KILL "$watcher"; wait "$watcher"; } 2>/dev/null
[ -z "$scratch" ] || command -p rm -rf -- "$scratch"
exit "$status"
