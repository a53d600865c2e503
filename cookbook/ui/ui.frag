#version 460

layout(push_constant) uniform Push {
    vec2 scale;
    bool is_linear;
};
layout(binding = 0) uniform sampler2D image;

layout(location = 0) noperspective in vec2 uv;
layout(location = 1) noperspective in vec4 tint;
layout(location = 0) out vec4 color;

vec4 decode(vec4 srgb) {
    return mix(srgb / 12.92, pow((max(srgb, 0) + 0.055) / 1.055, vec4(2.4)), greaterThan(srgb, vec4(0.04045)));
}

void main() {
    vec4 texel = texture(image, uv);
    // egui's colours are premultiplied sRGB, and it multiplies them as they are.
    vec4 srgb = is_linear ? tint : tint * texel;

    // It expects blending in sRGB too, but the target blends linear light. So find what it would
    // get over black, and the brightness that it would get over white, and pick the colour and
    // alpha that give both.
    const vec3 LUMA = vec3(0.2126, 0.7152, 0.0722);
    float grey = dot(srgb.rgb, LUMA);
    vec4 linear = decode(vec4(srgb.rgb, grey));
    float over_white = decode(vec4(grey + 1 - srgb.a)).x;
    color = vec4(linear.rgb, clamp(1 - (over_white - linear.a), 0, 1));

    if (is_linear) {
        color *= texel;
    }
}
