//! Looking things up by the names that a stage gives them.

use std::collections::HashMap;

use super::{error::Result, table::Value};

/// Named things of one kind. A name may be given twice until something refers to it.
pub(super) struct Names<'a, T> {
    kind: &'static str,
    bearers: HashMap<&'a str, Vec<(Value<'a>, T)>>,
}

impl<'a, T: Copy + PartialEq> Names<'a, T> {
    pub(super) fn new(kind: &'static str) -> Self {
        Self { kind, bearers: HashMap::new() }
    }

    pub(super) fn add(&mut self, name: Value<'a>, thing: T) -> Result<()> {
        self.bearers.entry(name.to()?).or_default().push((name, thing));
        Ok(())
    }

    pub(super) fn add_unique(&mut self, name: Value<'a>, thing: T) -> Result<()> {
        let text: &str = name.to()?;
        match self.bearers.get(text) {
            Some(earlier) => Err(name
                .fault(format_args!("there is already a {} called {text:?}", self.kind))
                .and(earlier[0].0.span(), "the first one")),
            None => self.add(name, thing),
        }
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &'a str> {
        self.bearers.keys().copied()
    }

    pub(super) fn contains(&self, name: &str) -> bool {
        self.bearers.contains_key(name)
    }

    /// The one thing that `name` refers to. If `asker` shares its name with another, it means the other.
    pub(super) fn find(&self, name: Value<'a>, asker: Option<T>) -> Result<T> {
        let (text, kind): (&str, _) = (name.to()?, self.kind);
        let unknown = || name.fault(format_args!("no {kind} is called {text:?}")).suggest(text, self.names());
        let bearers = self.bearers.get(text).ok_or_else(unknown)?;
        let mut others = bearers.iter().filter(|(_, thing)| Some(*thing) != asker);
        match (others.next().unwrap_or(&bearers[0]), others.next()) {
            (&(_, thing), None) => Ok(thing),
            ((first, _), Some((second, _))) => Err(name
                .fault(format_args!("{text:?} is ambiguous: more than one {kind} has that name"))
                .and(first.span(), "one")
                .and(second.span(), "another")),
        }
    }
}
