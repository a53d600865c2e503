// The patterns of the balls and the ground.
#include "../showcases/detail.glsl"

const vec3 STONE = vec3(0.105, 0.108, 0.115);
// From the world to a grid with one slab in each unit.
const mat2 TO_SLABS = mat2(0.5, 0.5, -0.5, 0.5);

// Light and dark slabs in turn, averaged over a box: the slope of a zigzag is a square wave.
float slab_tone(vec2 at, vec2 box) {
    vec2 wave = 2.0 * (abs(fract(0.5 * at - 0.25 * box) - 0.5) - abs(fract(0.5 * at + 0.25 * box) - 0.5)) / box;
    return 0.96 - 0.34 * wave.x * wave.y;
}

#ifdef IBL_GLSL
#include "neighbours.glsl"
#endif

void marble(inout Surface s, vec3 at) {
    float swirl = fractal(1.5 * at + 5.0, 5, 0.55), vein = abs(sin(3.0 * at.x + 4.0 * at.y + 4.2 * swirl));
    float stain = 0.45 * ramp(0.14, 0.0, vein) + 0.5 * ramp(0.8, 0.0, vein);
    s.base_color.rgb = mix(s.base_color.rgb, vec3(0.07, 0.075, 0.09), stain * ramp(-0.5, 0.2, swirl));
}

// A shallow dent round each of a scatter of points.
void hammered(inout Surface s, vec3 at) {
    at *= 7.5;
    ivec3 first = ivec3(floor(at - 0.5));
    vec4 sum = vec4(0.0);
    for (int i = 0; i < 8; i++) {
        ivec3 cell = first + ivec3(i & 1, i >> 1 & 1, i >> 2);
        vec3 to_dent = cell + 0.2 + 0.6 * random(cell) - at;
        sum += vec4(to_dent, 1.0) * exp(-16.0 * dot(to_dent, to_dent));
    }
    s.normal = normalize(s.normal + 0.15 * resolved(at) * sum.xyz / sum.w);
}

// Lapis lazuli, mended with gold.
void veined(inout Surface s, vec3 at) {
    float crack = fractal(1.3 * at + 2.0, 4, 0.45);
    s.metallic = stripe(crack, 0.013, fwidth(crack) + 1e-5);
    vec3 lapis = s.base_color.rgb * exp(1.6 * fractal(5.0 * at, 3, 0.7));
    s.base_color.rgb = mix(lapis, vec3(1.0, 0.7, 0.28), s.metallic);
    s.roughness = mix(s.roughness, 0.42, s.metallic);
}

// Bronze under a crust of verdigris.
void patina(inout Surface s, vec3 at) {
    float age = fractal(at * vec3(1.3, 0.8, 1.3), 6, 0.72) - 0.25 * at.y, grit = detail(30.0 * at), crust = ramp(-0.12, 0.16, age);
    vec3 bronze = mix(vec3(0.8, 0.5, 0.25), vec3(0.32, 0.17, 0.08), ramp(-0.45, 0.02, age));
    vec3 green = mix(vec3(0.04, 0.14, 0.13), vec3(0.14, 0.36, 0.32), ramp(0.0, 0.45, age + 0.2 * grit));
    s.base_color.rgb = mix(bronze, green, crust);
    s.metallic = 1.0 - crust;
    s.roughness = mix(0.27, 0.8, crust);
    emboss(s, 0.0018 * crust * (1.0 + grit));
}

// Polished slabs, with brass in the joints.
void paving(inout Surface s) {
    s.normal = s.facing = vec3(0.0, 1.0, 0.0);
    vec2 at = TO_SLABS * s.position.xz, edge = at - round(at), pixel = 1.3 * fwidth(at) + 1e-4;
    vec3 slab = random(ivec3(floor(at), 0));
    vec2 bed = (slab.z < 0.5 ? at : at.yx) * vec2(1.4, 4.5);
    float cloud = fractal(vec3(bed.x, bed.y + 1.5 * bed.x, 30.0 * slab.x), 5, 0.68);
    float tone = slab_tone(at, 1.5 * pixel) * exp(0.5 * cloud + 0.2 * (slab.y - 0.5));
    float rim = above(length(s.position.xz) - 8.85);
    s.metallic = max(rim, max(stripe(edge.x, 0.007, pixel.x), stripe(edge.y, 0.007, pixel.y)));
    s.base_color.rgb = mix(STONE * tone, vec3(0.5, 0.33, 0.14), s.metallic);
    s.roughness = mix(0.14 + 0.03 * cloud, 0.45, s.metallic);
}

void surface(inout Surface s) {
    vec3 at = s.position - material_parameter(0).xyz;
    switch (int(material_parameter(0).w)) {
    case 1: marble(s, at); break;
    case 2: hammered(s, at); break;
    case 3: veined(s, at); break;
    case 4: patina(s, at); break;
    case 5: paving(s); break;
    }
    // At the very edge of a ball, a normal can face away from the eye.
    s.normal = normalize(s.normal + s.view * max(0.04 - dot(s.normal, s.view), 0.0));
#ifdef IBL_GLSL
    light_among_neighbours(s, material_parameter(0).xyz);
#endif
}
