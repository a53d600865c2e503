#include "wind.glsl"

void vertex(inout MeshVertex v) {
    blow(v);
}
