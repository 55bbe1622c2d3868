// Fast approximate anti-aliasing, after Lottes 2009: find which way an edge runs and where its step ends, and take from
// the neighbour across it the share of the pixel that the true edge would cover.

const EDGE_SEARCH_PX = 12;

// Perceived brightness. Alpha counts too, so that a dark shape on nothing has an edge.
fn brightness_at(pixel: vec2i) -> f32 {
    let color = saturate(source_at(pixel));
    return sqrt(dot(color.rgb, LUMA_WEIGHTS)) + 0.25 * color.a;
}

// How far an edge runs one way, and how the brightness on it differs from `level` where it ends.
fn edge_end(pixel: vec2i, along: vec2i, across: vec2i, level: f32, tolerance: f32) -> vec2f {
    var end = vec2(0.0);
    for (var i = 1; i <= EDGE_SEARCH_PX; i++) {
        end = vec2(f32(i), 0.5 * (brightness_at(pixel + i * along) + brightness_at(pixel + i * along + across)) - level);
        if abs(end.y) >= tolerance {
            return end;
        }
    }
    return vec2(end.x, 0.0);
}

fn antialiased(pixel: vec2i) -> vec4f {
    let here = brightness_at(pixel);
    let before = vec2(brightness_at(pixel - vec2(1, 0)), brightness_at(pixel - vec2(0, 1))) - here;
    let after = vec2(brightness_at(pixel + vec2(1, 0)), brightness_at(pixel + vec2(0, 1))) - here;
    let contrast = max(abs(before), abs(after));
    if max(contrast.x, contrast.y) < max(0.04, 0.125 * here) {
        return source_at(pixel);
    }
    // Second differences over three rows and three columns tell an edge that runs across from one that runs down.
    let upper = vec2(brightness_at(pixel - 1), brightness_at(pixel + vec2(1, -1))) - here;
    let lower = vec2(brightness_at(pixel + vec2(-1, 1)), brightness_at(pixel + 1)) - here;
    let bend_x = abs(upper.x + upper.y - 2.0 * before.y) + 2.0 * abs(before.x + after.x) + abs(lower.x + lower.y - 2.0 * after.y);
    let bend_y = abs(upper.x + lower.x - 2.0 * before.x) + 2.0 * abs(before.y + after.y) + abs(upper.y + lower.y - 2.0 * after.x);
    let axis = select(vec2(1, 0), vec2(0, 1), bend_y >= bend_x);
    let sides = vec2(dot(before, vec2f(axis)), dot(after, vec2f(axis)));
    let across = select(axis, -axis, abs(sides.x) > abs(sides.y));
    let step = select(sides.y, sides.x, abs(sides.x) > abs(sides.y));

    let back = edge_end(pixel, -axis.yx, across, here + 0.5 * step, 0.25 * abs(step));
    let ahead = edge_end(pixel, axis.yx, across, here + 0.5 * step, 0.25 * abs(step));
    let nearer = select(ahead, back, back.x < ahead.x);
    let share = select(0.0, 0.5 - (nearer.x - 0.5) / (back.x + ahead.x), nearer.y * step > 0.0);
    return mix(source_at(pixel), source_at(pixel + across), share);
}

@fragment
fn fxaa_stage(@builtin(position) at: vec4f) -> @location(0) vec4f {
    return finish_stage(antialiased(pixel_of(at)), at);
}
