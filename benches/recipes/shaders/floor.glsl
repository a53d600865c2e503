// A level floor that fills the picture.
layout(push_constant) uniform Camera {
    mat4 to_world;
    vec3 eye;
};
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 result;

vec3 to_eye() {
    vec4 far = to_world * vec4(2.0 * uv - 1.0, 0.5, 1.0);
    return normalize(eye - far.xyz / far.w);
}

vec3 on_floor(vec3 view) {
    return eye - view * (eye.y / view.y);
}
