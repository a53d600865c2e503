#version 460
// A cube of evening sky, with clouds that a low sun lights from one side.
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, rgba16f) writeonly uniform imageCube faces;
layout(push_constant) uniform Push { vec3 to_sun; };

// Gradient noise, from about -0.5 to 0.5. Integers give the same sky on every GPU.
float noise(vec2 at) {
    vec2 f = fract(at), ease = f * f * (3.0 - 2.0 * f);
    uvec2 cell = uvec2(ivec2(floor(at)));
    uvec4 bits = (cell.x + uvec4(0, 1, 0, 1)) * 0x9e3779b1u ^ (cell.y + uvec4(0, 0, 1, 1)) * 0x85ebca77u;
    bits = (bits ^ bits >> 15) * 0x2c1b3c6du;
    vec4 corners = (vec4(bits >> 24) / 127.5 - 1.0) * (f.x - vec4(0, 1, 0, 1))
        + (vec4(bits >> 16 & 255u) / 127.5 - 1.0) * (f.y - vec4(0, 0, 1, 1));
    vec2 rows = mix(corners.xz, corners.yw, ease.x);
    return mix(rows.x, rows.y, ease.y);
}

float cloud(vec2 at, int octaves) {
    float sum = 0.6 * noise(0.37 * at + vec2(5.2, 1.7)), strength = 0.7;
    for (int octave = 0; octave < octaves; octave++, strength *= 0.62) {
        sum += strength * noise(at);
        at = mat2(1.7, 1.2, -1.2, 1.7) * at + 3.1;
    }
    return sum;
}

vec3 paint(vec3 way) {
    float up = max(way.y, 0.0), from_sun = distance(way, to_sun);
    float sunward = exp(-1.3 * from_sun * from_sun);
    vec3 horizon = mix(vec3(0.8, 0.58, 0.48), vec3(1.7, 0.95, 0.42), sunward);
    vec3 sky = mix(vec3(0.03, 0.1, 0.3), vec3(0.24, 0.43, 0.68), exp(-3.6 * up) + 0.5 * sunward);
    sky = mix(sky, horizon, exp(-mix(6.5, 2.6, sunward) * up));
    sky += vec3(1.0, 0.65, 0.3) * (2.5 * exp(-9.0 * from_sun) + 30.0 * (1.0 - smoothstep(0.011, 0.015, from_sun)));
    if (way.y <= 0.0) return mix(vec3(0.09, 0.08, 0.04), sky, exp(14.0 * way.y));

    vec2 at = way.xz / (way.y + 0.1) * vec2(1.5, 2.1) + vec2(2.0, 9.0);
    float depth = cloud(at, 7);
    if (depth <= 0.0) return sky;
    // A cloud is bright where it thins towards the sun, and along its near edge.
    float shade = 0.5 * depth + max(cloud(at + 0.12 * to_sun.xz + 0.1 * way.xz, 6), 0.0);
    vec3 lit = mix(vec3(1.5, 0.88, 0.56), vec3(2.6, 1.45, 0.65), sunward);
    vec3 color = mix(mix(vec3(0.25, 0.25, 0.35), horizon, 0.15), lit, exp(-6.5 * shade));
    return mix(sky, color, smoothstep(0.0, 0.26, depth) * smoothstep(0.02, 0.2, up));
}

void main() {
    ivec3 texel = ivec3(gl_GlobalInvocationID);
    vec2 p = (vec2(texel.xy) + 0.5) / imageSize(faces) * 2.0 - 1.0;
    vec3 ways[] = vec3[](vec3(1, -p.y, -p.x), vec3(-1, -p.y, p.x), vec3(p.x, 1, p.y), vec3(p.x, -1, -p.y), vec3(p.x, -p.y, 1), vec3(-p, -1));
    imageStore(faces, texel, vec4(paint(normalize(ways[texel.z])), 1.0));
}
