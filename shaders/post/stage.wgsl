// What all post-processing stages share.
//
// Many views' pictures lie side by side in one texture. Every read is of a whole texel, counted from the picture's
// corner and clamped to it, so a picture cannot bleed into its neighbour, and its place changes no bit of the result.

struct StageUniform {
    // Where the picture lies in `source_texture` and in `second_texture`: its corner and its size.
    source_area: vec4i,
    second_area: vec4i,
    // Where its corner goes in the framebuffer.
    output_corner: vec2i,
    opacity: f32,
    corner_radius: f32,
    // The centre and half the size of the view's rectangle in the framebuffer.
    shape: vec4f,
    // Where the picture starts within the whole view, and the whole view's size.
    view_area: vec4f,
    params: array<vec4f, 4>,
    fused_params: array<vec4f, 12>,
}

@group(0) @binding(2) var<uniform> stage: StageUniform;
@group(1) @binding(0) var source_texture: texture_2d<f32>;
@group(1) @binding(1) var second_texture: texture_2d<f32>;

@vertex
fn stage_vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4(covering_corner(index), 0.0, 1.0);
}

fn pixel_of(framebuffer: vec4f) -> vec2i {
    return vec2i(framebuffer.xy) - stage.output_corner;
}

fn source_at(pixel: vec2i) -> vec4f {
    return textureLoad(source_texture, stage.source_area.xy + clamp(pixel, vec2(0), stage.source_area.zw - 1), 0);
}

fn second_at(pixel: vec2i) -> vec4f {
    return textureLoad(second_texture, stage.second_area.xy + clamp(pixel, vec2(0), stage.second_area.zw - 1), 0);
}

// Bilinear, with texel centres at whole numbers.
fn source_between(position: vec2f) -> vec4f {
    let low = vec2i(floor(position));
    let share = position - floor(position);
    let upper = mix(source_at(low), source_at(low + vec2(1, 0)), share.x);
    return mix(upper, mix(source_at(low + vec2(0, 1)), source_at(low + 1), share.x), share.y);
}

// How much of a pixel the view covers, by its opacity and its rounded corners.
fn coverage_at(framebuffer: vec2f) -> f32 {
    let beyond = abs(framebuffer - stage.shape.xy) - stage.shape.zw + stage.corner_radius;
    let rounded = saturate(stage.corner_radius + 0.5 - length(beyond));
    return stage.opacity * select(1.0, rounded, all(beyond > vec2(0.0)));
}

// Ends a stage: the per-pixel effects that follow it, and then what its attachment needs.
fn finish_stage(color: vec4f, framebuffer: vec4f) -> vec4f {
    var result = fused_effects(color, (vec2f(pixel_of(framebuffer)) + 0.5 + stage.view_area.xy) / stage.view_area.zw);
    if ERASE {
        result = vec4(0.0, 0.0, 0.0, 1.0);
    }
    if SHAPED {
        result = select(result, saturate(result), CLAMP) * coverage_at(framebuffer.xy);
    }
    return for_attachment(result);
}
