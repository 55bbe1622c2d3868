// Blur and outline. Each is separable: one stage across, and one down.
//
// The loops run over pixels rather than over offsets. Mesa's software Vulkan driver compiles a shader again for each draw
// if a loop's count comes from uniforms alone.

// The parameters are the direction, the radius, and the Gaussian's ratio between the first two weights.
@fragment
fn blur_stage(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let pixel = pixel_of(at);
    let direction = vec2i(stage.params[0].xy);
    var sum = source_at(pixel);
    var total = 1.0;
    // Each weight follows from the last by multiplication (Turkowski, GPU Gems 3, chapter 40).
    var weight = 1.0;
    var ratio = stage.params[0].w;
    let last = pixel + i32(stage.params[0].z) * direction;
    for (var ahead = pixel + direction; all(ahead <= last); ahead += direction) {
        weight *= ratio;
        ratio *= stage.params[0].w * stage.params[0].w;
        sum += (source_at(ahead) + source_at(2 * pixel - ahead)) * weight;
        total += 2.0 * weight;
    }
    return finish_stage(sum / total, at);
}

const OUT_OF_REACH = 4096.0;

// The distance along the row to the silhouette, which is where the source holds a finite distance.
@fragment
fn outline_across_stage(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let pixel = pixel_of(at);
    var nearest = OUT_OF_REACH;
    for (var x = pixel.x + i32(ceil(stage.params[0].x)); x >= pixel.x; x--) {
        let i = x - pixel.x;
        let right = distance_from_bytes(source_at(pixel + vec2(i, 0)));
        let inside = min(right, distance_from_bytes(source_at(pixel - vec2(i, 0)))) < 1e38;
        nearest = select(nearest, f32(i), inside);
    }
    return vec4(nearest);
}

// The parameters are the width, and then the premultiplied colour.
@fragment
fn outline_down_stage(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let pixel = pixel_of(at);
    var nearest = OUT_OF_REACH;
    for (var y = pixel.y + i32(ceil(stage.params[0].x)); y >= pixel.y; y--) {
        let i = y - pixel.y;
        let across = min(second_at(pixel + vec2(0, i)).x, second_at(pixel - vec2(0, i)).x);
        nearest = min(nearest, length(vec2(across, f32(i))));
    }
    let line = stage.params[1] * select(saturate(stage.params[0].x + 1.0 - nearest), 0.0, nearest == 0.0);
    return finish_stage(line + source_at(pixel) * (1.0 - line.a), at);
}
