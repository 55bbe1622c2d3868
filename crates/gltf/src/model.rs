//! A decoded model, and the steps of a load.

use std::{
    fmt,
    path::{Path, PathBuf},
    sync::Arc,
};

use glam::Affine3A;
use manyview_scene::{Clip, Mesh, Node, Texture};
use rayon::prelude::*;

use crate::{
    Error, Options,
    accessor::Document,
    animation::Animation,
    container,
    error::{Result, Within, follow, require},
    files::{self, Files},
    images, json,
    material::Look,
    options::Budget,
    plan::{Plan, Table},
};

/// The default scene of a glTF file, decoded and checked. It belongs to no scene, so it can be loaded on any thread.
#[derive(Clone)]
pub struct Model {
    pub(crate) file: PathBuf,
    pub(crate) files: Vec<PathBuf>,
    pub(crate) textures: Vec<Texture>,
    /// For each image in use, its place among the textures.
    pub(crate) images: Vec<usize>,
    pub(crate) looks: Vec<Look>,
    pub(crate) meshes: Vec<Mesh>,
    pub(crate) rig: Rig,
}

/// What each placement is made from.
#[derive(Clone)]
pub(crate) struct Rig {
    /// Each comes after its parent.
    pub(crate) templates: Vec<Template>,
    pub(crate) skins: Vec<Skin>,
    pub(crate) clips: Vec<Clip>,
}

/// The template and the inverse bind matrix of each joint.
pub(crate) type Skin = Vec<(usize, Affine3A)>;

/// A node, with places in the model's lists where it will have handles.
#[derive(Clone)]
pub(crate) struct Template {
    pub(crate) node: Node,
    pub(crate) parent: Option<usize>,
    /// Its mesh and its look.
    pub(crate) drawing: Option<(usize, usize)>,
    pub(crate) skin: Option<usize>,
}

impl Template {
    pub(crate) fn new(node: Node, parent: Option<usize>) -> Self {
        Self { node, parent, drawing: None, skin: None }
    }
}

impl Model {
    /// Loads a `.gltf` or `.glb` file with the default [`Options`].
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::load_with(path, &Options::default())
    }

    /// Loads a `.gltf` or `.glb` file.
    pub fn load_with(path: impl AsRef<Path>, options: &Options) -> Result<Self, Error> {
        let (path, mut budget) = (path.as_ref(), Budget::new(options));
        let folder = options.folder.as_deref().or(path.parent());
        let model = files::read(path, &mut budget).and_then(|bytes| Self::decode(path, &bytes, folder, budget));
        model.map_err(|fault| fault.in_file(path))
    }

    /// Decodes the contents of a `.gltf` or `.glb` file, which errors call `name`. Other files are read only if the
    /// options give a [`folder`](Options::folder).
    pub fn from_bytes(name: impl AsRef<Path>, bytes: &[u8], options: &Options) -> Result<Self, Error> {
        let (name, folder, mut budget) = (name.as_ref(), options.folder.as_deref(), Budget::new(options));
        let model = budget.input(bytes.len() as u64).and_then(|()| Self::decode(name, bytes, folder, budget));
        model.map_err(|fault| fault.in_file(name))
    }

    /// Its animations, in the file's order.
    pub fn clips(&self) -> &[Clip] {
        &self.rig.clips
    }

    /// The buffer and image files that it was read from, beside its own.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    fn decode(file: &Path, bytes: &[u8], folder: Option<&Path>, mut budget: Budget) -> Result<Self> {
        let (budget, mut files) = (&mut budget, Files::new(folder));
        let (json, binary) = container::open(bytes, budget)?;
        let mut fetch =
            |uri: &Option<String>, budget: &mut Budget| uri.as_ref().map(|uri| files.fetch(uri, budget)).transpose();
        let fetched = each(&json.buffers, "buffers", |_, buffer| fetch(&buffer.uri, budget))?;
        let buffers = each(&json.buffers, "buffers", |index, buffer| {
            buffer_bytes(buffer, fetched[index].as_ref().map(|bytes| &bytes[..]).or(binary.filter(|_| index == 0)))
        })?;
        let document = Document { json: &json, buffers: &buffers };

        // Everything is counted first, so that a file past a limit is refused before it has cost much.
        let plan = Plan::new(document, budget)?;
        let animations =
            each(&json.animations, "animations", |_, given| Animation::open(document, given, &plan.spots, budget))?;
        let fetch_image = |&index| follow(&json.images, "images", index, |image| fetch(&image.uri, budget));
        let image_files: Vec<_> = plan.images.values.iter().map(fetch_image).collect::<Result<_>>()?;
        let (encoded, images) = measure_images(document, &plan.images.values, &image_files, budget)?;

        let (textures, (meshes, clips)) = rayon::join(
            || in_parallel(&encoded, |_, (part, bytes)| images::decode(bytes).within(part)),
            || {
                let meshes = in_parallel(&plan.geometries.values, |_, (part, geometry)| geometry.decode().within(part));
                (meshes, in_parallel(&animations, |index, it| it.decode().within(format_args!("animations[{index}]"))))
            },
        );
        let (textures, meshes, clips) = (textures?, meshes?, clips?);
        check_joints(&plan, &meshes)?;
        let rig = Rig { templates: plan.templates, skins: plan.skins.values, clips };
        let files = files.into_paths();
        Ok(Self { file: file.into(), files, textures, images, looks: plan.looks.values, meshes, rig })
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Model").field("file", &self.file).finish_non_exhaustive()
    }
}

