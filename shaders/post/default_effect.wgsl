fn effect(pixel: vec2i) -> vec4f {
    return color_at(pixel);
}
