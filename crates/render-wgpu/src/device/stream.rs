//! The buffer for data that lives for one frame: instances and uniforms.
//!
//! Each call writes to a range of its own, so several calls before one submit each keep their data.

use super::Context;
use crate::RenderError;

const FIRST_SIZE: u64 = 1 << 16;
/// After this many frames in which it was mostly empty, the buffer is given back.
const IDLE_FRAMES: u32 = 240;

#[derive(Default)]
pub(crate) struct Stream {
    buffer: Option<wgpu::Buffer>,
    end: u64,
    idle_frames: u32,
}

impl Stream {
    /// Uploads `bytes`, and says where they are.
    pub(crate) fn write(&mut self, gpu: &mut Context, bytes: &[u8]) -> Result<(wgpu::Buffer, u64), RenderError> {
        let length = bytes.len() as u64;
        let mut start = self.end.next_multiple_of(gpu.limits.min_uniform_buffer_offset_alignment.into());
        let buffer = match self.buffer.take() {
            Some(buffer) if start + length <= buffer.size() => buffer,
            // Recorded commands keep the old buffer alive. The new one has room for all of a frame like this one.
            _ => {
                let size =
                    (2 * (start + length)).max(FIRST_SIZE).min(gpu.limits.max_buffer_size.min(1 << 30)).max(length);
                start = 0;
                gpu.buffer(
                    "a frame's instances and uniforms",
                    size,
                    wgpu::BufferUsages::VERTEX | wgpu::BufferUsages::UNIFORM,
                )?
            }
        };
        gpu.write_buffer(&buffer, start, bytes);
        (self.buffer, self.end) = (Some(buffer.clone()), start + length);
        Ok((buffer, start))
    }

    pub(crate) fn end_frame(&mut self) {
        let is_idle = self.bytes() > (8 * std::mem::take(&mut self.end)).max(16 * FIRST_SIZE);
        self.idle_frames = if is_idle { self.idle_frames + 1 } else { 0 };
        self.buffer.take_if(|_| self.idle_frames > IDLE_FRAMES);
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.buffer.as_ref().map_or(0, wgpu::Buffer::size)
    }
}
