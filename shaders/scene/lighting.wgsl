// Summing the lights. The first sun is in the uniform; the others are in a table that all views share.

struct LightingUniform {
    to_sun: vec3f,
    environment_intensity: f32,
    sun_light: vec3f,
    roughest_level: f32,
    ambient: vec3f,
    // How many lights at the start of the table reach everywhere.
    far_lights: i32,
    grid_origin: vec3f,
    cells_per_unit: f32,
    grid_size: vec3i,
    first_cell: i32,
    // The cosine and the sine of the environment's rotation.
    environment_turn: vec4f,
    harmonics: array<vec4f, 9>,
    sun_map: ShadowMap,
    // What each cascade is sure to hold: a centre in relative space, and the square of a radius.
    cascade_spheres: array<vec4f, 4>,
    cascades: array<ShadowMap, 4>,
}

@group(0) @binding(1) var<uniform> lighting: LightingUniform;
// A texture, as some devices have no storage buffers. The renderer's `LightTable` gives the layout.
@group(1) @binding(5) var light_table: texture_2d<f32>;

fn table_entry(index: i32) -> vec4f {
    return textureLoad(light_table, vec2(index & 1023, index >> 10u), 0);
}

fn table_map(at: i32) -> ShadowMap {
    let matrix = mat4x4(table_entry(at), table_entry(at + 1), table_entry(at + 2), table_entry(at + 3));
    let origin = table_entry(at + 4);
    return ShadowMap(matrix, origin.xyz, origin.w, table_entry(at + 5));
}

// Which of a point light's maps lies this way: +X, -X, +Y, -Y, +Z or -Z.
fn cube_face(way: vec3f) -> i32 {
    let size = abs(way);
    let axis = select(select(2, 1, size.y > size.z), 0, size.x > max(size.y, size.z));
    return 2 * axis + i32(way[axis] < 0.0);
}

// Falloff and cone as in KHR_lights_punctual.
fn table_light(index: i32, at: Shading, position: vec3f, receiver: Receiver) -> vec3f {
    let place = table_entry(index);
    let color = table_entry(index + 1);
    let aim = table_entry(index + 2);
    let is_sun = place.w < 0.0;
    let offset = select(place.xyz - view.eye - position, -aim.xyz, is_sun);
    let distance_squared = max(dot(offset, offset), 1e-8);
    let to_light = offset * inverseSqrt(distance_squared);
    let reach = distance_squared * max(place.w, 0.0);
    let cone = saturate(dot(aim.xyz, -to_light) + aim.w);
    var strength = select(saturate(1.0 - reach * reach) * cone * cone / distance_squared, 1.0, is_sun);
    if LIGHT_SHADOWS && color.w != 0.0 && strength > 0.0 {
        // The sign tells a point light, which has six maps, from the others.
        let face = select(0, cube_face(receiver.position - position - offset), color.w < 0.0);
        strength *= shared_shadow(table_map(i32(abs(color.w)) + 6 * face), receiver);
    }
    return color.rgb * strength * reflected(at, to_light);
}

fn table_lights(at: Shading, position: vec3f, receiver: Receiver) -> vec3f {
    let cell = vec3i(floor((position + (view.eye - lighting.grid_origin)) * lighting.cells_per_unit));
    var list = vec2(0);
    if all(cell >= vec3(0)) && all(cell < lighting.grid_size) {
        let size = lighting.grid_size;
        list = vec2i(table_entry(lighting.first_cell + (cell.z * size.y + cell.y) * size.x + cell.x).xy);
    }
    var light = vec3(0.0);
    for (var i = -lighting.far_lights; i < list.y; i++) {
        let index = select(i32(table_entry(list.x + max(i, 0)).x), 3 * (i + lighting.far_lights), i < 0);
        light += table_light(index, at, position, receiver);
    }
    return light;
}

// The finest cascade that holds the point has the last word, and then the shared map.
fn sun_shadow(receiver: Receiver) -> f32 {
    if CASCADES {
        var index = 3;
        for (var i = 2; i >= 0; i--) {
            let offset = receiver.position - lighting.cascade_spheres[i].xyz;
            index = select(index, i, dot(offset, offset) < lighting.cascade_spheres[i].w);
        }
        let map = lighting.cascades[index];
        let place = place_in_map(map, receiver);
        if is_in_map(map, place) && place.z >= 0.0 {
            return lit_share(cascade_atlas, place);
        }
    }
    if SUN_SHADOW {
        return shared_shadow(lighting.sun_map, receiver);
    }
    return 1.0;
}

// The premultiplied colour of a point.
fn shade(point: Surface, position: vec3f, receiver: Receiver) -> vec4f {
    var light = point.color.rgb;
    if LIT {
        let at = shading_of(point, towards_eye(position));
        light *= lighting.ambient;
        if ENVIRONMENT {
            light += environment_light(at, point);
        }
        light = light * point.occlusion + point.emissive;
        if SUN {
            light += lighting.sun_light * sun_shadow(receiver) * reflected(at, lighting.to_sun);
        }
        if LIGHT_TABLE {
            light += table_lights(at, position, receiver);
        }
    }
    // What a portal shows has been through the whole way's fog already.
    if FOG && !PORTAL {
        let distance = mix(dot(position, view.forward), length(position), view.to_eye.w);
        light = mix(light, view.fog_color.rgb, saturate((distance - view.fog_start) * view.fog_rate) * view.fog_color.a);
    }
    return for_attachment(vec4(light, 1.0) * select(1.0, saturate(point.color.a), BLEND));
}
