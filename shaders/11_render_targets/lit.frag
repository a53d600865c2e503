#version 460
#include "scene.glsl"
layout(location = 0) in vec3 world;
layout(location = 1) in vec3 facing;
layout(location = 0) out vec4 result;
#ifdef GLOW_OUTPUT
layout(location = 1) out vec4 glow;
#endif
layout(binding = 1) uniform sampler2DArrayShadow shadows;

const vec3 SKY = vec3(0.010, 0.014, 0.030);

void main() {
    // Light 0 is red, 1 is green and 2 is blue, so each is one channel.
    vec3 light;
    for (int i = 0; i < 3; i++) {
        vec3 seen = (view.lights[i] * vec4(world, 1.0)).xyz;
        float open = texture(shadows, vec4(0.5 * seen.xy + 0.5, i, min(seen.z, 1.0)));
        light[i] = 0.08 + open * max(dot(normalize(facing), toward_light(i)), 0.0);
    }
    vec3 color = object.color * (light + object.glow * (0.3 + dot(light, light)));
    result = vec4(mix(color, SKY, smoothstep(1.5, 6.5, length(world.xz))), 1.0);
#ifdef GLOW_OUTPUT
    glow = vec4(object.color * object.glow, 1.0);
#endif
}
