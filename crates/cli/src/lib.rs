//! Reads stage files, which describe a manyview scene and its views in TOML. The `manyview` command draws them.
//!
//! ```
//! let text = r#"
//!     node = [{ shape = "box", color = "tomato" }]
//!     camera = [{ name = "main", position = [0, 2, 4], look_at = [0, 0, 0] }]
//!     viewport = [{ id = "whole", camera = "main" }]
//! "#;
//! let stage = manyview_cli::Stage::parse(text, "box.toml")?;
//! assert_eq!(stage.views[0].id, "whole");
//! # Ok::<(), manyview_cli::StageError>(())
//! ```

mod stage;

pub use stage::{Stage, StageError, printable};
