// What everything in the room is made of. Patterns are solid, in metres, so meshes need no maps.
#include "../showcases/detail.glsl"
#include "indoors.glsl"

void plaster(inout Surface s) {
    float trowel = fractal(3.0 * s.position, 3, 0.7);
    s.base_color.rgb *= 1.0 + 0.09 * trowel;
    s.roughness = 0.8;
    emboss(s, 0.002 * trowel + 0.0002 * detail(70.0 * s.position));
}

// The grain runs along x. `pixel` is the size of one, as `at` may jump from board to board.
void wood(inout Surface s, vec3 at, float pixel) {
    float figure = noise(at * vec3(1.1, 9.0, 9.0));
    float rings = sin(34.0 * figure + 170.0 * (at.y + at.z)) * ramp(0.014, 0.004, pixel);
    float pores = noise(at * vec3(5.0, 130.0, 130.0)) * ramp(0.012, 0.004, pixel);
    s.base_color.rgb *= exp(vec3(0.85, 1.0, 1.15) * (0.3 * figure + 0.11 * rings + 0.28 * pores));
    s.roughness = 0.29 - 0.1 * pores;
}

// Herringbone, in units of one board's width.
void parquet(inout Surface s, float pixel) {
    const float WIDTH = 0.1, LENGTH = 6.0;
    vec2 at = mat2(0.7071, 0.7071, -0.7071, 0.7071) * s.position.xz / WIDTH, cell = floor(at), within = at - cell;
    float run = floor(mod(cell.x - cell.y + 0.5, 2.0 * LENGTH));
    vec2 back = run < LENGTH ? vec2(run, 0.0) : vec2(0.0, 2.0 * LENGTH - 1.0 - run);
    vec2 on_board = run < LENGTH ? within + back : (within + back).yx;
    vec3 board = random(ivec3(cell - back, 1));
    wood(s, vec3(on_board * WIDTH, 0.0) + 9.0 * board, 0.6 * pixel);
    vec2 edge = min(on_board, vec2(LENGTH, 1.0) - on_board) * WIDTH;
    s.base_color.rgb *= exp(vec3(0.45, 0.52, 0.6) * (board.x - 0.5)) * (1.0 - 0.75 * stripe(min(edge.x, edge.y), 0.0011, pixel));
    s.normal = normalize(s.normal + 0.014 * (board - 0.5));
}

void fabric(inout Surface s, float coarseness) {
    vec3 at = s.position;
    float threads = detail(at * vec3(170.0, 35.0, 35.0)) + detail(at * vec3(35.0, 170.0, 170.0));
    float creases = noise(at * vec3(9.0, 5.0, 5.0) + 1.2 * noise(4.0 * at));
    // Fibres that stand up catch the light at the edges.
    s.base_color.rgb *= 0.9 + coarseness * threads + 0.3 * square(1.0 - abs(dot(s.normal, s.view)));
    s.roughness = 0.95;
    emboss(s, 0.045 * coarseness * creases);
}

// Wool, with a lattice of dark lines inside a border.
void rug(inout Surface s) {
    float tufts = detail(85.0 * s.position), clumps = detail(28.0 * s.position), wander = noise(3.0 * s.position);
    vec2 at = s.position.xz - vec2(0.05, -0.55) + 0.007 * (tufts + clumps + wander);
    vec2 lattice = abs(fract(mat2(2.0, 2.0, 1.5, -1.5) * at) - 0.5), margin = vec2(1.5, 1.1) - abs(at);
    float inset = min(margin.x, margin.y), lines = above(0.022 - min(lattice.x, lattice.y)) * above(inset - 0.2);
    s.base_color.rgb = mix(s.base_color.rgb, vec3(0.07, 0.06, 0.055), 0.8 * lines);
    s.base_color.rgb = mix(s.base_color.rgb, vec3(0.33, 0.11, 0.055), above(0.03 - abs(inset - 0.12)));
    s.base_color.rgb *= 0.92 + 0.22 * tufts + 0.1 * clumps + 0.08 * wander;
    s.roughness = 1.0;
    emboss(s, 0.0012 * tufts + 0.002 * clumps);
}

// Twelve panels, sewn together.
void leather(inout Surface s) {
    float wear = fractal(11.0 * s.position, 3, 0.65), panel = abs(sin(12.0 * PI * s.uv[0].x));
    float seam = min(ramp(-0.1, 0.32, panel) + ramp(0.3, 0.28, s.uv[0].y), ramp(-0.01, 0.025, abs(s.uv[0].y - 0.3)));
    s.base_color.rgb *= exp(0.45 * wear) * mix(0.4, 1.0, seam);
    s.roughness = 0.38 + 0.15 * wear;
    emboss(s, 0.0015 * seam + 0.003 * wear);
}

