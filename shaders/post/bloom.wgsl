// Bloom: bright light is halved in size several times, and the levels are summed on the way back up
// (Jimenez, "Next Generation Post Processing in Call of Duty: Advanced Warfare", 2014).

fn above_threshold(color: vec4f) -> vec4f {
    let peak = max(max(color.r, color.g), max(color.b, 1e-6));
    return color * (max(peak - stage.params[0].x, 0.0) / peak);
}

fn bright_row(first: vec2i, shares: vec2f) -> vec4f {
    var sum = above_threshold(source_at(first)) * shares.x + above_threshold(source_at(first + vec2(1, 0)));
    if shares.y > 0.0 {
        sum += above_threshold(source_at(first + vec2(2, 0))) * shares.y;
    }
    return sum;
}

// The mean over the output pixel's footprint. Where a side is odd, that is a little over two texels and touches three.
@fragment
fn bloom_first_stage(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let corner = 2 * pixel_of(at);
    let excess = vec2f(stage.source_area.zw % 2) / vec2f(stage.source_area.zw / 2);
    let first = 1.0 - vec2f(pixel_of(at)) * excess;
    let third = vec2f(pixel_of(at) + 1) * excess;
    let across = vec2(first.x, third.x);
    var sum = bright_row(corner, across) * first.y + bright_row(corner + vec2(0, 1), across);
    if third.y > 0.0 {
        sum += bright_row(corner + vec2(0, 2), across) * third.y;
    }
    return for_attachment(sum / ((2.0 + excess.x) * (2.0 + excess.y)));
}

// Where the centre of an output pixel lies in the source. Each level spans the whole picture, whatever its size.
fn in_source(pixel: vec2i, output_size: vec2i) -> vec2f {
    return (vec2f(pixel) + 0.5) * (vec2f(stage.source_area.zw) / vec2f(output_size)) - 0.5;
}

// A tent that is four texels wide.
@fragment
fn bloom_down_stage(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let center = in_source(pixel_of(at), stage.source_area.zw / 2);
    let upper = source_between(center - 0.75) + source_between(center + vec2(0.75, -0.75));
    let lower = source_between(center + vec2(-0.75, 0.75)) + source_between(center + 0.75);
    return for_attachment(0.25 * (upper + lower));
}

fn from_level_below(pixel: vec2i) -> vec4f {
    return source_between(in_source(pixel, stage.second_area.zw));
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
