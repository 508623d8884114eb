// One rectangle, from no vertex data.
uniform vec4 screenBox;  // Left, top, right and bottom, in clip space.
uniform vec4 texelBox;   // The same corners, in texels of the gathered texture.
out vec2 texel;

void main() {
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    texel = mix(texelBox.xy, texelBox.zw, corner);
    gl_Position = vec4(mix(screenBox.xy, screenBox.zw, corner), 0, 1);
}
