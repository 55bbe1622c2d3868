// Meshes that need more than a plain material: textures, vertex colours, emission, lines, portals or a user's code.

struct RichVertex {
    @location(7) position: vec3f,
    // For a line: its other end.
    @location(8) normal: vec3f,
    @location(9) uv0: vec2f,
    @location(10) uv1: vec2f,
    @location(11) color: vec4f,
    // For a line: which side of it this corner is on, and which way is along it.
    @location(12) tangent: vec4f,
}

struct RichVaryings {
    @invariant @builtin(position) clip: vec4f,
    @location(0) position_metallic: vec4f,
    @location(1) normal_roughness: vec4f,
    @location(2) color: vec4f,
    @location(3) uvs: vec4f,
    @location(4) tangent: vec4f,
    // The bits of the emitted light, and the id. A 16-bit float leaves its lowest byte empty: red's and green's hold the
    // upper half of the lift, and blue's the layer of a stacked texture.
    @location(5) @interpolate(flat) emissive_id: vec4u,
}

// `end`, moved along the line to the near plane if it lies behind that.
fn in_front(end: vec3f, other: vec3f) -> vec3f {
    let here = dot(view.near_plane, vec4(end, 1.0));
    let there = dot(view.near_plane, vec4(other, 1.0));
    return select(end, mix(end, other, here / (here - there)), here < 0.0 && there > 0.0);
}

// One corner of the rectangle around a line, or of the square around a point.
fn widened(end: vec3f, other: vec3f, corner: vec2f) -> vec4f {
    let clip = view.clip_from_relative * vec4(end, 1.0);
    let far = view.clip_from_relative * vec4(other, 1.0);
    let run_px = (far.xy * clip.w - clip.xy * far.w) / view.ndc_per_px * corner.y;
    let along = select(normalize(run_px), vec2(1.0, 0.0), all(end == other) || dot(run_px, run_px) < 1e-20);
    let offset_px = (vec2(-along.y, along.x) * corner.x - along * corner.y) * (0.5 * material.line_width);
    return vec4(clip.xy + offset_px * view.ndc_per_px * clip.w, clip.zw);
}

@vertex
fn rich_vertex(
    instance: Instance,
    @location(5) id_lift: vec2u,
    @location(6) emissive: vec4f,
    vertex: RichVertex,
) -> RichVaryings {
    var plain = plain_varyings(instance, vertex.position, vertex.normal);
    if WIDE {
        let end = plain.position_metallic.xyz;
        let other = instance_point(instance, vertex.normal);
        plain.position_metallic = vec4(in_front(end, other), 0.0);
        plain.clip = widened(in_front(end, other), in_front(other, end), vertex.tangent.xy);
    }
    let tangent = vertex.tangent.xyz * mat3x3(instance.row_x.xyz, instance.row_y.xyz, instance.row_z.xyz);
    let spare_bytes = vec3(id_lift.y >> 24u, (id_lift.y >> 16u) & 255u, u32(emissive.w));
    return RichVaryings(
        plain.clip,
        plain.position_metallic,
        plain.normal_roughness,
        plain.color * select(vec4(1.0), vertex.color, COLORS),
        vec4(select(vec2(0.0), vertex.uv0, UV0), select(vec2(0.0), vertex.uv1, UV1)),
        select(vec4(0.0), vec4(tangent, select(1.0, -1.0, MIRRORED) * vertex.tangent.w), TANGENTS),
        vec4(bitcast<vec3u>(emissive.rgb) | spare_bytes, id_lift.x),
    );
}

@fragment
fn rich_fragment(in: RichVaryings, @builtin(front_facing) is_front: bool) -> Outputs {
    let position = in.position_metallic.xyz;
    let normal = select(seen_normal(in.normal_roughness.xyz, position, is_front), towards_eye(position), WIDE);
    let emissive = bitcast<vec3f>(in.emissive_id.rgb & vec3(~255u));
    var point = Surface(in.color, normal, in.position_metallic.w, in.normal_roughness.w, 1.0, emissive);
    if BASE_TEXTURE {
        let texel = base_texel(in.uvs, in.emissive_id.z & 255u);
        point.color *= select(texel, straightened(0, texel), BLEND || MASK);
    }
    if FINISH_TEXTURE {
        let texel = slot_texel(1, finish_texture, finish_sampler, in.uvs);
        point.roughness *= texel.g;
        point.metallic *= texel.b;
    }
    if NORMAL_TEXTURE {
        point.normal = bent_normal(normal, in.tangent, select(1.0, -1.0, DOUBLE_SIDED && !is_front), position, in.uvs);
    }
    if OCCLUSION_TEXTURE {
        let texel = slot_texel(3, occlusion_texture, occlusion_sampler, in.uvs);
        point.occlusion = mix(1.0, texel.r, material.occlusion_strength);
    }
    if EMISSIVE_TEXTURE {
        point.emissive *= slot_texel(4, emissive_texture, emissive_sampler, in.uvs).rgb;
    }
    if PORTAL {
        point.color *= vec4(through_portal(in.clip.xy), 1.0);
    }
    point = surface(SurfacePoint(position + view.eye, towards_eye(position), in.uvs.xy, in.uvs.zw, in.color), point);
    if MASK && point.color.a < material.alpha_cutoff {
        discard;
    }
    let lift = (in.emissive_id.x << 24u) | ((in.emissive_id.y & 255u) << 16u);
    return outputs_of(point, position, normal, vec2(in.emissive_id.w, lift));
}
