// What a pipeline is specialised to. The renderer's `Features` has the same names, and says what they mean.

override LIT: bool;
override BLEND: bool;
override MASK: bool;
override DOUBLE_SIDED: bool;
override BASE_TEXTURE: bool;
override FINISH_TEXTURE: bool;
override NORMAL_TEXTURE: bool;
override OCCLUSION_TEXTURE: bool;
override EMISSIVE_TEXTURE: bool;
override STACKED: bool;
override AVERAGED: bool;
override PORTAL: bool;

override NORMALS: bool;
override UV0: bool;
override UV1: bool;
override COLORS: bool;
override TANGENTS: bool;
override WIDE: bool;
override MIRRORED: bool;

override SUN: bool;
override SUN_SHADOW: bool;
override CASCADES: bool;
override LIGHT_TABLE: bool;
override LIGHT_SHADOWS: bool;
override ENVIRONMENT: bool;
override FOG: bool;
override PERSPECTIVE: bool;

override CLAMP: bool;
override ROUND_TO_HALF: bool;
override ENCODE: bool;
override WRITE_DISTANCE: bool;
override DISTANCE_BYTES: bool;
override WRITE_NORMAL: bool;
override SHAPED: bool;
override ERASE: bool;
override SKIP_EMPTY: bool;

// The per-pixel effects that end a post-processing stage, four bits each from the lowest.
override FUSED_EFFECTS: u32;
