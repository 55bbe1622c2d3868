//! Keeping all cores of a software adapter busy.
//!
//! Mesa's software Vulkan driver shades and bins vertices on one thread, and only once a pass has ended do its other
//! threads fill the pixels. A timestamp within the pass makes it hand over what it has so far, without waiting for
//! that, so the two halves overlap. The times are never read, and no other adapter gets timestamps.

use wgpu::{Device, QuerySet, RenderPass};

/// The least corners of triangles between flushes.
const LEAST_CORNERS: u64 = 20_000;
/// A flush visits every tile, so a large pass waits for a corner for each this many of its pixels.
const PIXELS_A_CORNER: u64 = 24;
/// A flush also waits for this part of what was drawn before it, so that [`MAX_FLUSHES`] last for 10^8 corners.
const GROWTH: u64 = 64;
const MAX_FLUSHES: u32 = 256;

/// The features that flushing needs, on an adapter where it pays.
pub(crate) fn features_for(adapter: &wgpu::AdapterInfo) -> wgpu::Features {
    let timestamps = wgpu::Features::TIMESTAMP_QUERY | wgpu::Features::TIMESTAMP_QUERY_INSIDE_PASSES;
    let pays = adapter.backend == wgpu::Backend::Vulkan && adapter.driver == "llvmpipe";
    if pays { timestamps } else { wgpu::Features::empty() }
}

/// The queries to flush with; `None` on a device that gains nothing, or was not given the features.
pub(super) fn queries(device: &Device) -> Option<QuerySet> {
    let (needed, ty) = (features_for(&device.adapter_info()), wgpu::QueryType::Timestamp);
    (!needed.is_empty() && device.features().contains(needed))
        .then(|| device.create_query_set(&wgpu::QuerySetDescriptor { label: Some("flushes"), ty, count: MAX_FLUSHES }))
}

/// The flushes of one call.
#[derive(Default)]
pub(super) struct Flushes {
    queries: Option<QuerySet>,
    count: u32,
    flushed_corners: u64,
    waiting_corners: u64,
}

impl Flushes {
    pub(super) fn new(queries: Option<QuerySet>) -> Self {
        Self { queries, ..Self::default() }
    }

    /// Flushes if enough is waiting, and counts the next draw.
    pub(super) fn before_draw(&mut self, pass: &mut RenderPass<'_>, [width, height]: [u32; 2], corners: u64) {
        let enough = LEAST_CORNERS.max(u64::from(width) * u64::from(height) / PIXELS_A_CORNER);
        let is_due = self.waiting_corners >= enough + self.flushed_corners / GROWTH && self.count < MAX_FLUSHES;
        if let Some(queries) = self.queries.as_ref().filter(|_| is_due) {
            pass.write_timestamp(queries, self.count);
            self.count += 1;
            self.flushed_corners += std::mem::take(&mut self.waiting_corners);
        }
        self.waiting_corners += corners;
    }
}
