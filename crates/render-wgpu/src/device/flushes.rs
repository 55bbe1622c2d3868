//! Keeping all cores of a software adapter busy.
//!
//! Mesa's software Vulkan driver shades and bins vertices on one thread, and only once a pass has ended do its other
//! threads fill the pixels. A timestamp within the pass makes it hand over what it has so far, without waiting for
//! that, so the two halves overlap. The times are never read, and no other adapter gets timestamps.

use wgpu::{Device, QuerySet, RenderPass};

/// The corners of triangles before a call's first flush. It comes early, so that the pixel threads have work.
const FIRST_CORNERS: u64 = 10_000;
/// Each flush visits every tile, so they grow rarer: one waits for this part of what was drawn before it, too.
const GROWTH: u64 = 4;
/// Enough for 10^10 corners.
const MAX_FLUSHES: u32 = 64;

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
    pub(super) fn before_draw(&mut self, pass: &mut RenderPass<'_>, corners: u64) {
        let is_due = self.waiting_corners >= FIRST_CORNERS + self.flushed_corners / GROWTH && self.count < MAX_FLUSHES;
        if let Some(queries) = self.queries.as_ref().filter(|_| is_due) {
            pass.write_timestamp(queries, self.count);
            self.count += 1;
            self.flushed_corners += std::mem::take(&mut self.waiting_corners);
        }
        self.waiting_corners += corners;
    }
}
