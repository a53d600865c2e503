#include "gust.glsl"

// Bends a plant over, the more the higher up it is.
void vertex(inout MeshVertex v) {
    float height = v.local_position.y;
    v.position.x += 0.012 * height * height * gust(v.model[3].xz, view.time);
}
