void vertex(inout MeshVertex v) {
    v.position += 0.5 * v.normal;
}
