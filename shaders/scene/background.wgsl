// Clearing one view. A pass's own clear ignores the scissor, so this draws a triangle over the viewport instead.

fn background(color: vec4f) -> Outputs {
    return Outputs(for_attachment(color), stored_distance(view.infinity), 0u, vec4(0.0));
}

// A software adapter would fetch a uniform colour again for every pixel.
struct ClearVaryings {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(flat) color: vec4f,
}

@vertex
fn clear_vertex(@builtin(vertex_index) index: u32) -> ClearVaryings {
    return ClearVaryings(vec4(covering_corner(index), view.clear_depth, 1.0), view.clear_color);
}

@fragment
fn clear_fragment(in: ClearVaryings) -> Outputs {
    return background(in.color);
}

struct SkyVaryings {
    @builtin(position) clip: vec4f,
    @location(0) direction: vec3f,
}

@vertex
fn sky_vertex(@builtin(vertex_index) index: u32) -> SkyVaryings {
    let corner = covering_corner(index);
    return SkyVaryings(vec4(corner, view.clear_depth, 1.0), view.sky_from_ndc * vec3(corner, 1.0));
}

@fragment
fn sky_fragment(in: SkyVaryings) -> Outputs {
    let texel = textureSampleLevel(base_texture, base_sampler, equirectangular_uv(in.direction), 0.0);
    return background(vec4(texel.rgb * view.sky_intensity.rgb, 1.0));
}
