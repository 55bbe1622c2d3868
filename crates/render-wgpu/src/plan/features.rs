//! The switches that pipelines are specialised by.

use manyview_scene::{Mesh, Topology};

bitflags::bitflags! {
    /// What a draw needs of its pipeline. The low bits come from the item, and are part of its sort key.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub(crate) struct Features: u64 {
        /// The node's transform reverses winding.
        const MIRRORED = 1 << 0;
        const NORMALS = 1 << 1;
        const UV0 = 1 << 2;
        const UV1 = 1 << 3;
        const COLORS = 1 << 4;
        const TANGENTS = 1 << 5;
        /// Lines or points, which are drawn as rectangles.
        const WIDE = 1 << 6;
        const LIT = 1 << 7;
        const DOUBLE_SIDED = 1 << 8;
        const EMISSIVE = 1 << 9;
        const BASE_TEXTURE = 1 << 10;
        /// The metallic-roughness texture.
        const FINISH_TEXTURE = 1 << 11;
        const NORMAL_TEXTURE = 1 << 12;
        const OCCLUSION_TEXTURE = 1 << 13;
        const EMISSIVE_TEXTURE = 1 << 14;
        /// The material has a shader of its own.
        const CUSTOM = 1 << 15;
        const PORTAL = 1 << 16;
        const MASK = 1 << 17;
        const NO_DEPTH_TEST = 1 << 18;
        /// Premultiplied colour goes over what is there.
        const BLEND = 1 << 19;

        /// The camera reverses winding.
        const MIRRORED_VIEW = 1 << 20;
        const FOG = 1 << 21;
        const SUN = 1 << 22;
        /// The first sun has a shared map.
        const SUN_SHADOW = 1 << 23;
        const CASCADES = 1 << 24;
        /// There are lights beside the first sun.
        const LIGHT_TABLE = 1 << 25;
        /// Some of those have shadows.
        const LIGHT_SHADOWS = 1 << 26;
        const ENVIRONMENT = 1 << 27;

        /// Colour is limited to [0, 1].
        const CLAMP = 1 << 28;
        /// Colour is rounded to a 16-bit float.
        const ROUND_TO_HALF = 1 << 29;
        /// Colour is encoded as sRGB by the shader.
        const ENCODE = 1 << 30;
        const WRITE_DISTANCE = 1 << 31;
        const WRITE_ID = 1 << 32;
        const WRITE_NORMAL = 1 << 33;
        /// The colour attachment is left as it is.
        const KEEP_COLOR = 1 << 34;
        /// The distance, id and normal attachments are left as they are.
        const KEEP_OUTPUTS = 1 << 35;
        /// The depth attachment is left as it is.
        const KEEP_DEPTH = 1 << 36;
        /// A composited view has an opacity or rounded corners.
        const SHAPED = 1 << 37;
        /// A composite only removes what lies beneath the view.
        const ERASE = 1 << 38;
        /// A composite is added to what lies beneath.
        const ADD = 1 << 39;
        /// A copy leaves out transparent pixels.
        const SKIP_EMPTY = 1 << 40;
        /// The base colour texture is a layer of a stack.
        const STACKED = 1 << 41;
        /// A distance is written as its float's four bytes, as not every device can draw to 32-bit floats.
        const DISTANCE_BYTES = 1 << 42;
        /// The geometry lies beneath the finer level of detail that casts its shadow.
        const COARSE = 1 << 43;
        /// The shader averages some texture over each pixel's footprint.
        const AVERAGED = 1 << 44;
        /// The camera is known to have perspective, which spares each pixel four uniforms.
        const PERSPECTIVE = 1 << 45;
    }
}

impl Features {
    /// How many low bits an item can set, apart from those that decide its place in the order.
    pub(crate) const SORTED_BITS: u32 = 18;

    /// Those that only choose an entry point or fixed-function state. Each other one is an `override` in WGSL.
    pub(crate) const NOT_IN_WGSL: Self = Self::all_of([
        Self::EMISSIVE,
        Self::CUSTOM,
        Self::COARSE,
        Self::NO_DEPTH_TEST,
        Self::MIRRORED_VIEW,
        Self::WRITE_ID,
        Self::KEEP_COLOR,
        Self::KEEP_OUTPUTS,
        Self::KEEP_DEPTH,
        Self::ADD,
    ]);

    /// One for each of a material's standard texture slots.
    pub(crate) const TEXTURE_SLOTS: [Self; 5] = [
        Self::BASE_TEXTURE,
        Self::FINISH_TEXTURE,
        Self::NORMAL_TEXTURE,
        Self::OCCLUSION_TEXTURE,
        Self::EMISSIVE_TEXTURE,
    ];

    /// Those that a plain material's shader cannot serve.
    pub(crate) const RICH: Self = Self::all_of([
        Self::all_of(Self::TEXTURE_SLOTS),
        Self::COLORS,
        Self::WIDE,
        Self::EMISSIVE,
        Self::CUSTOM,
        Self::PORTAL,
        Self::MASK,
    ]);

    const fn all_of<const N: usize>(flags: [Self; N]) -> Self {
        let (mut all, mut index) = (Self::empty(), 0);
        while index < N {
            (all, index) = (all.union(flags[index]), index + 1);
        }
        all
    }

    /// These if `condition` holds, else none.
    #[inline]
    pub(crate) fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::empty() }
    }

    pub(crate) fn of_mesh(mesh: &Mesh) -> Self {
        let is_surface = mesh.topology == Topology::Triangles;
        Self::WIDE.when(!is_surface)
            | Self::NORMALS.when(is_surface && !mesh.normals.is_empty())
            | Self::TANGENTS.when(is_surface && !mesh.normals.is_empty() && !mesh.tangents.is_empty())
            | Self::UV0.when(!mesh.uvs[0].is_empty())
            | Self::UV1.when(!mesh.uvs[1].is_empty())
            | Self::COLORS.when(!mesh.colors.is_empty())
    }

    /// Without what only lit surfaces use.
    pub(crate) fn unlit(self) -> Self {
        self - Self::LIT - Self::EMISSIVE - Self::COARSE - (Self::all_of(Self::TEXTURE_SLOTS) - Self::BASE_TEXTURE)
    }

    /// Without what changes only colour, and not which pixels are drawn.
    pub(crate) fn colorless(self) -> Self {
        self.unlit() - Self::PORTAL - (Self::BASE_TEXTURE | Self::CUSTOM).when(!self.contains(Self::MASK))
    }
}
