// Looking up a shadow map, which is one tile of an atlas with reversed depth.

struct ShadowMap {
    // From the world, less `origin`, to the atlas's coordinates and depth.
    atlas_from_local: mat4x4f,
    origin: vec3f,
    // A texel's size in the world, for each unit of clip-space w.
    texel_size: f32,
    // The corners between which the filter stays within the tile.
    tile: vec4f,
}

@group(1) @binding(0) var shadow_sampler: sampler_comparison;
@group(1) @binding(1) var shadow_atlas: texture_depth_2d;
@group(1) @binding(2) var cascade_atlas: texture_depth_2d;

// The point whose shadow a surface takes, and its normal before any texture bends it. Maps hold the finest level of
// detail, so for a coarser one that point is lifted out of it.
struct Receiver {
    position: vec3f,
    normal: vec3f,
}

// Where a point lies in the atlas. It is first lifted off its surface by just enough that no texel under the filter
// is in front of it (Holbert, "Saying Goodbye to Shadow Acne", 2011); that takes no bias to tune. Depth runs along the
// map's axis, so the slope that counts is the one to that axis, and not to the light's ray.
fn place_in_map(map: ShadowMap, receiver: Receiver) -> vec3f {
    let local = receiver.position + (view.eye - map.origin);
    let rows = transpose(map.atlas_from_local);
    let texel = map.texel_size * dot(rows[3], vec4(local, 1.0));
    let facing = dot(receiver.normal, normalize(rows[2].xyz + rows[3].xyz));
    let lift = texel * (0.5 + 2.0 * sqrt(saturate(1.0 - facing * facing)));
    let clip = map.atlas_from_local * vec4(local + receiver.normal * lift, 1.0);
    return clip.xyz / clip.w;
}

fn is_in_map(map: ShadowMap, place: vec3f) -> bool {
    return all(place.xy >= map.tile.xy) && all(place.xy <= map.tile.zw);
}

// Four bilinear comparisons make a 3 x 3 tent.
fn lit_share(atlas: texture_depth_2d, place: vec3f) -> f32 {
    let step = 0.5 / vec2f(textureDimensions(atlas));
    let depth = saturate(place.z);
    return 0.25 * (textureSampleCompareLevel(atlas, shadow_sampler, place.xy - step, depth)
        + textureSampleCompareLevel(atlas, shadow_sampler, place.xy + step, depth)
        + textureSampleCompareLevel(atlas, shadow_sampler, place.xy + vec2(step.x, -step.y), depth)
        + textureSampleCompareLevel(atlas, shadow_sampler, place.xy + vec2(-step.x, step.y), depth));
}

fn shared_shadow(map: ShadowMap, receiver: Receiver) -> f32 {
    let place = place_in_map(map, receiver);
    return select(1.0, lit_share(shadow_atlas, place), is_in_map(map, place));
}
