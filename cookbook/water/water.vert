#version 460

layout(binding = 0) uniform WaterRectangle {
    mat4 view_projection;
    vec4 center;
    vec4 along_x;
    vec4 along_z;
} water_rectangle;
layout(location = 0) out vec3 water_position;

void main() {
    int index = gl_VertexIndex < 3 ? gl_VertexIndex : 6 - gl_VertexIndex;
    vec2 corner = vec2(index >> 1, index & 1) * 2.0 - 1.0;
    vec4 position = water_rectangle.center + corner.x * water_rectangle.along_x + corner.y * water_rectangle.along_z;
    water_position = position.xyz;
    gl_Position = water_rectangle.view_projection * position;
}
