//! Compiles every Rust sample in the README and in the manual, and runs those that are not marked `no_run`.

#![cfg(doctest)]

macro_rules! pages {
    ($($name:ident)*) => {
        $(
            #[doc = include_str!(concat!("../docs/", stringify!($name), ".md"))]
            mod $name {}
        )*
    };
}

#[doc = include_str!("../README.md")]
mod readme {}

pages!(architecture command composing hosts interaction lighting limits materials models performance sensors stages viewports);
