//! Any text is refused with a report that is safe to print, or gives a stage whose views can be drawn. The files in
//! `assets/` make a good corpus.

#![no_main]

use manyview_cli::{Stage, printable};

libfuzzer_sys::fuzz_target!(|text: &str| {
    match Stage::parse(text, "no-such-folder/fuzz.toml") {
        Ok(stage) => {
            for view in &stage.views {
                view.validate(&stage.scene).expect("a view that is read is valid");
            }
        }
        Err(error) => assert_eq!(printable(&error.to_string()), error.to_string()),
    }
});
