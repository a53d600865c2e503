#version 460

layout(set = 1, binding = 0) uniform sampler2D base_color;

layout(location = 0) in vec4 color;
layout(location = 1) in vec2 uv;
layout(location = 2) in vec3 normal;
layout(location = 3) flat in float alpha_cutoff;
layout(location = 0) out vec4 result;

void main() {
    vec4 albedo = color * texture(base_color, uv);
    if (albedo.a < alpha_cutoff) discard;
    vec3 facing = normalize(normal);
    vec3 sky = mix(vec3(0.10, 0.08, 0.07), vec3(0.30, 0.35, 0.45), facing.y * 0.5 + 0.5);
    vec3 sun = vec3(0.85, 0.78, 0.65) * max(dot(facing, normalize(vec3(-0.3, 0.7, 0.65))), 0);
    result = vec4(albedo.rgb * (sky + sun), 1);
}
