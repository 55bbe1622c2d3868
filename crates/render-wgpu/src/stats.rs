//! What a render call did.

use manyview_scene::{PixelRect, ViewId};

/// The work of one render call.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FrameStats {
    /// How often the shared render list was brought up to date: once, however many views there are.
    pub render_list_builds: u32,
    /// Render passes, including those for shadows, portals and effects.
    pub render_passes: u32,
    /// Draw calls, including those for clears and effects.
    pub draw_calls: u32,
    /// How often other textures were bound.
    pub texture_binds: u32,
    /// The bytes sent to the GPU.
    pub uploaded_bytes: u64,
    /// The buffers, textures, samplers, bind groups and pipelines that were created; none in a steady frame.
    pub objects_created: u32,
    /// The shadow maps that were drawn.
    pub shadow_maps: u32,
    /// The meshes that were posed by a skin or by morph targets.
    pub posed_meshes: u32,
    /// The nodes that were not drawn because their world transform is not finite.
    pub non_finite_nodes: u32,
    /// One for each viewport, in the order given.
    pub views: Vec<ViewStats>,
}

/// The work of one view. A view without pixels has all counts at 0.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ViewStats {
    /// The viewport's id.
    pub id: ViewId,
    /// Its rectangle, uncropped and from the bottom-left corner.
    pub pixel_rect: PixelRect,
    /// The items that it drew.
    pub drawn: u32,
    /// The items that were out of sight, or wholly under a later view.
    pub culled: u32,
    /// The items that its layers dropped. One that was also out of sight counts here or as culled.
    pub layer_filtered: u32,
    /// The mirrors and portals that were drawn for it, at any depth.
    pub portals: u32,
}
