// Each bird is a dart, coloured by its heading.

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) colour: vec3f,
}

@vertex
fn corner(
    @builtin(vertex_index) index: u32,
    @location(0) position: vec2f,
    @location(1) velocity: vec2f,
) -> Corner {
    var dart = array(vec2f(0.006, 0.0), vec2f(-0.003, 0.002), vec2f(-0.003, -0.002));
    let ahead = normalize(velocity);
    let at = position + mat2x2f(ahead, vec2f(-ahead.y, ahead.x)) * dart[index];
    let colour = 0.6 + 0.4 * cos(atan2(ahead.y, ahead.x) + vec3f(0.0, 2.1, 4.2));
    return Corner(vec4f(2.0 * at.x - 1.0, 1.0 - 2.0 * at.y, 0.0, 1.0), colour);
}

@fragment
fn paint(corner: Corner) -> @location(0) vec4f {
    return vec4f(corner.colour, 1.0);
}
