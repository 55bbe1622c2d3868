// Meshes with plain materials. An instance carries its material's numbers, so that a new material breaks no batch.
//
// Overrides cannot remove what passes between the stages, and a software adapter pays dearly for that. So each set of
// varyings has its own pair of entry points.

struct Instance {
    // The rows of the matrix to relative space.
    @location(0) row_x: vec4f,
    @location(1) row_y: vec4f,
    @location(2) row_z: vec4f,
    @location(3) color: vec4f,
    // Metallic and roughness.
    @location(4) finish: vec2f,
}

fn instance_point(instance: Instance, point: vec3f) -> vec3f {
    return vec4(point, 1.0) * mat3x4(instance.row_x, instance.row_y, instance.row_z);
}

// The matrix of cofactors takes normals where the inverse transpose does, and exists for a flattened node too.
fn instance_normal(instance: Instance, normal: vec3f) -> vec3f {
    let x = instance.row_x.xyz;
    let y = instance.row_y.xyz;
    let z = instance.row_z.xyz;
    return normal * mat3x3(cross(y, z), cross(z, x), cross(x, y)) * select(1.0, -1.0, MIRRORED);
}

// The unit normal of the side that is seen.
fn seen_normal(normal: vec3f, position: vec3f, is_front: bool) -> vec3f {
    if NORMALS {
        return unit_or_zero(select(normal, -normal, DOUBLE_SIDED && !is_front));
    }
    let across = cross(unit_or_zero(dpdx(position)), unit_or_zero(dpdy(position)));
    return unit_or_zero(select(across, -across, dot(across, towards_eye(position)) < 0.0));
}

// `id_lift` is an instance's id, and the bits of its lift.
fn outputs_of(point: Surface, position: vec3f, smooth_normal: vec3f, id_lift: vec2u) -> Outputs {
    let receiver = Receiver(position + smooth_normal * bitcast<f32>(id_lift.y), smooth_normal);
    let distance = select(vec4(0.0), stored_distance(dot(position, view.forward)), WRITE_DISTANCE);
    let normal = select(vec4(0.0), vec4(point.normal, 1.0), WRITE_NORMAL);
    return Outputs(shade(point, position, receiver), distance, id_lift.x, normal);
}

@vertex
fn depth_vertex(instance: Instance, @location(7) position: vec3f) -> @invariant @builtin(position) vec4f {
    return view.clip_from_relative * vec4(instance_point(instance, position), 1.0);
}

struct PlainVaryings {
    @invariant @builtin(position) clip: vec4f,
    @location(0) position_metallic: vec4f,
    @location(1) normal_roughness: vec4f,
    @location(2) @interpolate(flat) color: vec4f,
}

fn plain_varyings(instance: Instance, position: vec3f, normal: vec3f) -> PlainVaryings {
    let relative = instance_point(instance, position);
    return PlainVaryings(
        view.clip_from_relative * vec4(relative, 1.0),
        vec4(relative, instance.finish.x),
        vec4(instance_normal(instance, normal), instance.finish.y),
        instance.color,
    );
}

fn plain_outputs(in: PlainVaryings, is_front: bool, id_lift: vec2u) -> Outputs {
    let position = in.position_metallic.xyz;
    let normal = seen_normal(in.normal_roughness.xyz, position, is_front);
    let point = Surface(in.color, normal, in.position_metallic.w, in.normal_roughness.w, 1.0, vec3(0.0));
    return outputs_of(point, position, normal, id_lift);
}

@vertex
fn plain_vertex(instance: Instance, @location(7) position: vec3f, @location(8) normal: vec3f) -> PlainVaryings {
    return plain_varyings(instance, position, normal);
}

@fragment
fn plain_fragment(in: PlainVaryings, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    return plain_outputs(in, is_front, vec2(0u)).color;
}

// The same with an id and a lift, for passes that have more outputs than colour and for coarse levels of detail.
struct MeasuredVaryings {
    @invariant @builtin(position) clip: vec4f,
    @location(0) position_metallic: vec4f,
    @location(1) normal_roughness: vec4f,
    @location(2) @interpolate(flat) color: vec4f,
    @location(3) @interpolate(flat) id_lift: vec2u,
}

@vertex
fn measured_vertex(
    instance: Instance,
    @location(5) id_lift: vec2u,
    @location(7) position: vec3f,
    @location(8) normal: vec3f,
) -> MeasuredVaryings {
    let plain = plain_varyings(instance, position, normal);
    return MeasuredVaryings(plain.clip, plain.position_metallic, plain.normal_roughness, plain.color, id_lift);
}

@fragment
fn measured_fragment(in: MeasuredVaryings, @builtin(front_facing) is_front: bool) -> Outputs {
    let plain = PlainVaryings(in.clip, in.position_metallic, in.normal_roughness, in.color);
    return plain_outputs(plain, is_front, in.id_lift);
}
