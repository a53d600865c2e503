#version 460

layout(constant_id = 0) const float NEAR_DEPTH = 0;
layout(push_constant) uniform Push { mat4 view_proj; };

layout(location = 0) in vec3 position;
layout(location = 1) in vec4 color;
layout(location = 0) flat out vec4 out_color;

void main() {
    gl_Position = view_proj * vec4(position, 1);
    // Depth bias does not apply to lines, so to show on a surface that they lie in they move closer
    // here: by a thousandth of their distance, or a little of a parallel projection's range.
    bool is_parallel = transpose(view_proj)[3].xyz == vec3(0);
    float far = (1 - NEAR_DEPTH) * gl_Position.w;
    gl_Position.z = far + (gl_Position.z - far) * (is_parallel ? 1.0001 : 1.001);
    out_color = vec4(color.rgb * color.rgb, color.a);
}
