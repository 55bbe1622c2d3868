//! The files that a stage names. Each is loaded once, however its path is spelt.

use std::{
    collections::HashMap,
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
    rc::Rc,
    sync::Arc,
};

use manyview::{
    Scene, Texels, TextureId,
    gltf::{self, Model, Prefab},
};

use super::{error::Result, table::Value};

const MAX_WGSL_MIB: u64 = 1;

#[derive(Clone, Copy)]
pub(super) struct Image {
    pub(super) texture: TextureId,
    pub(super) is_translucent: bool,
}

#[derive(Default)]
pub(super) struct Files {
    folder: PathBuf,
    /// All that were read or looked for.
    paths: Vec<PathBuf>,
    /// From a path as the stage spells it to the canonical one.
    found: HashMap<String, PathBuf>,
    images: HashMap<PathBuf, Image>,
    models: HashMap<PathBuf, Rc<Prefab>>,
    shaders: HashMap<PathBuf, Arc<str>>,
}

impl Files {
    pub(super) fn beside(stage: &Path) -> Self {
        Self { folder: stage.parent().unwrap_or(stage).into(), paths: vec![stage.into()], ..Self::default() }
    }

    /// The paths that were read or looked for, and the text of each WGSL file.
    pub(super) fn into_parts(self) -> (Vec<PathBuf>, HashMap<PathBuf, Arc<str>>) {
        (self.paths, self.shaders)
    }

    pub(super) fn image(&mut self, scene: &mut Scene, name: Value<'_>) -> Result<Image> {
        self.once(
            name,
            |files| &mut files.images,
            |_, path| {
                let texture = gltf::load_texture(path, &gltf::Options::default())?;
                let is_translucent = match &texture.texels {
                    Texels::Rgba8(bytes) => bytes.as_chunks().0.iter().any(|&[_, _, _, alpha]| alpha < 255),
                    _ => false,
                };
                Ok(Image { texture: scene.add_texture(texture)?, is_translucent })
            },
        )
    }

    pub(super) fn model(&mut self, scene: &mut Scene, name: Value<'_>) -> Result<Rc<Prefab>> {
        self.once(
            name,
            |files| &mut files.models,
            |files, path| Ok(Rc::new(load_model(path, &mut files.paths)?.add_to(scene)?)),
        )
    }

    pub(super) fn wgsl(&mut self, name: Value<'_>) -> Result<Arc<str>> {
        self.once(name, |files| &mut files.shaders, |_, path| Ok(read_text(path, MAX_WGSL_MIB)?.into()))
    }

    /// What `load` made of the file `name` the first time.
    fn once<T: Clone>(
        &mut self,
        name: Value<'_>,
        cache: fn(&mut Self) -> &mut HashMap<PathBuf, T>,
        load: impl FnOnce(&mut Self, &Path) -> anyhow::Result<T>,
    ) -> Result<T> {
        let (path, canonical) = self.find(name)?;
        if let Some(known) = cache(self).get(&canonical) {
            return Ok(known.clone());
        }
        let loaded = load(self, &path).map_err(|error| name.fault(error))?;
        cache(self).insert(canonical, loaded.clone());
        Ok(loaded)
    }

    /// The path that `name` stands for, as given and in canonical form.
    fn find(&mut self, name: Value<'_>) -> Result<(PathBuf, PathBuf)> {
        let text: &str = name.to()?;
        // A stage that was written on Windows works elsewhere too.
        let path = self.folder.join(text.replace('\\', "/"));
        if let Some(canonical) = self.found.get(text) {
            return Ok((path, canonical.clone()));
        }
        self.paths.push(path.clone());
        // A device or a pipe might never end, or never open.
        let regular = |found: PathBuf| if found.is_file() { Ok(found) } else { Err(io::Error::other("it is no file")) };
        let canonical = path.canonicalize().and_then(regular).map_err(|cause| {
            let neighbours =
                fs::read_dir(Path::new(".").join(&path).with_file_name("")).into_iter().flatten().flatten();
            name.fault(format_args!("cannot read {path:?}: {cause}")).suggest(
                &path.file_name().unwrap_or_default().to_string_lossy(),
                neighbours
                    .filter(|entry| entry.path().is_file())
                    .filter_map(|entry| entry.file_name().into_string().ok()),
            )
        })?;
        self.found.insert(text.into(), canonical.clone());
        Ok((path, canonical))
    }
}

/// Loads a model, and adds the files that it names to `paths`.
pub(super) fn load_model(path: &Path, paths: &mut Vec<PathBuf>) -> std::result::Result<Model, gltf::Error> {
    let model = Model::load(path)?;
    paths.extend_from_slice(model.files());
    Ok(model)
}

/// The text of a UTF-8 file, without a byte-order mark.
pub(super) fn read_text(path: &Path, most_mib: u64) -> anyhow::Result<String> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take((most_mib << 20) + 1).read_to_end(&mut bytes));
    let length = read.map_err(|cause| anyhow::anyhow!("cannot read {path:?}: {cause}"))?;
    anyhow::ensure!(length as u64 <= most_mib << 20, "{path:?} is larger than the limit of {most_mib} MiB");
    let text = str::from_utf8(&bytes).map_err(|cause| {
        let line = bytes[..cause.valid_up_to()].split(|&byte| byte == b'\n').count();
        anyhow::anyhow!("line {line} of {path:?} is not UTF-8 text; save the file in that encoding")
    })?;
    Ok(text.trim_start_matches('\u{feff}').into())
}
