# shellcheck shell=bash disable=SC2154 # $root and $cache come from common.sh
# A shaderc library that links, and the cargo configuration that points to it.

shaderc_dir=$cache/shaderc
cargo_config=$root/.cargo/config.toml
cargo_config_header='# Written by scripts/setup, which leaves this file alone once this line is removed.'

user_has_shaderc() {
    [[ -n ${VULKAN_SDK:-} || ${SHADERC_LIB_DIR:-$shaderc_dir} != "$shaderc_dir" ]]
}

shaderc_is_cached() {
    [[ -f $shaderc_dir/libshaderc_combined.a ]] ||
        [[ -f $shaderc_dir/libshaderc_shared.so && -f $cache/conda-shaderc/vck-specs ]]
}

shaderc_needs_source_build() { ! user_has_shaderc && ! shaderc_is_cached && ! have_conda; }

# The linker copies a library's soname into the program, and the loader opens an absolute one
# directly. So programs need no run path, which only rustflags could give them (rust-lld ignores
# LD_RUN_PATH). The name `shaderc_shared` keeps the linker off Debian's broken libshaderc.so.
install_prebuilt_shaderc() {
    local prefix=$cache/conda-shaderc library=$shaderc_dir/libshaderc_shared.so
    conda_install conda-shaderc shaderc patchelf &&
        cp --dereference "$prefix/lib/libshaderc.so" "$library.tmp" &&
        "$prefix/bin/patchelf" --set-soname "$library" "$library.tmp" &&
        "$prefix/bin/patchelf" --set-rpath "$prefix/lib" "$library.tmp" &&
        mv "$library.tmp" "$library"
}

# The crate would do this build itself, but again for every profile and after each `cargo clean`.
build_shaderc() {
    local metadata manifest build=$cache/shaderc-build
    metadata=$(cargo metadata --format-version 1 --filter-platform host-tuple)
    manifest=$(grep -oP '"manifest_path":"\K[^"]*/shaderc-sys[^/"]*/Cargo.toml' <<<"$metadata") ||
        die "cargo did not find the shaderc-sys crate"

    say "building shaderc from source, once: about 10 minutes on two cores (progress: $build.log)"
    # Configuring afresh keeps the objects of an interrupted build.
    rm -f "$build/CMakeCache.txt"
    logged shaderc-build cmake -S "${manifest%/*}/build" -B "$build" \
        -DCMAKE_BUILD_TYPE=Release -DCMAKE_POSITION_INDEPENDENT_CODE=ON \
        -DSHADERC_SKIP_TESTS=ON -DSPIRV_SKIP_EXECUTABLES=ON -DSPIRV_WERROR=OFF \
        -DENABLE_SPVREMAPPER=OFF -DENABLE_GLSLANG_BINARIES=OFF -DSHADERC_ENABLE_WERROR_COMPILE=OFF
    logged shaderc-build cmake --build "$build" --target shaderc_combined \
        --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
    mv "$build/shaderc/libshaderc/libshaderc_combined.a" "$shaderc_dir/"
    rm -rf "$build"
}

cargo_config_is_ours() { [[ -f $cargo_config && $(head -n 1 "$cargo_config") == "$cargo_config_header" ]]; }

# shaderc-sys does not notice when its library changes or moves.
forget_shaderc_builds() {
    local profile
    for profile in dev release; do
        cargo clean --quiet --package shaderc-sys --profile "$profile" ||
            say "if linking fails, run 'cargo clean'"
    done
}

set_up_shaderc() {
    if user_has_shaderc; then
        # SHADERC_LIB_DIR in the configuration would win over the SDK.
        if [[ -n ${VULKAN_SDK:-} ]] && cargo_config_is_ours; then
            say "using the Vulkan SDK's shaderc: removing the generated $cargo_config"
            rm "$cargo_config"
            forget_shaderc_builds
        fi
        return
    fi

    local changed=false setting config
    if ! shaderc_is_cached; then
        rm -rf "$shaderc_dir"
        mkdir -p "$shaderc_dir"
        if ! have_conda; then
            build_shaderc
        elif ! install_prebuilt_shaderc; then
            say "conda-forge's shaderc is not available"
            install_packages "${shaderc_build_packages[@]}"
            build_shaderc
        fi
        changed=true
    fi

    setting="SHADERC_LIB_DIR = $(quoted "$shaderc_dir")"
    config=$(printf '%s\n' "$cargo_config_header" '[env]' "$setting")
    if [[ -e $cargo_config ]] && ! cargo_config_is_ours; then
        grep -q SHADERC_LIB_DIR "$cargo_config" ||
            die "$cargo_config is yours, so it was left alone. Add this under [env], then try again:"$'\n'"  $setting"
    elif ! holds "$cargo_config" "$config"; then
        say "writing $cargo_config, so that plain cargo commands find shaderc"
        write_file "$cargo_config" "$config"
        changed=true
    fi

    if $changed; then forget_shaderc_builds; fi
}
