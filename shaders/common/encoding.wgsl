// From linear, premultiplied colour to what an attachment stores.

fn encode_srgb(light: vec3f) -> vec3f {
    return select(1.055 * pow(light, vec3(1.0 / 2.4)) - 0.055, 12.92 * light, light <= vec3(0.0031308));
}

fn decode_srgb(encoded: vec3f) -> vec3f {
    return select(pow((encoded + 0.055) / 1.055, vec3(2.4)), encoded / 12.92, encoded <= vec3(0.04045));
}

fn for_attachment(color: vec4f) -> vec4f {
    var stored = color;
    if CLAMP {
        stored = saturate(stored);
    }
    if ROUND_TO_HALF {
        // So a pixel has the same bits whether or not its frame goes through a 16-bit intermediate texture.
        let bits = bitcast<vec4u>(min(stored, vec4(65504.0)));
        stored = bitcast<vec4f>((bits + vec4(0x1000u)) & vec4(0xffffe000u));
    }
    if ENCODE {
        stored = vec4(encode_srgb(stored.rgb), stored.a);
    }
    return stored;
}

fn stored_distance(distance: f32) -> vec4f {
    if DISTANCE_BYTES {
        return vec4f((vec4(bitcast<u32>(distance)) >> vec4(0u, 8u, 16u, 24u)) & vec4(255u)) / 255.0;
    }
    return vec4(distance, 0.0, 0.0, 0.0);
}

fn distance_from_bytes(texel: vec4f) -> f32 {
    let bytes = vec4u(texel * 255.0 + 0.5) << vec4(0u, 8u, 16u, 24u);
    return bitcast<f32>(bytes.x | bytes.y | bytes.z | bytes.w);
}

// One of three corners, in clip space, of a triangle that covers the viewport.
fn covering_corner(index: u32) -> vec2f {
    return vec2(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0;
}
