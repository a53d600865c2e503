// The `main` of a shader that makes one cube from another. The shader defines `filtered`.

layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) uniform samplerCube sky;
layout(binding = 1, rgba16f) uniform writeonly imageCube faces;

// For each face: where its texels run across and down, and its middle.
const mat3 FACES[6] = mat3[](
    mat3(0, 0, -1, 0, -1, 0, 1, 0, 0), mat3(0, 0, 1, 0, -1, 0, -1, 0, 0),
    mat3(1, 0, 0, 0, 0, 1, 0, 1, 0), mat3(1, 0, 0, 0, 0, -1, 0, -1, 0),
    mat3(1, 0, 0, 0, -1, 0, 0, 0, 1), mat3(-1, 0, 0, 0, -1, 0, 0, 0, -1));

// The point on the cube from -1 to 1 for a position in texels, on a face `side` texels wide.
vec3 on_cube(uint face, vec2 texel, float side) {
    return FACES[face] * vec3(2.0 * texel / side - 1.0, 1.0);
}

vec3 filtered(vec3 direction);

void main() {
    uvec3 texel = gl_GlobalInvocationID;
    vec3 direction = normalize(on_cube(texel.z, vec2(texel.xy) + 0.5, imageSize(faces).x));
    // Every size is a multiple of the workgroup's.
    imageStore(faces, ivec3(texel), vec4(min(filtered(direction), 65408.0), 1.0));
}
