// Bloom: bright light is halved in size several times, and the levels are summed on the way back up
// (Jimenez, "Next Generation Post Processing in Call of Duty: Advanced Warfare", 2014).

fn above_threshold(color: vec4f) -> vec4f {
    let peak = max(max(color.r, color.g), max(color.b, 1e-6));
    return color * (max(peak - stage.params[0].x, 0.0) / peak);
}

@fragment
fn bloom_first_stage(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let corner = 2 * pixel_of(at);
    let upper = above_threshold(source_at(corner)) + above_threshold(source_at(corner + vec2(1, 0)));
    let lower = above_threshold(source_at(corner + vec2(0, 1))) + above_threshold(source_at(corner + 1));
    return for_attachment(0.25 * (upper + lower));
}

fn tent_row(first: vec2i) -> vec4f {
    let inner = source_at(first + vec2(1, 0)) + source_at(first + vec2(2, 0));
    return source_at(first) + 3.0 * inner + source_at(first + vec2(3, 0));
}

@fragment
fn bloom_down_stage(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let corner = 2 * pixel_of(at) - 1;
    let inner = tent_row(corner + vec2(0, 1)) + tent_row(corner + vec2(0, 2));
    return for_attachment((tent_row(corner) + 3.0 * inner + tent_row(corner + vec2(0, 3))) / 64.0);
}

fn from_level_below(pixel: vec2i) -> vec4f {
    return source_between(vec2f(pixel) * 0.5 - 0.25);
}

// The source is the smaller level. Its weight is under 1, and the weights sum to 1, so the glow keeps its energy.
@fragment
fn bloom_up_stage(@builtin(position) at: vec4f) -> @location(0) vec4f {
    return for_attachment(mix(second_at(pixel_of(at)), from_level_below(pixel_of(at)), 0.65));
}

@fragment
fn bloom_add_stage(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let color = second_at(pixel_of(at));
    let glow = from_level_below(pixel_of(at)).rgb * stage.params[0].y;
    // A glow over transparent pixels needs some alpha to be seen.
    let alpha = mix(color.a, 1.0, saturate(max(glow.r, max(glow.g, glow.b))));
    return finish_stage(vec4(color.rgb + glow, alpha), at);
}
