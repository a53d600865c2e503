#version 460
#include "terrain.glsl"

layout(location = 0) out vec4 color;

void main() {
    Ground ground = terrain_ground();
    vec3 sun = vec3(1.5, 1.35, 1.1) * max(dot(ground.normal, normalize(vec3(0.7, 0.6, 0.3))), 0.0);
    vec3 sky = vec3(0.2, 0.27, 0.4) * (0.7 + 0.3 * ground.normal.y) * ground.occlusion;
    color = vec4(ground.color * (sun + sky), 1.0);
}
