// Image-based light, by the split sum of Karis, "Real Shading in Unreal Engine 4", 2013.

@group(1) @binding(3) var environment_sampler: sampler;
// Equirectangular; each mip level is blurred for a greater roughness.
@group(1) @binding(4) var environment_map: texture_2d<f32>;

fn equirectangular_uv(direction: vec3f) -> vec2f {
    let polar = atan2(length(direction.xz) + 1e-20, direction.y);
    return vec2(atan2(direction.x + 1e-20, -direction.z) / (2.0 * HALF_TURN) + 0.5, polar / HALF_TURN);
}

fn in_environment_axes(direction: vec3f) -> vec3f {
    let turn = lighting.environment_turn;
    return vec3(turn.x * direction.x - turn.y * direction.z, direction.y, turn.y * direction.x + turn.x * direction.z);
}

// Nine spherical harmonics (Ramamoorthi and Hanrahan 2001), with all constant factors folded in.
fn environment_diffuse(n: vec3f) -> vec3f {
    let sum = lighting.harmonics[0] + lighting.harmonics[1] * n.x + lighting.harmonics[2] * n.y
        + lighting.harmonics[3] * n.z + lighting.harmonics[4] * (n.x * n.y) + lighting.harmonics[5] * (n.y * n.z)
        + lighting.harmonics[6] * (n.z * n.x) + lighting.harmonics[7] * (n.x * n.x - n.y * n.y)
        + lighting.harmonics[8] * (3.0 * n.z * n.z - 1.0);
    return max(sum.rgb, vec3(0.0));
}

// Light that scatters more than once is put back, so that rough metal is not too dark (Kulla and Conty 2017).
fn specular_share(f0: vec3f, integral: vec2f) -> vec3f {
    return (f0 * integral.x + integral.y) * (1.0 + f0 * (1.0 / (integral.x + integral.y) - 1.0));
}

fn environment_light(at: Shading, point: Surface) -> vec3f {
    let roughness = point.roughness;
    // The BRDF's integral as a scale and a bias on f0: the fit of Karis, "Physically Based Shading on Mobile", 2014.
    let fit = roughness * vec4(-1.0, -0.0275, -0.572, 0.022) + vec4(1.0, 0.0425, 1.04, -0.04);
    let edge = min(fit.x * fit.x, exp2(-9.28 * abs(at.n_dot_v))) * fit.x + fit.y;
    let integral = vec2(-1.04, 1.04) * edge + fit.zw;
    let coat = specular_share(vec3(0.04), integral);
    let specular = mix(coat, specular_share(point.color.rgb, integral), point.metallic);

    let uv = equirectangular_uv(in_environment_axes(reflect(-at.to_eye, at.normal)));
    let mirrored = textureSampleLevel(environment_map, environment_sampler, uv, roughness * lighting.roughest_level).rgb;
    let diffuse = at.diffuse * (1.0 - coat) * environment_diffuse(in_environment_axes(at.normal));
    return (diffuse + specular * mirrored) * lighting.environment_intensity;
}
