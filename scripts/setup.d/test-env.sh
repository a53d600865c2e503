# shellcheck shell=bash disable=SC2154 # the paths come from common.sh and shaderc.sh
# The driver and validation layer that tests run on, as a file of variables to source.

# Prints the exports that select conda-forge's lavapipe and layer.
conda_vulkan_exports() {
    local prefix=$cache/conda-vulkan manifest
    local drivers=("$prefix"/share/vulkan/icd.d/lvp_icd*.json)
    local name=VkLayer_khronos_validation

    # The manifest names its library without a path, which would load the system's older one.
    manifest=$(<"$prefix/share/vulkan/explicit_layer.d/$name.json")
    write_file "$cache/layers/$name.json" "${manifest/\"lib$name.so\"/"$(quoted "$prefix/lib/lib$name.so")"}"

    # Older loaders know only the second name.
    printf 'export %s=%q\n' \
        VK_DRIVER_FILES "${drivers[0]}" \
        VK_ICD_FILENAMES "${drivers[0]}" \
        VK_LAYER_PATH "$cache/layers"

    # Any shaderc but conda-forge's loads the system's libstdc++ first, too old for these two.
    if user_has_shaderc || [[ ! -f $shaderc_dir/libshaderc_shared.so ]]; then
        mkdir -p "$cache/libstdc++"
        ln -sf "$prefix/lib/libstdc++.so.6" "$cache/libstdc++/"
        # shellcheck disable=SC2016 # expanded when the file is sourced
        printf 'export LD_LIBRARY_PATH=%q${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}\n' "$cache/libstdc++"
    fi
}

set_up_test_env() {
    local text="# Written by scripts/setup. Source it to get the driver and layer of scripts/test."
    if have_conda && conda_install conda-vulkan mesa-lavapipe vulkan-validation-layers; then
        text+=$'\n'$(conda_vulkan_exports)
    else
        say "without conda-forge's packages, tests use the system's driver and validation layer"
    fi
    write_file "$cache/test-env.sh" "$text"
}
