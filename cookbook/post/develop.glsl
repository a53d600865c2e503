// From the scene and its glow to a colour for the display.
#include "common.glsl"

layout(binding = 1) uniform sampler2D glow;

// --8<-- [start:develop]
vec3 develop(vec2 uv) {
    vec3 color = exposed(uv);
    if (intensity > 0.0) color += intensity * (textureLod(glow, uv, 0.0).rgb - bright(color));
    return tone_map(color, curve);
}
// --8<-- [end:develop]
