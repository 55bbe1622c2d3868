//! Typed access to TOML's tables and values, which keeps their places in the file.
//!
//! Keys are read where they are used, rather than deserialised into a copy of the library's types first. So any refusal
//! can point at its line, and a table knows which of its keys had no effect.

use std::{cell::Cell, fmt, ops::Range};

use manyview::{Color, SceneError, glam::Vec3};
use toml::{
    Spanned,
    de::{DeTable, DeValue},
};

use super::error::{Fault, Result};

/// A kind of table: what messages call it, and its keys, of which there are at most 64.
#[derive(Clone, Copy)]
pub(super) struct Schema {
    pub(super) name: &'static str,
    pub(super) keys: &'static [&'static str],
}

/// A table with no unknown key.
pub(super) struct Table<'a> {
    schema: Schema,
    entries: &'a DeTable<'a>,
    pub(super) span: Range<usize>,
    /// A bit for each of the schema's keys that was asked for.
    asked: Cell<u64>,
}

impl<'a> Table<'a> {
    pub(super) fn new(schema: Schema, entries: &'a DeTable<'a>, span: Range<usize>) -> Result<Self> {
        let unknown = entries.keys().filter(|key| !schema.keys.contains(&key.get_ref().as_ref()));
        if let Some(key) = unknown.min_by_key(|key| key.span().start) {
            let message = format!("unknown key `{}` in {}", key.get_ref().escape_debug(), schema.name);
            return Err(Fault::new(key.span(), message).offer(key.get_ref(), schema.keys.iter().copied()));
        }
        Ok(Self { schema, entries, span, asked: Cell::new(0) })
    }

    pub(super) fn value(&self, key: &str) -> Option<Value<'a>> {
        let value = self.entries.get(key)?;
        let index = self.schema.keys.iter().position(|&known| known == key)?;
        self.asked.update(|asked| asked | 1 << index);
        Some(Value { key: self.schema.keys[index], inner: value })
    }

    pub(super) fn needed(&self, key: &str) -> Result<Value<'a>> {
        self.value(key).ok_or_else(|| self.fault(key, format_args!("{} needs `{key}`", self.schema.name)))
    }

    pub(super) fn get<T: FromValue<'a>>(&self, key: &str) -> Result<Option<T>> {
        self.value(key).map(Value::to).transpose()
    }

    pub(super) fn or<T: FromValue<'a>>(&self, key: &str, default: T) -> Result<T> {
        Ok(self.get(key)?.unwrap_or(default))
    }

    /// Overwrites `field` if the table has `key`.
    pub(super) fn set<T: FromValue<'a>>(&self, key: &str, field: &mut T) -> Result<()> {
        self.get(key).map(|value| value.into_iter().for_each(|value| *field = value))
    }

    pub(super) fn choice<T: Copy>(&self, key: &str, choices: &[(&str, T)]) -> Result<Option<T>> {
        self.value(key).map(|value| value.choice(choices)).transpose()
    }

    /// The tables in the list under `key`, of which there may be `most`.
    pub(super) fn tables(&self, key: &str, schema: Schema, most: usize) -> Result<Vec<Self>> {
        let Some(list) = self.value(key) else { return Ok(Vec::new()) };
        let items = list.items().map_err(|fault| fault.help(format_args!("each item is {}", schema.name)))?;
        match items.clone().nth(most) {
            Some(extra) => Err(extra.fault(format_args!("`{key}` may list at most {most} tables"))),
            None => items.map(|item| item.table(schema)).collect(),
        }
    }

    /// Refuses a table that has both keys.
    pub(super) fn either(&self, one: &str, other: &str) -> Result<()> {
        match self.entries.get(one).zip(self.entries.get(other)) {
            Some((first, second)) => {
                Err(Fault::new(second.span(), format_args!("give `{one}` or `{other}`, not both"))
                    .and(first.span(), "the other one"))
            }
            None => Ok(()),
        }
    }

    /// A fault in the value of `key`, or in the table if it has no such key.
    pub(super) fn fault(&self, key: &str, message: impl fmt::Display) -> Fault {
        Fault::new(self.entries.get(key).map_or_else(|| self.span.clone(), Spanned::span), message)
    }

    /// The scene's refusal of what this table describes, in terms of the table's keys.
    pub(super) fn refusal(&self, error: SceneError) -> Fault {
        let SceneError::Invalid { field, rule } = &error else { return Fault::new(self.span.clone(), error) };
        let key = match field.rsplit(':').next().unwrap_or(field) {
            "base_color" | "ambient" => "color",
            "alpha_mode" => "alpha_cutoff",
            "map_size" => "shadow_map_size",
            key => key,
        };
        self.fault(key, format_args!("`{key}` {rule}"))
    }

    /// A fault for each key that nothing has asked for; `because` says what kind of thing the table describes.
    pub(super) fn idle_keys(&self, because: &str) -> impl Iterator<Item = Fault> {
        let is_idle = |key: &str| {
            let index = self.schema.keys.iter().position(|&known| known == key);
            index.is_some_and(|index| self.asked.get() & 1 << index == 0)
        };
        let idle = self.entries.keys().filter(move |key| is_idle(key.get_ref()));
        idle.map(move |key| Fault::new(key.span(), format_args!("`{}` has no effect {because}", key.get_ref())))
    }
}

/// A key's value, or an item of it.
#[derive(Clone, Copy)]
pub(super) struct Value<'a> {
    key: &'static str,
    inner: &'a Spanned<DeValue<'a>>,
}

impl<'a> Value<'a> {
    pub(super) fn of(entries: &'a DeTable<'a>, key: &'static str) -> Option<Self> {
        entries.get(key).map(|inner| Self { key, inner })
    }

