#include "wind.glsl"

// Turns a flat tree to the eye, or to the sun for its shadow.
void vertex(inout MeshVertex v) {
#ifdef STAGE_SHADOW
    vec3 toward = view.to_sun;
#else
    vec3 toward = towards_eye(v.model[3]);
#endif
    v.normal = normalize(vec3(toward.x, 0.0, toward.z + 1e-5));
    vec3 right = vec3(v.normal.z, 0.0, -v.normal.x) * length(v.model[0]);
    // It leans back from an eye that is high above, which would otherwise see its edge.
    vec3 up = v.model[1] - v.normal * 0.4 * smoothstep(0.4, 1.0, toward.y) * length(v.model[1]);
    v.position = v.model[3] + right * v.local_position.x + up * v.local_position.y;
    blow(v);
    // Where the shadow maps end, this stands in for the shade of its neighbours.
    v.color.rgb *= mix(1.0, 0.3 + 0.6 * v.uv.y, smoothstep(220.0, 300.0, distance(view.eye.xyz, v.position)));
}
