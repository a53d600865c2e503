#version 460

layout(push_constant) uniform Push {
    vec2 scale;
    bool is_linear;
};

layout(location = 0) in vec2 position;
layout(location = 1) in vec2 uv;
layout(location = 2) in vec4 color;

layout(location = 0) noperspective out vec2 out_uv;
layout(location = 1) noperspective out vec4 out_color;

void main() {
    gl_Position = vec4(position * scale - 1, 0, 1);
    out_uv = uv;
    out_color = color;
}
