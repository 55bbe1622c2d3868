// The metallic-roughness BRDF of the glTF 2.0 specification, appendix B.

const HALF_TURN = 3.14159265;

struct Surface {
    color: vec4f,
    normal: vec3f,
    metallic: f32,
    roughness: f32,
    occlusion: f32,
    emissive: vec3f,
}

// The terms that all lights share at one point.
struct Shading {
    normal: vec3f,
    to_eye: vec3f,
    n_dot_v: f32,
    diffuse: vec3f,
    f0: vec3f,
    alpha_squared: f32,
}

fn shading_of(point: Surface, to_eye: vec3f) -> Shading {
    // Any smoother, and a highlight falls between pixels.
    let alpha = max(point.roughness * point.roughness, 0.002);
    let dielectric = 1.0 - point.metallic;
    let f0 = point.color.rgb * point.metallic + 0.04 * dielectric;
    return Shading(point.normal, to_eye, dot(point.normal, to_eye), point.color.rgb * dielectric, f0, alpha * alpha);
}

// The light that leaves towards the eye, for each unit of irradiance from `to_light`.
fn reflected(at: Shading, to_light: vec3f) -> vec3f {
    // The half vector is never formed: its dot products follow from the others.
    let facing = dot(at.normal, to_light);
    let l_dot_v = dot(to_light, at.to_eye);
    let half_scale = inverseSqrt(max(2.0 + 2.0 * l_dot_v, 1e-8));
    let n_dot_h = saturate((facing + at.n_dot_v) * half_scale);
    let v_dot_h = (1.0 + l_dot_v) * half_scale;
    let n_dot_l = max(facing, 0.0);
    let n_dot_v = abs(at.n_dot_v);
    let a2 = at.alpha_squared;

    // The GGX distribution (Walter et al. 2007) with height-correlated Smith masking (Heitz 2014).
    let d = n_dot_h * n_dot_h * (a2 - 1.0) + 1.0;
    let masking = n_dot_l * sqrt(n_dot_v * n_dot_v * (1.0 - a2) + a2) + n_dot_v * sqrt(n_dot_l * n_dot_l * (1.0 - a2) + a2);
    let specular = 0.5 * a2 / max(d * d * masking, 1e-20);

    // Fresnel after Schlick 1994. Only the dielectric has a diffuse part, so only its Fresnel term dims that.
    let grazing = 1.0 - v_dot_h;
    let schlick = grazing * grazing * grazing * grazing * grazing;
    let fresnel = at.f0 * (1.0 - schlick) + schlick;
    return (at.diffuse * (0.96 * (1.0 - schlick)) + fresnel * specular) * (n_dot_l / HALF_TURN);
}
