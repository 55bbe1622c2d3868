//! The structs that shaders read. A test compares each field's offset with the WGSL struct of the same name.

use bytemuck::{Pod, Zeroable};

/// Declares a struct, and for tests a list of its fields' names and offsets.
macro_rules! shader_structs {
    ($($(#[$doc:meta])* struct $name:ident { $($field:ident: $type:ty,)* })*) => {
        $(
            $(#[$doc])*
            #[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
            #[repr(C)]
            pub(crate) struct $name { $(pub(crate) $field: $type,)* }
        )*

        #[cfg(test)]
        fn layouts() -> Vec<(&'static str, usize, Vec<(&'static str, usize)>)> {
            vec![$((
                stringify!($name),
                size_of::<$name>(),
                vec![$((stringify!($field), std::mem::offset_of!($name, $field)),)*],
            ),)*]
        }
    };
}

shader_structs! {
    struct ViewUniform {
        clip_from_relative: [f32; 16],
        to_eye: [f32; 4],
        near_plane: [f32; 4],
        forward: [f32; 3],
        infinity: f32,
        eye: [f32; 3],
        clear_depth: f32,
        clear_color: [f32; 4],
        fog_color: [f32; 4],
        fog_start: f32,
        fog_rate: f32,
        ndc_per_px: [f32; 2],
        sky_from_ndc: [[f32; 4]; 3],
        sky_intensity: [f32; 4],
    }

    struct ShadowMap {
        atlas_from_local: [f32; 16],
        origin: [f32; 3],
        texel_size: f32,
        tile: [f32; 4],
    }

    struct LightingUniform {
        to_sun: [f32; 3],
        environment_intensity: f32,
        sun_light: [f32; 3],
        roughest_level: f32,
        ambient: [f32; 3],
        far_lights: i32,
        grid_origin: [f32; 3],
        cells_per_unit: f32,
        grid_size: [i32; 3],
        first_cell: i32,
        environment_turn: [f32; 4],
        harmonics: [[f32; 4]; 9],
        sun_map: ShadowMap,
        cascade_spheres: [[f32; 4]; 4],
        cascades: [ShadowMap; 4],
    }

    struct TextureUse {
        row_u: [f32; 3],
        uv_set: f32,
        row_v: [f32; 3],
        premultiplied: f32,
    }

    struct MaterialUniform {
        normal_scale: f32,
        occlusion_strength: f32,
        alpha_cutoff: f32,
        line_width: f32,
        portal_area: [i32; 4],
        averaged: [u32; 4],
        uses: [TextureUse; 9],
        params: [[f32; 4]; 16],
    }

    /// It shares its binding with [`MaterialUniform`].
    struct StageUniform {
        source_area: [i32; 4],
        second_area: [i32; 4],
        output_corner: [i32; 2],
        opacity: f32,
        corner_radius: f32,
        shape: [f32; 4],
        view_area: [f32; 4],
        params: [[f32; 4]; 4],
        fused_params: [[f32; 4]; 12],
    }
}

/// One item in one view, read as vertex attributes.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Instance {
    /// The matrix to the view's relative space.
    pub(crate) rows: [[f32; 4]; 3],
    pub(crate) color: [f32; 4],
    /// Metallic and roughness, as fractions of `u16::MAX`.
    pub(crate) finish: [u16; 2],
    pub(crate) id: u32,
    /// How far above its surface it takes its shadows.
    pub(crate) lift: f32,
    /// The emitted light, and the layer of a stacked texture.
    pub(crate) emissive_layer: [half::f16; 4],
}

#[cfg(test)]
mod tests {
    use manyview_shaders::{DEFAULT_EFFECT, DEFAULT_SURFACE, POST, SCENE};
    use wgpu::naga::{TypeInner, front::wgsl, valid};

    use super::*;
    use crate::plan::features::Features;

    #[test]
    fn the_shaders_are_valid_and_match_the_rust_side() {
        let modules = [[DEFAULT_SURFACE, SCENE].concat(), [DEFAULT_EFFECT, POST].concat()].map(|source| {
            let module = wgsl::parse_str(&source).unwrap_or_else(|error| panic!("{}", error.emit_to_string(&source)));
            let mut validator = valid::Validator::new(valid::ValidationFlags::all(), valid::Capabilities::empty());
            validator.validate(&module).unwrap_or_else(|error| panic!("{}", error.emit_to_string(&source)));
            module
        });
        for (name, size, fields) in layouts() {
            let mut types = modules.iter().flat_map(|module| module.types.iter());
            let (_, found) = types.find(|(_, found)| found.name.as_deref() == Some(name)).unwrap();
            let TypeInner::Struct { members, span } = &found.inner else { panic!("{name} is no struct") };
            let members: Vec<_> = members.iter().map(|m| (m.name.as_deref().unwrap(), m.offset as usize)).collect();
            assert_eq!((members, *span as usize), (fields, size), "{name}");
        }
        for module in &modules {
            let declared = module.overrides.iter().filter_map(|(_, o)| Features::from_name(o.name.as_deref()?));
            assert_eq!(declared.collect::<Features>(), !Features::NOT_IN_WGSL);
        }
    }
}