    pub(super) fn span(self) -> Range<usize> {
        self.inner.span()
    }

    pub(super) fn fault(self, message: impl fmt::Display) -> Fault {
        Fault::new(self.span(), message)
    }

    pub(super) fn expected(self, what: impl fmt::Display) -> Fault {
        self.fault(format_args!("`{}` needs {what} here", self.key))
    }

    pub(super) fn to<T: FromValue<'a>>(self) -> Result<T> {
        T::from_value(self)
    }

    pub(super) fn as_str(self) -> Option<&'a str> {
        self.inner.get_ref().as_str()
    }

    pub(super) fn items(self) -> Result<impl ExactSizeIterator<Item = Self> + Clone> {
        let items = self.inner.get_ref().as_array().ok_or_else(|| self.expected("a list"))?;
        Ok(items.iter().map(move |inner| Self { inner, ..self }))
    }

    pub(super) fn table(self, schema: Schema) -> Result<Table<'a>> {
        Table::new(schema, self.inner.get_ref().as_table().ok_or_else(|| self.expected("a table"))?, self.span())
    }

    pub(super) fn choice<T: Copy>(self, choices: &[(&str, T)]) -> Result<T> {
        let given: &str = self.to()?;
        choices.iter().find_map(|&(name, value)| (name == given).then_some(value)).ok_or_else(|| {
            self.fault(format_args!("unknown {} {given:?}", self.key))
                .offer(given, choices.iter().map(|choice| choice.0))
        })
    }

    /// An integer or a float, finite or not.
    fn number(self) -> Option<f64> {
        match self.inner.get_ref() {
            DeValue::Integer(whole) => i128::from_str_radix(whole.as_str(), whole.radix()).ok().map(|n| n as f64),
            DeValue::Float(float) => float.as_str().parse().ok(),
            _ => None,
        }
    }
}

/// What a value can be read as.
pub(super) trait FromValue<'a>: Sized {
    fn from_value(value: Value<'a>) -> Result<Self>;
}

impl FromValue<'_> for bool {
    fn from_value(value: Value<'_>) -> Result<Self> {
        value.inner.get_ref().as_bool().ok_or_else(|| value.expected("`true` or `false`, without quotes,"))
    }
}

impl<'a> FromValue<'a> for &'a str {
    fn from_value(value: Value<'a>) -> Result<Self> {
        value.as_str().ok_or_else(|| value.expected("a string in quotes"))
    }
}

impl FromValue<'_> for f32 {
    fn from_value(value: Value<'_>) -> Result<Self> {
        let number = value.number().ok_or_else(|| value.expected("a number"))? as Self;
        if number.is_finite() { Ok(number) } else { Err(value.expected("a finite number, within 3.4e38 of 0,")) }
    }
}

/// A distance that may be `inf`.
pub(super) struct Reach(pub(super) f32);

impl FromValue<'_> for Reach {
    fn from_value(value: Value<'_>) -> Result<Self> {
        if value.number() == Some(f64::INFINITY) { Ok(Self(f32::INFINITY)) } else { value.to().map(Self) }
    }
}

fn whole_number(value: Value<'_>, least: f64, most: f64) -> Result<f64> {
    let number = value.number().filter(|number| number.fract() == 0.0 && (least..=most).contains(number));
    number.ok_or_else(|| value.expected(format_args!("a whole number from {least} to {most}")))
}

impl FromValue<'_> for u32 {
    fn from_value(value: Value<'_>) -> Result<Self> {
        whole_number(value, 0.0, Self::MAX.into()).map(|number| number as Self)
    }
}

impl FromValue<'_> for i16 {
    fn from_value(value: Value<'_>) -> Result<Self> {
        whole_number(value, Self::MIN.into(), Self::MAX.into()).map(|number| number as Self)
    }
}

/// The side of a picture, in pixels.
#[derive(Clone, Copy, Default)]
struct Side(u32);

impl FromValue<'_> for Side {
    fn from_value(value: Value<'_>) -> Result<Self> {
        whole_number(value, 1.0, super::Stage::MAX_SIDE.into()).map(|number| Self(number as u32))
    }
}

/// The width and the height of a picture.
pub(super) struct Size(pub(super) [u32; 2]);

impl FromValue<'_> for Size {
    fn from_value(value: Value<'_>) -> Result<Self> {
        value.to().map(|sides: [Side; 2]| Self(sides.map(|side| side.0)))
    }
}

impl<'a, T: FromValue<'a> + Copy + Default, const N: usize> FromValue<'a> for [T; N] {
    fn from_value(value: Value<'a>) -> Result<Self> {
        let items = value.items().ok().filter(|items| items.len() == N);
        let items = items.ok_or_else(|| value.expected(format_args!("a list of {N} numbers")))?;
        let mut array = [T::default(); N];
        for (slot, item) in array.iter_mut().zip(items) {
            *slot = item.to()?;
        }
        Ok(array)
    }
}

impl FromValue<'_> for Vec3 {
    fn from_value(value: Value<'_>) -> Result<Self> {
        value.to().map(Self::from_array)
    }
}

impl FromValue<'_> for Color {
    fn from_value(value: Value<'_>) -> Result<Self> {
        match (value.as_str(), value.items().map_or(0, |items| items.len())) {
            (Some(css), _) => Self::css(css).map_err(|error| value.fault(error)),
            (_, 3) => value.to::<[f32; 3]>().map(Self::from),
            (_, 4) => value.to::<[f32; 4]>().map(Self::from),
            _ => Err(value.expected("a colour, which is [r, g, b], [r, g, b, a] or a CSS string,")),
        }
    }
}
