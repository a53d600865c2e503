#include "foliage.glsl"

// A billboard, lit by the normals of the tree that it stands for. Light gets a whole radius into
// it, which clears its own flat shadow.
void surface(inout Surface s) {
    vec3 baked = 2.0 * material_texture(0, s.uv[0]).xyz - 1.0;
    cover(s);
    vec3 toward = outward(s), right = vec3(toward.z, 0.0, -toward.x);
    s.normal = normalize(mat3(right, vec3(0.0, 1.0, 0.0), toward) * baked);
    // A real crown shades its own far side.
    s.base_color.rgb *= mix(0.5, 0.95, smoothstep(-0.2, 0.7, dot(s.normal, view.to_sun)));
    shine_through(s);
}
