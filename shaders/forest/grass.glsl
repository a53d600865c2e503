#include "foliage.glsl"

void surface(inout Surface s) {
    s.normal = outward(s);
    shine_through(s);
}
