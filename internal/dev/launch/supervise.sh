# Runs a command until it exits or standard input closes, then removes a directory.
# Arguments: the open-file limit, the directory (may be empty), the command.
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
{ read -r _ <&9; kill -s TERM 0; } &
watcher=$!

wait "$child"
status=$?
{ kill -s KILL "$watcher"; wait "$watcher"; } 2>/dev/null
[ -z "$scratch" ] || command -p rm -rf -- "$scratch"
exit "$status"
