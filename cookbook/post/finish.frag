#version 460
#include "develop.glsl"
#include "fxaa.glsl"

layout(constant_id = 0) const bool FXAA = false;
layout(constant_id = 1) const bool DITHER_SRGB = false;
layout(constant_id = 2) const float DITHER_STEP = 0.0;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 result;

void main() {
    vec3 color = FXAA ? fxaa(source, uv) : develop(uv);
    if (DITHER_SRGB) color = dither_srgb(color, gl_FragCoord.xy);
    if (DITHER_STEP > 0.0) color += DITHER_STEP * dither_noise(gl_FragCoord.xy);
    result = vec4(color, 1.0);
}
