//! Noticing that files were saved.
//!
//! It looks at their lengths and times now and then. Unlike the system's notifications, that also works on network
//! drives, for files that do not exist yet, and with editors that replace a file rather than write to it.

use std::{collections::HashMap, path::PathBuf, time::Duration};

use super::input::{Stamp, stamp};

#[derive(Default)]
pub(super) struct Watch {
    stamps: HashMap<PathBuf, Stamp>,
    is_changing: bool,
}

impl Watch {
    /// How often to [`poll`](Self::poll).
    pub(super) const PERIOD: Duration = Duration::from_millis(100);

    /// Also watches these. One that is watched already keeps its stamp, so a save during a reload is not missed.
    pub(super) fn add(&mut self, files: &[PathBuf]) {
        for file in files {
            self.stamps.entry(file.clone()).or_insert_with(|| stamp(file));
        }
    }

    /// Whether a file changed, and all have since stood still for a period, so that none is half written.
    pub(super) fn poll(&mut self) -> bool {
        let was_changing = std::mem::take(&mut self.is_changing);
        for (file, known) in &mut self.stamps {
            self.is_changing |= std::mem::replace(known, stamp(file)) != *known;
        }
        was_changing && !self.is_changing
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_save_is_reported_once_when_it_is_over() {
        let folder = tempfile::tempdir().unwrap();
        let (files, mut watch) = ([folder.path().join("not there yet")], Watch::default());
        watch.add(&files);
        assert!(!watch.poll());
        for text in ["half", "the whole"] {
            std::fs::write(&files[0], text).unwrap();
            watch.add(&files);
            assert!(!watch.poll());
        }
        assert_eq!([watch.poll(), watch.poll()], [true, false]);
    }
}
