// What all of a view's draws share. Positions are relative: in the world's axes, with the eye at the origin.

struct ViewUniform {
    clip_from_relative: mat4x4f,
    // The way to the eye from a point p is `xyz - w * p`, for parallel rays too.
    to_eye: vec4f,
    // Positive in front of the near plane.
    near_plane: vec4f,
    forward: vec3f,
    // WGSL cannot spell it.
    infinity: f32,
    eye: vec3f,
    clear_depth: f32,
    clear_color: vec4f,
    fog_color: vec4f,
    fog_start: f32,
    fog_rate: f32,
    ndc_per_px: vec2f,
    // The way that the sky is seen through a point of the viewport, in the sky's own axes.
    sky_from_ndc: mat3x3f,
    sky_intensity: vec4f,
}

@group(0) @binding(0) var<uniform> view: ViewUniform;

// Colour and the optional outputs. A pass ignores those that it has no attachment for.
struct Outputs {
    @location(0) color: vec4f,
    @location(1) distance: vec4f,
    @location(2) id: u32,
    @location(3) normal: vec4f,
}

fn unit_or_zero(v: vec3f) -> vec3f {
    return v * inverseSqrt(max(dot(v, v), 1e-36));
}

fn towards_eye(position: vec3f) -> vec3f {
    return unit_or_zero(select(view.to_eye.xyz - view.to_eye.w * position, -position, PERSPECTIVE));
}
