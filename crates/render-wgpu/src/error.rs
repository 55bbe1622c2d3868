//! Why a picture could not be drawn or read.

use manyview_scene::ViewError;

/// Why a call failed. A render call that fails has recorded nothing, and the renderer works as before.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RenderError {
    /// A viewport breaks a rule.
    #[error(transparent)]
    View(#[from] ViewError),
    /// A user's WGSL does not compile.
    #[error(transparent)]
    Shader(#[from] ShaderError),
    /// The target, or a texture that was handed over, cannot be used so.
    #[error("{0}")]
    Target(String),
    /// Something is larger than the device allows.
    #[error("{what} needs {needed} {unit}, but the device allows {allowed}")]
    TooLarge {
        /// What it is.
        what: String,
        /// Its size.
        needed: u64,
        /// The device's limit.
        allowed: u64,
        /// The unit of those two.
        unit: &'static str,
    },
    /// The device cannot do something.
    #[error("this device cannot {feature}: {cause}")]
    Unsupported {
        /// What it cannot do.
        feature: String,
        /// What wgpu says.
        cause: String,
    },
    /// No adapter or device could be had, or the device was lost.
    #[error("{0}")]
    Device(String),
    /// A file could not be written.
    #[error("cannot write {}", path.display())]
    Io {
        /// The file.
        path: std::path::PathBuf,
        /// Why not.
        source: std::io::Error,
    },
}

/// A fault in the WGSL of a material or an effect.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}: {message}", line.map_or("in a shader".into(), |line| format!("in line {line} of a shader")))]
#[non_exhaustive]
pub struct ShaderError {
    /// The line of the user's source, from 1, if the fault lies in one.
    pub line: Option<u32>,
    /// What the compiler says.
    pub message: String,
}
