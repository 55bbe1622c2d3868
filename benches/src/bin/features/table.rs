//! Markdown tables.

use std::fmt::Display;

/// A table that is printed row by row, and ends when it is dropped.
pub(crate) struct Table<const COLUMNS: usize>([usize; COLUMNS]);

impl<const COLUMNS: usize> Table<COLUMNS> {
    pub(crate) fn new(title: &str, setting: &str, headings: [&str; COLUMNS]) -> Self {
        let widths = headings.map(|heading| heading.chars().count().max(9));
        let table = Self(widths);
        println!("### {title}\n\n{setting}\n");
        table.row(headings.each_ref().map(|heading| heading as _));
        table.row(widths.map(|width| "-".repeat(width - 1) + ":").each_ref().map(|rule| rule as _));
        table
    }

    pub(crate) fn row(&self, cells: [&dyn Display; COLUMNS]) {
        for (cell, width) in cells.into_iter().zip(self.0) {
            print!("| {:>width$} ", cell.to_string());
        }
        println!("|");
    }
}

impl<const COLUMNS: usize> Drop for Table<COLUMNS> {
    fn drop(&mut self) {
        println!();
    }
}

/// A measurement to three significant digits, or to the unit if it has more.
pub(crate) fn short(value: f64) -> String {
    let decimals = (2.0 - value.abs().log10().floor()).clamp(0.0, 3.0) as usize;
    format!("{value:.decimals$}")
}
