# shellcheck shell=bash
# Paths and helpers that every script shares.

# shellcheck disable=SC2034 # read by the scripts that source this file
root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
cache=$(realpath --canonicalize-missing "${XDG_CACHE_HOME:-$HOME/.cache}/vck-setup")

say() { printf 'vck: %s\n' "$*" >&2; }

die() {
    say "$@"
    exit 1
}

have() { command -v "$1" >/dev/null; }

# Checkouts share the cache, so two first runs would otherwise install over each other.
lock_cache() {
    mkdir -p "$cache"
    exec 9>"$cache/lock"
    if ! flock --nonblock 9; then
        say "waiting for another set-up to finish in $cache"
        flock 9
    fi
}

# logged NAME COMMAND...: keeps a noisy command's output in a log, whose end is shown on failure.
logged() {
    local log=$cache/$1.log
    shift
    "$@" >"$log" 2>&1 && return
    tail -n 20 "$log" >&2
    say "$1 failed; its whole output is in $log"
    return 1
}

# holds FILE TEXT
holds() { [[ -f $1 && $(<"$1") == "$2" ]]; }

# write_file FILE TEXT: by rename, since a running cargo or test may be reading the file.
write_file() {
    holds "$1" "$2" && return
    mkdir -p "$(dirname "$1")"
    printf '%s\n' "$2" >"$1.tmp"
    mv "$1.tmp" "$1"
}

# Prints its argument as a string that is valid in both TOML and JSON.
quoted() {
    local text=${1//\\/\\\\}
    printf '"%s"' "${text//\"/\\\"}"
}
