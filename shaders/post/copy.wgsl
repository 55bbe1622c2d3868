// The stages that move a picture without changing it, and the one that a user writes.

@fragment
fn copy_stage(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let color = source_at(pixel_of(at));
    if SKIP_EMPTY && color.a == 0.0 {
        discard;
    }
    return finish_stage(color, at);
}

@fragment
fn decode_stage(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let stored = source_at(pixel_of(at));
    return finish_stage(vec4(decode_srgb(stored.rgb), stored.a), at);
}

// Where the centre of an output pixel lies in a source of another size.
fn resampled_center(at: vec4f) -> vec2f {
    return (vec2f(pixel_of(at)) + 0.5) * stage.params[0].xy + stage.params[0].zw;
}

@fragment
fn enlarge_stage(@builtin(position) at: vec4f) -> @location(0) vec4f {
    return finish_stage(source_between(resampled_center(at) - 0.5), at);
}

// The mean over the output pixel's footprint.
@fragment
fn reduce_stage(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let size = stage.params[0].xy;
    let low = resampled_center(at) - 0.5 * size;
    let high = low + size;
    var sum = vec4(0.0);
    for (var y = floor(low.y); y < high.y; y += 1.0) {
        for (var x = floor(low.x); x < high.x; x += 1.0) {
            let covered = min(vec2(x, y) + 1.0, high) - max(vec2(x, y), low);
            sum += source_at(vec2i(vec2(x, y))) * (covered.x * covered.y);
        }
    }
    return finish_stage(sum / (size.x * size.y), at);
}

// Brings a host's depth into scratch, where it is reversed.
@fragment
fn depth_stage(@builtin(position) at: vec4f) -> @builtin(frag_depth) f32 {
    return source_at(vec2i(floor(resampled_center(at)))).x * stage.params[1].x + stage.params[1].y;
}

fn color_at(pixel: vec2i) -> vec4f {
    return source_at(pixel - vec2i(stage.view_area.xy));
}

fn depth_at(pixel: vec2i) -> f32 {
    return distance_from_bytes(second_at(pixel - vec2i(stage.view_area.xy)));
}

fn view_size() -> vec2i {
    return vec2i(stage.view_area.zw);
}

fn param(index: i32) -> vec4f {
    return stage.params[index];
}

@fragment
fn custom_stage(@builtin(position) at: vec4f) -> @location(0) vec4f {
    return finish_stage(effect(pixel_of(at) + vec2i(stage.view_area.xy)), at);
}
