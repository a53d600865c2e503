#version 460
// Sums waves into layers that tile. A texel holds the slope along x and z, the square of its
// length, and the curvature, each with a mean square near 1.

layout(local_size_x = 8, local_size_y = 8) in;
// How much of the period has passed, from 0 to 1.
layout(push_constant) uniform Ripples { float phase; };
layout(binding = 0, rgba16f) uniform writeonly image2DArray ripples;

const int WAVES = 48;
const float TURN = 6.2831853;
// Swings in a period, of a wave as long as a tile. The last layer is the slow gusts of wind.
const float RATES[] = float[](50.0, 90.0, 150.0, 3.0);

void main() {
    uvec3 at = gl_GlobalInvocationID;
    vec2 uv = (vec2(at.xy) + 0.5) / vec2(imageSize(ripples).xy);
    vec3 sum = vec3(0.0);
    // --8<-- [start:waves]
    for (int i = 0; i < WAVES; i++) {
        // Evenly spread numbers that never repeat.
        float n = float(i + WAVES * int(at.z)), turn = fract(n * 0.618034) * 2.0 - 1.0;
        float angle = turn * (0.9 + 1.6 * turn * turn), cycles = 3.5 * pow(4.5, float(i) / float(WAVES));
        // Whole numbers of cycles make it tile, in space and in time. Long waves swing more slowly.
        vec2 wave = round(cycles * vec2(sin(angle), cos(angle)));
        float swings = round(RATES[at.z] * sqrt(cycles));
        float along = TURN * fract(dot(wave, uv) - fract(swings * phase) + n * n * 0.0754878);
        sum += vec3(normalize(wave) * cos(along), -sin(along));
    }
    // --8<-- [end:waves]
    sum *= sqrt(2.0 / float(WAVES));
    imageStore(ripples, ivec3(at), vec4(sum.xy, dot(sum.xy, sum.xy), sum.z));
}
