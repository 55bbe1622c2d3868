//! The faults of a stage that only a renderer can find, traced back to their lines.

use std::{collections::HashSet, sync::Arc};

use manyview::{Effect, RenderError, Renderer, ViewError};
use toml::de::DeTable;

use super::{
    Stage, StageError,
    error::{Fault, Source},
    table::Value,
    viewports::{VIEWPORT, refusal},
};

impl Stage {
    /// Compiles its WGSL files, also those of things that are out of sight.
    pub fn check_shaders(&self, renderer: &mut Renderer) -> Result<(), StageError> {
        for effect in self.views.iter().flat_map(|view| &view.post_processing) {
            if let Effect::Custom { wgsl, .. } = effect {
                renderer.check_effect(effect).map_err(|error| self.in_shader(wgsl, &error))?;
            }
        }
        let mut checked = HashSet::new();
        for material in self.scene.nodes().filter_map(|(_, node)| self.scene.material(node.material?)) {
            if let Some(shader) = material.shader.as_ref().filter(|shader| checked.insert(Arc::as_ptr(&shader.wgsl))) {
                renderer.check_material(material).map_err(|error| self.in_shader(&shader.wgsl, &error))?;
            }
        }
        Ok(())
    }

    /// A renderer's refusal of this stage, with the lines of the view that is at fault if there is one.
    pub fn explain(&self, error: &RenderError) -> StageError {
        let in_view = if let RenderError::View(error) = error { self.in_view(error) } else { None };
        in_view.unwrap_or_else(|| {
            let path = self.files.first().cloned().unwrap_or_default();
            StageError::whole(&path, format_args!("cannot draw {path:?}: {error}"))
        })
    }

    fn in_view(&self, error: &ViewError) -> Option<StageError> {
        let source = self.source.as_ref()?;
        let document = DeTable::parse(&source.text).ok()?;
        let index = self.views.iter().position(|view| view.id == error.id)?;
        let table = Value::of(document.get_ref(), "viewport")?.items().ok()?.nth(index)?.table(VIEWPORT).ok()?;
        Some(source.error(&refusal(&table, error).of_view(error.id.as_str()), self.files.clone()))
    }

    fn in_shader(&self, wgsl: &Arc<str>, error: &RenderError) -> StageError {
        let path = self.shaders.iter().find_map(|(path, text)| Arc::ptr_eq(text, wgsl).then_some(path));
        let (Some(path), RenderError::Shader(fault)) = (path, error) else { return self.explain(error) };
        let mut lines = wgsl.split_inclusive('\n');
        let start: usize = lines.by_ref().take(fault.line.unwrap_or(1).saturating_sub(1) as usize).map(str::len).sum();
        let span = start..start + lines.next().map_or(0, |line| line.trim_end().len());
        let source = Source { path: path.clone(), text: wgsl.to_string() };
        source.error(&Fault::new(span, &fault.message), self.files.clone())
    }
}
