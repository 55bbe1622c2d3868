//! Meshes on the GPU. Those with the same vertex size share pages, so going from one to the next binds no buffer.

use std::ops::Range;

use manyview_scene::derived::{Pose, Settled};
use range_alloc::RangeAllocator;
use rustc_hash::FxHashMap;
use wgpu::{Buffer, BufferUsages};

use super::vertices::{VertexLayout, counts, write_indices, write_vertices};
use crate::{
    RenderError,
    device::{Context, within},
    plan::shots::{Draw, GeometryKey},
};

/// The bytes of vertices, and of indices, in a page. A larger mesh gets a page of its own size.
const PAGE_BYTES: u64 = 4 << 20;
/// A staging list larger than this is not kept for the next mesh.
const KEPT_WORDS: usize = 1 << 22;

struct Page {
    stride: u64,
    /// Vertices, and then indices; likewise in all pairs here.
    buffers: [Buffer; 2],
    space: [RangeAllocator<u32>; 2],
}

#[derive(Clone)]
struct Allocation {
    page: usize,
    ranges: [Range<u32>; 2],
}

struct Resident {
    allocation: Allocation,
    revision: u64,
    mesh_revision: u64,
    read_in: u64,
}

/// A page's buffers, and some of its indices.
type Indexed<'a> = (&'a [Buffer; 2], Range<u32>);

#[derive(Default)]
pub(crate) struct Geometry {
    pages: Vec<Option<Page>>,
    residents: FxHashMap<GeometryKey, Resident>,
    /// Commands of this frame may still read these.
    freed: Vec<Allocation>,
    pose: Pose,
    words: Vec<u32>,
}

impl Geometry {
    /// A draw's geometry, which is uploaded first if need be.
    #[inline]
    pub(crate) fn get(
        &mut self,
        gpu: &mut Context,
        scene: Settled<'_>,
        draw: &Draw,
    ) -> Result<Option<Indexed<'_>>, RenderError> {
        let allocation = match self.residents.get_mut(&draw.geometry) {
            Some(resident) if resident.revision == draw.revision => {
                resident.read_in = gpu.frame;
                Some(resident.allocation.clone())
            }
            _ => self.upload(gpu, scene, draw)?,
        };
        Ok(allocation
            .and_then(|Allocation { page, ranges: [_, indices] }| Some((&self.pages[page].as_ref()?.buffers, indices))))
    }

    #[cold]
    fn upload(
        &mut self,
        gpu: &mut Context,
        scene: Settled<'_>,
        draw: &Draw,
    ) -> Result<Option<Allocation>, RenderError> {
        let GeometryKey { mesh: id, level, posed_by } = draw.geometry;
        let Some((mesh, mesh_revision)) = scene.mesh(id).zip(scene.mesh_revision(id)) else { return Ok(None) };
        let mesh = mesh.level(level.into());
        if mesh.positions.is_empty() {
            return Ok(None);
        }
        let stride = VertexLayout::of(draw.features).stride;
        let old = self.residents.remove(&draw.geometry);
        // A new pose of the same mesh can keep its place and its indices, unless this frame has drawn the old pose.
        let kept = old.as_ref().filter(|old| old.mesh_revision == mesh_revision && old.read_in != gpu.frame);
        let (allocation, is_new) = match kept {
            Some(old) => (old.allocation.clone(), false),
            None => {
                self.freed.extend(old.map(|old| old.allocation));
                (self.allocate(gpu, stride, counts(mesh))?, true)
            }
        };
        let Some(page) = &self.pages[allocation.page] else { return Ok(None) };
        let [first_vertex, first_index] = allocation.ranges.each_ref().map(|range| range.start);

        let item = posed_by.and_then(|node| scene.item(node));
        item.inspect(|item| scene.pose(item, mesh, &mut self.pose));
        if item.is_some_and(|item| item.is_skinned && item.is_mirrored) {
            // The shader turns these over for a mirrored node, but a skinned pose is in the world already.
            self.pose.normals.iter_mut().for_each(|normal| *normal = -*normal);
            self.pose.tangents.iter_mut().for_each(|tangent| tangent.w = -tangent.w);
        }
        gpu.stats.posed_meshes += u32::from(item.is_some());
        write_vertices(mesh, item.map(|_| &self.pose), &mut self.words);
        gpu.write_buffer(&page.buffers[0], u64::from(first_vertex) * stride, bytemuck::cast_slice(&self.words));
        self.words.clear();
        if is_new {
            write_indices(mesh, first_vertex, &mut self.words);
            gpu.write_buffer(&page.buffers[1], u64::from(first_index) * 4, bytemuck::cast_slice(&self.words));
            self.words.clear();
        }
        self.words.shrink_to(KEPT_WORDS);
        let resident =
            Resident { allocation: allocation.clone(), revision: draw.revision, mesh_revision, read_in: gpu.frame };
        self.residents.insert(draw.geometry, resident);
        Ok(Some(allocation))
    }

    fn allocate(&mut self, gpu: &mut Context, stride: u64, counts: [u64; 2]) -> Result<Allocation, RenderError> {
        let (sizes, limit) = ([stride, 4], gpu.limits.max_buffer_size.min(u32::MAX.into()));
        (0..2).try_for_each(|part| within("a mesh", counts[part] * sizes[part], limit, "bytes in one buffer"))?;
        loop {
            let mut pages = self.pages.iter_mut().enumerate().filter_map(|(index, page)| Some((index, page.as_mut()?)));
            let found = pages.find_map(|(index, page)| {
                let vertices =
                    (page.stride == stride).then(|| page.space[0].allocate_range(counts[0] as u32).ok())??;
                let indices = page.space[1].allocate_range(counts[1] as u32);
                let indices = indices.inspect_err(|_| page.space[0].free_range(vertices.clone())).ok()?;
                Some(Allocation { page: index, ranges: [vertices, indices] })
            });
            if let Some(allocation) = found {
                return Ok(allocation);
            }
            let room = [0, 1].map(|part| counts[part].max(PAGE_BYTES / sizes[part]));
            let buffers = [
                gpu.buffer("vertices", room[0] * stride, BufferUsages::VERTEX)?,
                gpu.buffer("indices", room[1] * 4, BufferUsages::INDEX)?,
            ];
            let page = Some(Page { stride, buffers, space: room.map(|room| RangeAllocator::new(0..room as u32)) });
            match self.pages.iter_mut().find(|page| page.is_none()) {
                Some(vacant) => *vacant = page,
                None => self.pages.push(page),
            }
        }
    }

    pub(crate) fn free_removed(&mut self, scene: Settled<'_>) {
        let poses = |node, mesh| {
            scene.item(node).is_some_and(|item| item.is_deformed && item.drawing.is_some_and(|d| d.0 == mesh))
        };
        let is_gone = |key: &GeometryKey| {
            scene.mesh(key.mesh).is_none() || key.posed_by.is_some_and(|node| !poses(node, key.mesh))
        };
        self.freed.extend(self.residents.extract_if(|key, _| is_gone(key)).map(|(_, resident)| resident.allocation));
    }

    pub(crate) fn end_frame(&mut self) {
        // A page that is still empty a frame later is not one that a changing mesh goes back and forth between.
        self.pages.iter_mut().for_each(|page| drop(page.take_if(|page| page.space[0].is_empty())));
        for Allocation { page, ranges } in self.freed.drain(..) {
            let spaces = self.pages[page].iter_mut().flat_map(|page| &mut page.space);
            spaces.zip(ranges).for_each(|(space, range)| space.free_range(range));
        }
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.pages.iter().flatten().flat_map(|page| &page.buffers).map(Buffer::size).sum()
    }
}
