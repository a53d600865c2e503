#version 460
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 result;
layout(binding = 0) uniform sampler2D colors;
layout(binding = 1) uniform sampler2D glow;

const int TAPS = 64;

void main() {
    // Taps along a spiral cover a disc evenly, and count for less towards its rim.
    vec2 size = textureSize(glow, 0);
    // Neighbours turn the spiral differently, which hides the single taps.
    float turn = (int(gl_FragCoord.x) * 5 + int(gl_FragCoord.y) * 7) % 16 * 0.3927;
    vec3 halo = vec3(0.0);
    for (int i = 0; i < TAPS; i++) {
        float radius = sqrt((i + 0.5) / TAPS), angle = 2.39996 * i + turn;
        vec2 offset = 0.06 * radius * vec2(cos(angle) * size.y / size.x, sin(angle));
        // The sky, which both attachments are cleared to, has no alpha.
        vec4 tap = texture(glow, uv + offset);
        halo += tap.rgb * tap.a * (1.0 - radius) * (1.0 - radius);
    }
    vec3 color = texture(colors, uv).rgb + 3.0 * halo / TAPS;
    result = vec4(1.0 - exp(-1.6 * color), 1.0);
}
