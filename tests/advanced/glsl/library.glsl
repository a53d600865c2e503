#include "one.glsl"
const uint LIBRARY = 300 * ONE;
