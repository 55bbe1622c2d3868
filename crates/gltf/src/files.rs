//! Reading what a model's URIs name, and nothing that it may not read.

use std::{
    collections::HashMap,
    fs::{self, File},
    io::Read,
    path::{Component, Path, PathBuf},
    sync::Arc,
};

use base64::{
    Engine, alphabet,
    engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig},
};
use percent_encoding::percent_decode_str;

use crate::{
    error::{Result, Within, require},
    options::Budget,
};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// Reads a regular file: a device or a pipe might never end, or never open.
pub(crate) fn read(path: &Path, budget: &mut Budget) -> Result<Vec<u8>> {
    let metadata = fs::metadata(path)?;
    require(metadata.is_file(), "is not a regular file")?;
    budget.input(metadata.len())?;
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(metadata.len().try_into()?)?;
    File::open(path)?.take(metadata.len()).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The files of one model. Each is read once, however often it is named.
pub(crate) struct Files<'a> {
    folder: Option<&'a Path>,
    known: HashMap<PathBuf, Arc<Vec<u8>>>,
}

impl<'a> Files<'a> {
    pub(crate) fn new(folder: Option<&'a Path>) -> Self {
        Self { folder, known: HashMap::new() }
    }

    /// The files that were read, in order of their paths.
    pub(crate) fn into_paths(self) -> Vec<PathBuf> {
        let mut paths = Vec::from_iter(self.known.into_keys());
        paths.sort();
        paths
    }

    pub(crate) fn fetch(&mut self, uri: &str, budget: &mut Budget) -> Result<Arc<Vec<u8>>> {
        let is_scheme = |name: &str| name.len() > 1 && name.chars().all(|c| c.is_alphanumeric() || "+-.".contains(c));
        match uri.split_once(':').filter(|(scheme, _)| is_scheme(scheme)) {
            Some((scheme, rest)) if scheme.eq_ignore_ascii_case("data") => {
                budget.take(rest.len() as u64)?;
                decode_data(rest).map(Arc::new).within("its data URI")
            }
            Some(_) => Err(format!("{uri:?} is a URL, but only files and data URIs are read").into()),
            None => self.file(uri, budget).within(format_args!("{uri:?}")),
        }
    }

    fn file(&mut self, uri: &str, budget: &mut Budget) -> Result<Arc<Vec<u8>>> {
        const OUTSIDE: &str = "lies outside the model's folder (`allow_outside_folder` permits that)";
        let folder = self.folder.ok_or("is a file, but the model came as bytes and has no `folder`")?;
        let folder = Path::new(".").join(folder).canonicalize()?;
        // Exporters on Windows write backslashes.
        let name = percent_decode_str(uri).decode_utf8()?.replace('\\', "/");
        require(!name.starts_with("//"), "names a host, but only files and data URIs are read")?;
        let is_allowed = |path: &Path| budget.options.allow_outside_folder || path.starts_with(&folder);

        // The name is judged before the disk is asked, so that an error does not tell what exists outside.
        let mut path = folder.clone();
        for component in Path::new(&name).components() {
            match component {
                Component::ParentDir => _ = path.pop(),
                other => path.push(other),
            }
        }
        require(is_allowed(&path), OUTSIDE)?;
        let path = path.canonicalize()?;
        require(is_allowed(&path), OUTSIDE)?;
        if let Some(bytes) = self.known.get(&path) {
            return Ok(bytes.clone());
        }
        let bytes = Arc::new(read(&path, budget)?);
        self.known.insert(path, bytes.clone());
        Ok(bytes)
    }
}

fn decode_data(uri: &str) -> Result<Vec<u8>> {
    let (media_type, data) = uri.split_once(',').ok_or("has no comma")?;
    let data = std::borrow::Cow::from(percent_decode_str(data));
    Ok(if media_type.ends_with(";base64") { BASE64.decode(data)? } else { data.into_owned() })
}
