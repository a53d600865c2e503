#version 460
layout(push_constant) uniform Push { vec4 spot; };
layout(location = 0) out vec4 result;

// Ramps that run through many shades, and a disc that follows `spot`.
void main() {
    vec2 at = gl_FragCoord.xy;
    vec3 ramps = fract(vec3(at.x / 160.0, at.y / 120.0 + spot.z, (at.x + at.y) / 4000.0 + spot.w));
    result = vec4(distance(at, spot.xy) < 20.0 ? 1.0 - ramps : ramps, 1.0);
}
