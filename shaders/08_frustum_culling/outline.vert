#version 460
layout(push_constant) uniform Push { mat4 frozen_to_clip; };

// The ends of a box's twelve edges. The bits of a corner's number are its x, y and z.
const int ENDS[24] = int[](0, 1, 2, 3, 4, 5, 6, 7, 0, 2, 1, 3, 4, 6, 5, 7, 0, 4, 1, 5, 2, 6, 3, 7);

void main() {
    vec3 bits = (ivec3(ENDS[gl_VertexIndex]) >> ivec3(0, 1, 2)) & 1;
    gl_Position = frozen_to_clip * vec4(2.0 * bits.xy - 1.0, bits.z, 1.0);
}
