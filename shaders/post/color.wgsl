// The effects that need only a pixel's own colour. They share the pass of the stage before them.

const LUMA_WEIGHTS = vec3(0.2126, 0.7152, 0.0722);

// Khronos PBR Neutral, from the equations of its specification.
fn tone_map_neutral(light: vec3f) -> vec3f {
    let darkest = min(light.r, min(light.g, light.b));
    let lowered = light - select(0.04, darkest - 6.25 * darkest * darkest, darkest < 0.08);
    let peak = max(max(lowered.r, lowered.g), max(lowered.b, 0.76));
    let compressed = 1.0 - 0.0576 / (peak - 0.52);
    return mix(vec3(compressed), lowered * (compressed / peak), 1.0 / (0.15 * (peak - compressed) + 1.0));
}

// Sobotka's AgX, with Wrensch's polynomial for its curve.
fn tone_map_agx(light: vec3f) -> vec3f {
    let inset = mat3x3(0.842479, 0.042328, 0.042376, 0.078434, 0.878469, 0.078434, 0.079224, 0.079166, 0.879143);
    let outset = mat3x3(1.196879, -0.052897, -0.052972, -0.098021, 1.151903, -0.098043, -0.099030, -0.098961, 1.151074);
    let x = saturate((log2(max(inset * light, vec3(1e-10))) + 12.47393) / 16.5);
    let curve = (((((15.5 * x - 40.14) * x + 31.96) * x - 6.868) * x + 0.4298) * x + 0.1191) * x - 0.00232;
    return pow(clamp(outset * curve, vec3(1e-10), vec3(1.0)), vec3(2.2));
}

fn color_graded(light: vec3f, saturation: f32, contrast: f32, tint: vec3f) -> vec3f {
    let saturated = max(mix(vec3(dot(light, LUMA_WEIGHTS)), light, saturation), vec3(1e-10));
    return held(held(select(0.18 * pow(saturated / 0.18, vec3(contrast)), saturated, contrast == 1.0)) * tint);
}

fn vignetted(light: vec3f, strength: f32, uv: vec2f) -> vec3f {
    return light * (1.0 - strength * smoothstep(0.25, sqrt(0.5), distance(uv, vec2(0.5))));
}

// Light is kept within what a picture can hold, so that no setting makes it infinite.
fn held(light: vec3f) -> vec3f {
    return clamp(light, vec3(0.0), vec3(65504.0));
}

fn fused_effect(slot: u32, light: vec3f, uv: vec2f) -> vec3f {
    let settings = stage.fused_params[2u * slot];
    switch (FUSED_EFFECTS >> (4u * slot)) & 15u {
        case 1u: { return tone_map_neutral(held(light * settings.x)); }
        case 2u: { return tone_map_agx(held(light * settings.x)); }
        case 3u: { return color_graded(light, settings.x, settings.y, stage.fused_params[2u * slot + 1u].rgb); }
        case 4u: { return vignetted(light, settings.x, uv); }
        default: { return light; }
    }
}

// `uv` runs from 0 to 1 over the whole view.
fn fused_effects(color: vec4f, uv: vec2f) -> vec4f {
    if FUSED_EFFECTS == 0u {
        return color;
    }
    // Written out, so that each switch has a constant to fold.
    var light = fused_effect(0u, color.rgb / max(color.a, 1e-6), uv);
    light = fused_effect(2u, fused_effect(1u, light, uv), uv);
    light = fused_effect(5u, fused_effect(4u, fused_effect(3u, light, uv), uv), uv);
    return vec4(light * color.a, color.a);
}
