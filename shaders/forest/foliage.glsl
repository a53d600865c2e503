// What leaves, grass and distant crowns share.
#ifdef STAGE_COLOR

// Turns alpha into a share of the pixel's four samples, which smooths the edges of a mask.
void cover(inout Surface s) {
    float share = (s.base_color.a - 0.5) / max(fwidth(s.base_color.a), 1e-3) + 0.5;
    if (share < 0.125) discard;
    // The first bit is set from near a half, for targets that have only one sample.
    gl_SampleMask[0] = share > 0.875 ? ~0 : share > 0.625 ? 0x77 : share > 0.375 ? 0x55 : 0x44;
    s.base_color.a = 1.0;
}

// Adds the sunlight that passes through, which is deeper in colour and strongest against the sun.
// Parameter 0 says how far light gets into a crown unshadowed, and how much a leaf passes.
void shine_through(inout Surface s) {
    vec2 leaf = material_parameter(0).xy;
    s.position += view.to_sun * leaf.x;
    s.facing = view.to_sun;
    float against = 0.5 - 0.5 * dot(s.view, view.to_sun);
    float passed = (0.07 + 0.25 * against * against) * (0.7 + 0.3 * dot(s.normal, view.to_sun));
    vec3 color = s.base_color.rgb * vec3(1.15, 1.05, 0.5);
    s.emissive = color * leaf.y * passed * view.sun_illuminance * sun_share(s.position, s.facing);
}

#else

void cover(inout Surface s) {}
void shine_through(inout Surface s) {}

#endif

// The normal is that of the whole plant, so the back of a leaf keeps it.
vec3 outward(Surface s) {
    return gl_FrontFacing ? s.normal : -s.normal;
}
