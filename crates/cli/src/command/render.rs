//! `manyview render`.

use std::{
    io::{self, Write},
    path::PathBuf,
};

use anyhow::{Context, Result, ensure};
use manyview::{FrameStats, Headless, Outputs, PixelRect, ViewStats};
use manyview_cli::printable;
use serde_json::{Value, json};

use super::{Adapter, input::Input, output};

/// Draws one frame to a PNG file, without a display
#[derive(clap::Args)]
pub(crate) struct Render {
    #[command(flatten)]
    input: Input,
    /// Where to write the picture
    #[arg(short, long, value_name = "OUT.png")]
    output: PathBuf,
    /// Also write each pixel's distance along the camera's axis
    #[arg(long, value_name = "D.npy")]
    depth: Option<PathBuf>,
    /// Also write which [[node]] table each pixel shows, counted from 1
    #[arg(long, value_name = "I.npy")]
    ids: Option<PathBuf>,
    /// Also write each pixel's normal in the world
    #[arg(long, value_name = "N.npy")]
    normals: Option<PathBuf>,
    /// Print the frame's statistics as JSON
    #[arg(long)]
    stats: bool,
    #[command(flatten)]
    adapter: Adapter,
}

impl Render {
    pub(crate) fn run(self) -> Result<()> {
        let extension = self.output.extension().unwrap_or_default().to_ascii_lowercase();
        let is_misnamed = ["jpg", "jpeg", "webp", "gif", "bmp", "tif", "tiff", "exr", "hdr", "toml", "glb", "gltf"];
        let is_misnamed = is_misnamed.iter().any(|other| extension == *other);
        ensure!(!is_misnamed, "cannot write {:?}: the picture is a PNG file", self.output);

        let mut stage = self.input.open()?;
        let arrays = [(Outputs::DEPTH, &self.depth), (Outputs::IDS, &self.ids), (Outputs::NORMALS, &self.normals)];
        let arrays = arrays.into_iter().filter_map(|(kind, path)| Some((kind, path.as_deref()?)));
        let (kinds, paths): (Vec<_>, Vec<_>) = [(Outputs::COLOR, &*self.output)].into_iter().chain(arrays).unzip();
        output::check(&paths, &stage.files)?;

        let mut headless = Headless::on(&self.adapter.open()?, stage.size, kinds.iter().copied().collect())?;
        headless.background = Some(stage.background);
        stage.check_shaders(headless.renderer())?;
        let stats = headless.render(&mut stage.scene, &stage.views).map_err(|error| stage.explain(&error))?.clone();

        let [width, height] = stage.size;
        let encode = |kind| match kind {
            Outputs::DEPTH => output::npy(&[height, width], &headless.read_depth()?.pixels),
            Outputs::IDS => output::npy(&[height, width], &headless.read_ids()?.pixels),
            Outputs::NORMALS => output::npy(&[height, width, 3], headless.read_normals()?.pixels.as_flattened()),
            _ => Ok(headless.read()?.to_png()?),
        };
        let contents = kinds.into_iter().map(encode).collect::<Result<Vec<_>>>()?;
        let staged = output::Staged::new(paths.into_iter().zip(contents))?;
        if self.stats {
            let printed = writeln!(io::stdout(), "{}", printable(&to_json(&stats).to_string()));
            output::unless_closed(printed).context("cannot print the statistics")?;
        }
        staged.commit()
    }
}

fn to_json(stats: &FrameStats) -> Value {
    let view = |view: &ViewStats| {
        let PixelRect { x, y, width, height } = view.pixel_rect;
        json!({
            "id": view.id.as_str(),
            "pixel_rect": [x, y, width, height],
            "drawn": view.drawn,
            "culled": view.culled,
            "layer_filtered": view.layer_filtered,
            "portals": view.portals,
        })
    };
    json!({
        "render_list_builds": stats.render_list_builds,
        "render_passes": stats.render_passes,
        "draw_calls": stats.draw_calls,
        "uploaded_bytes": stats.uploaded_bytes,
        "texture_binds": stats.texture_binds,
        "shadow_maps": stats.shadow_maps,
        "posed_meshes": stats.posed_meshes,
        "non_finite_nodes": stats.non_finite_nodes,
        "views": Vec::from_iter(stats.views.iter().map(view)),
    })
}
