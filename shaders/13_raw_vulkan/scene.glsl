// Places have +y up, and the picture is 2 high.
layout(push_constant) uniform Scene {
    vec2 sun;
    float radius;
    float aspect;
    float time;
    float whole;
} scene;

vec4 to_clip(vec2 place, float depth) {
    return vec4(place.x / scene.aspect, -place.y, depth, 1.0);
}

vec2 from_uv(vec2 uv) {
    return (2.0 * uv - 1.0) * vec2(scene.aspect, -1.0);
}
