// The `main` of a shader that fills a cube. The shader defines `paint`.

layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, rgba16f) uniform writeonly imageCube faces;

vec3 paint();

// The direction of a point in this invocation's texel, from (0, 0) to (1, 1).
vec3 direction_at(vec2 within) {
    vec2 at = 2.0 * (vec2(gl_GlobalInvocationID.xy) + within) / vec2(imageSize(faces)) - 1.0;
    uint face = gl_GlobalInvocationID.z;
    float side = face % 2u == 0u ? 1.0 : -1.0;
    if (face < 2u) return normalize(vec3(side, -at.y, -side * at.x));
    return normalize(face < 4u ? vec3(at.x, side, side * at.y) : vec3(side * at.x, -at.y, side));
}

void main() {
    ivec3 texel = ivec3(gl_GlobalInvocationID);
    if (any(greaterThanEqual(texel.xy, imageSize(faces)))) return;
    imageStore(faces, texel, vec4(min(paint(), 65408.0), 1.0));
}
