// Save this file while the demo runs, and it reloads. `burn` comes from each entity's Ember.
uniform vec3 glow;
uniform float wobble;

float blotches(vec3 p) {
    return 0.5 + 0.17 * dot(sin(p * 4.0 + 1.6 * sin(p.yzx * 5.0)), vec3(1.0));
}

void vertex(inout Vertex v) {
    v.position += v.normal * wobble * burn * sin(v.position.y * 14.0 + u_time * 4.0);
}

void surface(inout Surface s) {
    float left = blotches(s.position) - burn * 0.75 + 0.05;
    s.color.a = step(0.0, left);
    s.color.rgb *= smoothstep(0.02, 0.16, left);
    s.emission = glow * 5.0 * (1.0 - smoothstep(0.0, 0.05, left));
}
