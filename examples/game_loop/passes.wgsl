// The host's sky and water. Each is a strip of four corners.

struct View {
    clip_from_world: mat4x4f,
    eye: vec3f,
    seconds: f32,
}

@group(0) @binding(0) var<uniform> views: array<View, 2>;

const HAZE = vec3f(0.75, 0.85, 0.92);
const SEA_RADIUS = 200.0;

fn corner(index: u32) -> vec2f {
    return vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0 - 1.0;
}

struct Sky {
    @builtin(position) clip: vec4f,
    @location(0) height: f32,
}

@vertex
fn sky_corner(@builtin(vertex_index) index: u32) -> Sky {
    return Sky(vec4f(corner(index), 1.0, 1.0), corner(index).y);
}

@fragment
fn sky(at: Sky) -> @location(0) vec4f {
    return vec4f(mix(HAZE, vec3f(0.2, 0.45, 0.85), smoothstep(0.2, 1.2, at.height)), 1.0);
}

struct Water {
    @builtin(position) clip: vec4f,
    @location(0) place: vec2f,
    @location(1) to_eye: vec3f,
    @location(2) seconds: f32,
}

@vertex
fn water_corner(@builtin(vertex_index) index: u32, @builtin(instance_index) number: u32) -> Water {
    let view = views[number];
    let place = corner(index) * SEA_RADIUS;
    let world = vec3f(place.x, 0.0, place.y);
    return Water(view.clip_from_world * vec4f(world, 1.0), place, view.eye - world, view.seconds);
}

@fragment
fn water(at: Water) -> @location(0) vec4f {
    let from_island = length(at.place);
    let ripple = sin(from_island * 5.0 + at.seconds * 2.0 + sin(at.place.x) + sin(at.place.y * 1.3));
    let color = vec3f(0.01, 0.2, 0.36) + 0.08 * ripple * exp(-0.15 * from_island);
    let hazy = mix(color, HAZE, smoothstep(10.0, SEA_RADIUS, length(at.to_eye)));
    // The shallows are clear enough to show what is drawn beneath them.
    return vec4f(hazy, mix(0.6, 1.0, smoothstep(3.0, 9.0, from_island)));
}
