//! Shader modules: one of the two programs, with a user's function or the default in front.

use std::{borrow::Cow, error::Error, sync::Arc};

use manyview_shaders::{DEFAULT_EFFECT, DEFAULT_SURFACE, POST, SCENE};
use wgpu::naga::{self, Span};

use super::Context;
use crate::{RenderError, ShaderError};

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Source {
    Scene(Option<Arc<str>>),
    Post(Option<Arc<str>>),
}

impl Source {
    pub(crate) fn users(&self) -> Option<&Arc<str>> {
        let (Self::Scene(users) | Self::Post(users)) = self;
        users.as_ref()
    }

    pub(crate) fn compile(&self, gpu: &mut Context) -> Result<wgpu::ShaderModule, RenderError> {
        let (default, program, function) = match self {
            Self::Scene(_) => (DEFAULT_SURFACE, SCENE, "fn surface(at: SurfacePoint, given: Surface) -> Surface"),
            Self::Post(_) => (DEFAULT_EFFECT, POST, "fn effect(pixel: vec2i) -> vec4f"),
        };
        let front = self.users().map_or(default, |wgsl| wgsl.trim_start_matches('\u{feff}'));
        let text = [front, "\n", program].concat();
        if self.users().is_some() {
            check(&text, front.len(), function)?;
        }
        let descriptor = wgpu::ShaderModuleDescriptor {
            label: Some("manyview"),
            source: wgpu::ShaderSource::Wgsl(Cow::Owned(text)),
        };
        gpu.catching(|device| device.create_shader_module(descriptor))
            .map_err(|message| ShaderError { line: None, message }.into())
    }
}

/// Parses and validates `text`, of which the user wrote the first `users_length` bytes.
fn check(text: &str, users_length: usize, function: &str) -> Result<(), ShaderError> {
    let locate = |spans: &mut dyn Iterator<Item = Span>, message: String| {
        let mut in_users = spans.filter(|span| span.to_range().is_some_and(|range| range.start < users_length));
        match in_users.next() {
            Some(span) => ShaderError { line: Some(span.location(text).line_number), message },
            None => ShaderError {
                line: None,
                message: format!("it must close each bracket and define `{function}` ({message})"),
            },
        }
    };
    let module = naga::front::wgsl::parse_str(text)
        .map_err(|error| locate(&mut error.labels().map(|(span, _)| span), error.message().into()))?;
    let mut validator =
        naga::valid::Validator::new(naga::valid::ValidationFlags::all(), naga::valid::Capabilities::all());
    validator.validate(&module).map(drop).map_err(|error| {
        let causes = std::iter::successors(Some(error.as_inner() as &dyn Error), |cause| (*cause).source());
        let message = causes.map(ToString::to_string).collect::<Vec<_>>().join(": ");
        // The last span is the narrowest.
        locate(&mut error.spans().map(|(span, _)| *span).collect::<Vec<_>>().into_iter().rev(), message)
    })
}