/// Maps every entry of one of the file's lists.
fn each<'a, T, U>(list: &'a [T], name: &str, mut map: impl FnMut(usize, &'a T) -> Result<U>) -> Result<Vec<U>> {
    (0..list.len()).map(|index| follow(list, name, index, |entry| map(index, entry))).collect()
}

/// Maps jobs on all cores. Of several faults the first is given, whichever thread was faster.
fn in_parallel<T: Sync, U: Send>(jobs: &[T], map: impl Fn(usize, &T) -> Result<U> + Sync) -> Result<Vec<U>> {
    let results: Vec<_> = jobs.par_iter().with_max_len(1).enumerate().map(|(index, job)| map(index, job)).collect();
    results.into_iter().collect()
}

fn buffer_bytes<'a>(buffer: &json::Buffer, bytes: Option<&'a [u8]>) -> Result<&'a [u8]> {
    let (bytes, length) = (bytes.ok_or("has neither a URI nor a binary chunk")?, buffer.byte_length);
    Ok(bytes.get(..length).ok_or_else(|| format!("is truncated: it has {} of {length} bytes", bytes.len()))?)
}

/// An image's name in errors, and its file.
type Encoded<'a> = (String, &'a [u8]);

/// The distinct images among those in use, and the place of each used one among them.
fn measure_images<'a>(
    document: Document<'a>,
    used: &[usize],
    files: &'a [Option<Arc<Vec<u8>>>],
    budget: &mut Budget,
) -> Result<(Vec<Encoded<'a>>, Vec<usize>)> {
    let mut distinct = Table::default();
    let mut places = Vec::new();
    for (&index, file) in used.iter().zip(files) {
        let (image, part) = (&document.json.images[index], format!("images[{index}]"));
        let bytes = match (file, image.buffer_view) {
            (Some(file), _) => &file[..],
            (None, Some(view)) => document.view(view).within(&part)?,
            (None, None) => return Err("has neither a URI nor a buffer view").within(part),
        };
        let measure = || images::measure(bytes, budget).within(&part).map(|()| (part, bytes));
        places.push(distinct.place(bytes.as_ptr_range(), measure)?);
    }
    Ok((distinct.values, places))
}

fn check_joints(plan: &Plan, meshes: &[Mesh]) -> Result<()> {
    let highest = Vec::from_iter(meshes.iter().map(|mesh| mesh.joints.as_flattened().iter().max().copied()));
    for template in &plan.templates {
        if let (Some((mesh, _)), Some(skin)) = (template.drawing, template.skin)
            && let Some(joint) = highest[mesh]
        {
            let (count, (part, _)) = (plan.skins.values[skin].len(), &plan.geometries.values[mesh]);
            require(usize::from(joint) < count, format_args!("uses joint {joint} of a skin with {count}"))
                .within(part)?;
        }
    }
    Ok(())
}
