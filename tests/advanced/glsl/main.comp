#version 460
#include "inner/sum.glsl"
// #include "absent.glsl"
#include <library.glsl>
layout(binding = 0) buffer Answer { uint answer; };

void main() {
    answer = SUM + LIBRARY + DEFINED;
}
