//! Why a scene refuses an edit, and a renderer a view.

use crate::ViewId;

/// Why an edit was refused. The scene is as it was before the call.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SceneError {
    /// A handle names something that was removed, or that belongs to another scene.
    #[error("the {0} was removed, or belongs to another scene")]
    Stale(&'static str),
    /// The new parent is the node itself or one of its descendants.
    #[error("a node cannot be its own ancestor")]
    Cycle,
    /// A layer was named when all 64 had names.
    #[error("cannot add the layer {0:?}: a scene has at most 64")]
    TooManyLayers(String),
    /// A string is no CSS colour.
    #[error("{0:?} is not a CSS colour")]
    Color(String),
    /// A field breaks a rule.
    #[error("`{field}` {rule}")]
    Invalid {
        /// The type and its field, as in `Mesh::indices`.
        field: &'static str,
        /// The rule that the value breaks.
        rule: String,
    },
}

/// `Ok` if `holds`, else [`SceneError::Invalid`].
pub(crate) fn require(holds: bool, field: &'static str, rule: impl std::fmt::Display) -> Result<(), SceneError> {
    if holds { Ok(()) } else { Err(SceneError::Invalid { field, rule: rule.to_string() }) }
}

/// Whether `value` is finite and not negative.
pub(crate) fn is_amount(value: f32) -> bool {
    (0.0..f32::INFINITY).contains(&value)
}

/// Whether `value` lies in [0, 1].
pub(crate) fn is_fraction(value: f32) -> bool {
    (0.0..=1.0).contains(&value)
}

/// Why a [`Viewport`](crate::Viewport) cannot be drawn.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("view {id:?}: `{field}` {rule}")]
#[non_exhaustive]
pub struct ViewError {
    /// The view's id.
    pub id: ViewId,
    /// The viewport's field that is at fault.
    pub field: &'static str,
    /// The rule that the value breaks.
    pub rule: String,
}

impl ViewError {
    /// The error for `field` of the view `id`; `rule` reads on from the field's name.
    pub fn new(id: &ViewId, field: &'static str, rule: impl std::fmt::Display) -> Self {
        Self { id: id.clone(), field, rule: rule.to_string() }
    }
}
