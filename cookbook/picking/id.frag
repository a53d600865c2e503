#version 460
layout(location = 0) flat in uint id;
layout(location = 0) out uint result;

void main() {
    result = id;
}
