# shellcheck shell=bash disable=SC2154 # $cache comes from common.sh
# Prebuilt packages from conda-forge, for those who have a client.

conda_client() { type -P micromamba || type -P mamba || type -P conda; }

have_conda() { conda_client >/dev/null; }

# conda_install NAME SPEC...: makes $cache/NAME an environment with those packages.
conda_install() {
    local name=$1 prefix=$cache/$1
    shift
    holds "$prefix/vck-specs" "$*" && return
    say "installing from conda-forge into $prefix: $*"
    rm -rf "$prefix"
    logged "$name" "$(conda_client)" create --yes --prefix "$prefix" \
        --override-channels --channel conda-forge "$@" || return
    write_file "$prefix/vck-specs" "$*"
}
