//! Why a file is refused.

use std::{
    fmt::Display,
    path::{Path, PathBuf},
};

/// Why a model or an image was refused. No scene was changed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}: {part}{}{cause}", file.display(), if part.is_empty() { "" } else { ": " })]
#[non_exhaustive]
pub struct Error {
    /// The model's or the image's file.
    pub file: PathBuf,
    /// The part that is at fault, such as `meshes[2].primitives[0]`; empty for the file as a whole.
    pub part: String,
    /// What is wrong with it.
    pub cause: String,
}

/// An [`Error`] that does not know its file yet.
#[derive(Debug)]
pub(crate) struct Fault {
    part: String,
    cause: String,
}

pub(crate) type Result<T, E = Fault> = std::result::Result<T, E>;

impl<E: Display> From<E> for Fault {
    fn from(cause: E) -> Self {
        Self { part: String::new(), cause: cause.to_string() }
    }
}

impl Fault {
    pub(crate) fn in_file(self, file: &Path) -> Error {
        Error { file: file.into(), part: self.part, cause: self.cause }
    }
}

/// `Ok` if `holds`, else a fault with this cause.
pub(crate) fn require(holds: bool, cause: impl Display) -> Result<()> {
    if holds { Ok(()) } else { Err(cause.into()) }
}

pub(crate) trait Within<T> {
    /// Blames `part`. A part that was blamed before, which this one refers to, becomes the start of the cause.
    fn within(self, part: impl Display) -> Result<T>;
}

impl<T, E: Into<Fault>> Within<T> for Result<T, E> {
    fn within(self, part: impl Display) -> Result<T> {
        self.map_err(|error| {
            let Fault { part: inner, cause } = error.into();
            Fault { part: part.to_string(), cause: if inner.is_empty() { cause } else { format!("{inner}: {cause}") } }
        })
    }
}

/// Follows an index into one of the file's lists, and blames that entry for what `read` finds wrong.
pub(crate) fn follow<'a, T, U>(
    list: &'a [T],
    name: &str,
    index: usize,
    read: impl FnOnce(&'a T) -> Result<U>,
) -> Result<U> {
    list.get(index).ok_or_else(|| "does not exist".into()).and_then(read).within(format_args!("{name}[{index}]"))
}
