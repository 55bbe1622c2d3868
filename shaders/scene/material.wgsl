// A material's textures and parameters, and the functions that a user's `surface` may call.

struct TextureUse {
    // The rows of the transform of its coordinates.
    row_u: vec3f,
    uv_set: f32,
    row_v: vec3f,
    // 1 if its alpha is premultiplied and has to be divided out.
    premultiplied: f32,
}

struct MaterialUniform {
    normal_scale: f32,
    occlusion_strength: f32,
    alpha_cutoff: f32,
    line_width: f32,
    // Where in the framebuffer a portal's picture starts, and its size: 0 where there is none.
    portal_area: vec4i,
    // The first has a bit for each slot that is sampled by `footprint_mean`.
    averaged: vec4u,
    uses: array<TextureUse, 9>,
    params: array<vec4f, 16>,
}

struct SurfacePoint {
    position: vec3f,
    to_eye: vec3f,
    uv: vec2f,
    uv1: vec2f,
    color: vec4f,
}

@group(0) @binding(2) var<uniform> material: MaterialUniform;
@group(2) @binding(0) var base_texture: texture_2d<f32>;
@group(2) @binding(1) var base_sampler: sampler;
@group(2) @binding(2) var finish_texture: texture_2d<f32>;
@group(2) @binding(3) var finish_sampler: sampler;
@group(2) @binding(4) var normal_texture: texture_2d<f32>;
@group(2) @binding(5) var normal_sampler: sampler;
@group(2) @binding(6) var occlusion_texture: texture_2d<f32>;
@group(2) @binding(7) var occlusion_sampler: sampler;
@group(2) @binding(8) var emissive_texture: texture_2d<f32>;
@group(2) @binding(9) var emissive_sampler: sampler;
@group(2) @binding(10) var custom_0_texture: texture_2d<f32>;
@group(2) @binding(11) var custom_0_sampler: sampler;
@group(2) @binding(12) var custom_1_texture: texture_2d<f32>;
@group(2) @binding(13) var custom_1_sampler: sampler;
@group(2) @binding(14) var custom_2_texture: texture_2d<f32>;
@group(2) @binding(15) var custom_2_sampler: sampler;
@group(2) @binding(16) var custom_3_texture: texture_2d<f32>;
@group(2) @binding(17) var custom_3_sampler: sampler;
@group(2) @binding(18) var portal_picture: texture_2d<f32>;
@group(2) @binding(19) var base_stack: texture_2d_array<f32>;

// Both sets of coordinates are in `uvs`.
fn slot_uv(slot: i32, uvs: vec4f) -> vec2f {
    let uv = vec3(select(uvs.xy, uvs.zw, UV1 && material.uses[slot].uv_set != 0.0), 1.0);
    return vec2(dot(material.uses[slot].row_u, uv), dot(material.uses[slot].row_v, uv));
}

// Filtering premultiplied texels keeps the colour of transparent ones out of the edges.
fn straightened(slot: i32, texel: vec4f) -> vec4f {
    return vec4(texel.rgb / mix(1.0, max(texel.a, 1e-6), material.uses[slot].premultiplied), texel.a);
}

// The mean of the texels under the pixel, from up to 8 x 8 taps that each fall between four of them. It serves targets in
// place of mipmaps, which would take a pass for each level whenever one is drawn, however large it then appears.
fn footprint_mean(texture: texture_2d<f32>, filtering: sampler, uv: vec2f) -> vec4f {
    let size = vec2f(textureDimensions(texture));
    let footprint = mat2x2(dpdx(uv) * size, dpdy(uv) * size);
    let taps = vec2i(clamp(ceil(0.5 * vec2(length(footprint[0]), length(footprint[1])) - 0.01), vec2(1.0), vec2(8.0)));
    let is_minified = max(abs(footprint[0]), abs(footprint[1])) > vec2(1.5);
    var sum = vec4(0.0);
    for (var tap = 0; tap < taps.x * taps.y; tap++) {
        let texel = uv * size + footprint * ((vec2f(vec2(tap % taps.x, tap / taps.x)) + 0.5) / vec2f(taps) - 0.5);
        sum += textureSampleLevel(texture, filtering, select(texel, round(texel), is_minified) / size, 0.0);
    }
    return sum / f32(taps.x * taps.y);
}

fn slot_texel(slot: i32, texture: texture_2d<f32>, filtering: sampler, uvs: vec4f) -> vec4f {
    if AVERAGED && ((material.averaged.x >> u32(slot)) & 1u) == 1u {
        return footprint_mean(texture, filtering, slot_uv(slot, uvs));
    }
    return textureSample(texture, filtering, slot_uv(slot, uvs));
}

fn base_texel(uvs: vec4f, layer: u32) -> vec4f {
    if STACKED {
        return textureSample(base_stack, base_sampler, slot_uv(0, uvs), layer);
    }
    return slot_texel(0, base_texture, base_sampler, uvs);
}

fn param(index: i32) -> vec4f {
    return material.params[index];
}

fn sample_texture(index: i32, uv: vec2f) -> vec4f {
    let uvs = vec4(uv, uv);
    var texel: vec4f;
    switch index {
        case 0: { texel = slot_texel(5, custom_0_texture, custom_0_sampler, uvs); }
        case 1: { texel = slot_texel(6, custom_1_texture, custom_1_sampler, uvs); }
        case 2: { texel = slot_texel(7, custom_2_texture, custom_2_sampler, uvs); }
        default: { texel = slot_texel(8, custom_3_texture, custom_3_sampler, uvs); }
    }
    return straightened(5 + index, texel);
}

// The normal as the normal texture bends it. `side` is -1 on a back face.
fn bent_normal(normal: vec3f, tangent: vec4f, side: f32, position: vec3f, uvs: vec4f) -> vec3f {
    let uv = slot_uv(2, uvs);
    let texel = slot_texel(2, normal_texture, normal_sampler, uvs).xyz * 2.0 - 1.0;
    var along_u = tangent.xyz;
    var up = cross(normal * side, tangent.xyz) * tangent.w;
    if !TANGENTS {
        // The gradients of the coordinates along the surface (Schüler, "Normal Mapping Without Precomputed Tangents").
        let across_x = cross(dpdy(position), normal);
        let across_y = cross(normal, dpdx(position));
        let orientation = sign(dot(dpdx(position), across_x));
        along_u = (across_x * dpdx(uv.x) + across_y * dpdy(uv.x)) * orientation;
        up = (across_x * dpdx(uv.y) + across_y * dpdy(uv.y)) * -orientation;
    }
    let lean = (unit_or_zero(along_u) * texel.x + unit_or_zero(up) * texel.y) * material.normal_scale;
    return unit_or_zero(lean * side + normal * texel.z);
}

fn through_portal(framebuffer: vec2f) -> vec3f {
    let area = material.portal_area;
    let texel = textureLoad(portal_picture, max(min(vec2i(framebuffer) - area.xy, area.zw - 1), vec2(0)), 0);
    return select(texel.rgb, view.clear_color.rgb, area.z == 0);
}
