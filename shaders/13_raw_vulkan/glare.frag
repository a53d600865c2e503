#version 460
#include "scene.glsl"
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 result;
layout(binding = 0) readonly buffer Seen { uint seen; };

void main() {
    vec2 away = from_uv(uv) - scene.sun;
    float glow = 0.8 * exp(-4.0 * length(away));
    float streak = 0.25 * exp(-30.0 * abs(away.y - 0.08) - 2.0 * abs(away.x));
    result = vec4(vec3(1.0, 0.5, 0.18) * (glow + streak), seen / scene.whole);
}