// Hills under a sun, in the material's colour.
void canvas(inout Surface s) {
    vec2 at = s.uv[0] * vec2(1.0, 1.36);
    vec3 ink = s.base_color.rgb, paper = vec3(0.76, 0.66, 0.5);
    vec3 paint = mix(paper, vec3(0.75, 0.36, 0.07), above(0.16 - distance(at, vec2(0.68 - 0.7 * ink.r, 0.36))));
    for (int hill = 0; hill < 4; hill++) {
        float crest = 0.6 + 0.19 * hill + 0.09 * sin((3.5 + hill) * at.x + 2.4 * hill + 9.0 * ink.r);
        paint = mix(paint, mix(paper, ink, min(0.5 + 0.25 * hill, 1.0)) * (hill == 3 ? 0.35 : 1.0), above(at.y - crest));
    }
    s.base_color.rgb = paint * (1.0 + 0.04 * detail(60.0 * s.position));
    s.roughness = 0.7;
}

void leaf(inout Surface s) {
    float across = abs(s.uv[0].x - 0.5), ribs = sin(50.0 * (s.uv[0].y - 0.5 * across)) * resolved(vec3(8.0 * s.uv[0], 0.0));
    s.base_color.rgb *= exp(0.7 * noise(5.0 * s.position) + 0.1 * ribs) * mix(vec3(2.4, 1.8, 1.2), vec3(1.0), ramp(0.0, 0.04, across));
    s.roughness = 0.5;
}

// A garden, as bright as it looks to eyes used to the room. It depends only on the direction.
vec3 outdoors(vec3 ray) {
    vec3 light = mix(vec3(1.5, 1.35, 1.05), vec3(0.36, 0.66, 1.3), ramp(-0.02, 0.26, ray.y));
    light = mix(light, vec3(1.8, 1.6, 1.35), ramp(0.0, 0.5, fractal(ray * vec3(6.0, 24.0, 6.0), 3, 0.55)));
    light = mix(light, vec3(0.42, 0.56, 0.62), above(0.045 + 0.04 * noise(vec3(7.0 * ray.xz, 0.5)) - ray.y));
    float leaves = fractal(75.0 * ray, 3, 0.85), boughs = noise(20.0 * ray);
    // Boughs are lit on top.
    float lit = ramp(-0.5, 0.9, leaves + 0.9 * (boughs - noise(20.0 * ray + vec3(0.0, 0.4, 0.0))) + 3.0 * ray.y);
    float crown = 0.03 + 0.16 * noise(vec3(4.5 * ray.xz, 2.2)) + 0.03 * boughs + 0.025 * leaves;
    light = mix(light, mix(vec3(0.06, 0.11, 0.06), vec3(0.62, 0.66, 0.17), lit), above(crown - ray.y));
    return mix(light, vec3(0.45, 0.52, 0.14) * exp(0.6 * noise(ray * vec3(14.0, 110.0, 14.0))), ramp(-0.075, -0.082, ray.y + 0.008 * leaves));
}

void surface(inout Surface s) {
    float pixel = max(length(dFdx(s.position)), length(dFdy(s.position))) + 1e-6, thin = 0.0;
    switch (int(material_parameter(0).x)) {
    case 1: plaster(s); break;
    case 2: parquet(s, pixel); break;
    case 3: wood(s, abs(s.facing.x) > 0.99 ? s.position.zyx : s.position, 0.6 * pixel); break;
    case 4: fabric(s, 0.15); break;
    case 5: rug(s); break;
    case 6: leather(s); break;
    case 7: s.roughness = 0.15; s.base_color.rgb *= 1.0 + 0.15 * detail(s.position * vec3(15.0, 70.0, 15.0)); break;
    case 8: s.roughness = 0.28; s.metallic = 1.0; break;
    case 9: canvas(s); break;
    case 10: fabric(s, 0.03); thin = 0.35; break;
    case 11: leaf(s); thin = 0.6; break;
    case 12:
        s.emissive = LAMPLIGHT * (0.28 + 1.1 * exp(-square(4.0 * (s.uv[0].y - 0.55)))) * (1.0 + 0.12 * detail(s.position * vec3(30.0, 150.0, 30.0)));
        s.base_color.rgb *= 0.3;
        break;
    case 13:
        s.emissive = outdoors(-s.view);
        s.normal = -view.to_sun;
        s.occlusion = 0.0;
        return;
    }
    // A highlight narrower than a pixel would break into dashes.
    s.roughness = min(s.roughness + 0.6 * length(fwidth(s.facing)), 1.0);
    light_indoors(s, thin);
}
