// Noise from three sides, from about -0.5 to 0.5.
vec3 grain(vec3 at, vec3 normal) {
    vec3 share = pow(abs(normal), vec3(6.0));
    share /= share.x + share.y + share.z;
    return share.x * material_texture(0, at.yz).rgb + share.y * material_texture(0, at.zx).rgb
        + share.z * material_texture(0, at.xy).rgb - 0.5;
}

// Mottled stone, with moss on top and a wet band at the water.
void surface(inout Surface s) {
    vec3 broad = grain(s.position * 0.2, s.normal), fine = grain(s.position * 1.7, s.normal);
    s.normal = normalize(s.normal + 0.6 * broad + 0.9 * fine);
    s.base_color.rgb *= exp2(1.6 * broad.x + 1.5 * fine.y);
    float moss = smoothstep(0.85, 1.1, s.normal.y + 1.5 * broad.z) * smoothstep(0.15, 0.35, s.position.y);
    s.base_color.rgb = mix(s.base_color.rgb, vec3(0.09, 0.1, 0.02) * (1.0 + 2.0 * fine.x), moss);
    float dry = smoothstep(0.03, 0.12, s.position.y + 0.1 * broad.y);
    s.base_color.rgb *= mix(0.4, 1.0, dry);
    s.roughness *= mix(0.5, 1.0, dry);
    s.occlusion = smoothstep(-0.9, 0.5, s.facing.y);
}
