//! Opening a device, for programs that have none of their own.

use crate::{RenderError, device::flushes};

/// Which adapter to open.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum AdapterChoice {
    /// The fastest GPU, or the software adapter if there is none.
    #[default]
    Best,
    /// The software adapter, which gives the same pixels on every machine that has the same version of it.
    Software,
}

/// An open device. Cloning it shares the device. `WGPU_BACKEND` and wgpu's other variables are honoured.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Gpu {
    /// The instance that the adapter is from.
    pub instance: wgpu::Instance,
    /// The adapter.
    pub adapter: wgpu::Adapter,
    /// The device.
    pub device: wgpu::Device,
    /// Its queue.
    pub queue: wgpu::Queue,
}

impl Gpu {
    /// Opens a device without a display, with the largest textures and buffers and all sample counts of its adapter.
    pub fn new(choice: AdapterChoice) -> Result<Self, RenderError> {
        Self::open(
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env()),
            None,
            choice,
            None,
        )
    }

    /// Opens a device with exactly these limits and no optional feature, as a small or a web device would be.
    pub fn with_limits(choice: AdapterChoice, limits: wgpu::Limits) -> Result<Self, RenderError> {
        Self::open(
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env()),
            None,
            choice,
            Some(limits),
        )
    }

    pub(crate) fn open(
        instance: wgpu::Instance,
        compatible_surface: Option<&wgpu::Surface<'_>>,
        choice: AdapterChoice,
        limits: Option<wgpu::Limits>,
    ) -> Result<Self, RenderError> {
        let adapter = pollster::block_on(instance.request_adapter(&wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance),
            force_fallback_adapter: choice == AdapterChoice::Software,
            compatible_surface,
            ..Default::default()
        }));
        let adapter = adapter.map_err(|cause| {
            RenderError::Device(format!(
                "found no graphics adapter; on Linux, Mesa's Vulkan drivers have a software one ({cause})"
            ))
        })?;
        let most = adapter.limits();
        let (required_features, required_limits) = match limits {
            Some(limits) => (wgpu::Features::empty(), limits),
            None => (
                adapter.features()
                    & (wgpu::Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES
                        | flushes::features_for(&adapter.get_info())),
                wgpu::Limits {
                    max_buffer_size: most.max_buffer_size,
                    ..wgpu::Limits::default().or_worse_values_from(&most).using_resolution(most)
                },
            ),
        };
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("manyview"),
            required_features,
            required_limits,
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))
            .map_err(|cause| RenderError::Device(format!("cannot open {}: {cause}", adapter.get_info().name)))?;
        log::info!("drawing on {} through {}", adapter.get_info().name, adapter.get_info().backend);
        Ok(Self { instance, adapter, device, queue })
    }

    /// Whether the adapter draws on the CPU.
    pub fn is_software(&self) -> bool {
        self.adapter.get_info().device_type == wgpu::DeviceType::Cpu
    }

    /// Blocks until all that was submitted has been drawn.
    pub fn wait(&self) -> Result<(), RenderError> {
        self.device
            .poll(wgpu::PollType::wait_indefinitely())
            .map(drop)
            .map_err(|cause| RenderError::Device(cause.to_string()))
    }
}
