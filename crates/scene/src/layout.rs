//! Cutting a canvas into rectangles for viewports.
//!
//! Every pane is whole pixels, and neighbours get their shared edge from the same number, so nesting adds no error.

use std::iter::repeat_n;

use glam::{DVec2, Vec2};

use crate::{Canvas, PixelRect, Rect, error::is_amount, pixel_rect};

/// A rectangle of whole pixels that can be cut into smaller ones; start from [`Canvas::pane`].
///
/// Lengths are in logical pixels, and panes come in reading order. A length or a weight that is negative or not finite
/// counts as 0, and what has no room is empty.
///
/// ```
/// # use manyview_scene::*;
/// # let camera = Scene::new().add(Node::camera(Camera::default()))?;
/// let window = Canvas::window([1280, 720], 2.0).pane();
/// let [list, main] = window.columns([Span::Fixed(100.0), Span::Weight(1.0)], 4.0);
/// let map = main.inset(Corner::TopRight, [80.0, 80.0], 10.0);
/// assert_eq!(map.pixels(), PixelRect::new(1100, 540, 160, 160));
/// let views = [Viewport::new("main", camera, main), Viewport::new("map", camera, map)];
/// # Ok::<(), SceneError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pane {
    canvas: Canvas,
    pixels: PixelRect,
}

/// The width of a column or the height of a row. A plain number is a weight.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Span {
    /// A share of what the gaps and the fixed spans leave.
    Weight(f32),
    /// So many logical pixels, as far as there is room.
    Fixed(f32),
}

impl From<f32> for Span {
    fn from(weight: f32) -> Self {
        Self::Weight(weight)
    }
}

/// A corner of a pane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Corner {
    /// The top-left one.
    TopLeft,
    /// The top-right one.
    TopRight,
    /// The bottom-left one.
    BottomLeft,
    /// The bottom-right one.
    BottomRight,
}

/// The direction in which a pane is cut.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Split {
    /// Into columns.
    SideBySide,
    /// Into rows.
    Stacked,
}

/// A split screen; see [`Pane::players`]. Its panes and dividers together cover each pixel once.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Players {
    whole: Pane,
    count: usize,
    split: Split,
    gap: f32,
}

impl From<Pane> for Rect {
    fn from(pane: Pane) -> Self {
        pane.pixels.into()
    }
}

impl Canvas {
    /// All of the canvas, to be cut into panes.
    pub fn pane(self) -> Pane {
        Pane { canvas: self, pixels: PixelRect::of_size(self.size_px()) }
    }
}

impl Pane {
    /// Its physical pixels, from the canvas's bottom-left corner.
    pub fn pixels(self) -> PixelRect {
        self.pixels
    }

    /// Whether a pointer, in physical pixels from the canvas's top-left corner, is over it.
    pub fn contains(self, pointer: impl Into<Vec2>) -> bool {
        self.canvas.covers(self.pixels, 0.0, pointer.into())
    }

    /// Columns from left to right, `gap` apart.
    pub fn columns<const N: usize>(self, spans: [impl Into<Span>; N], gap: f32) -> [Self; N] {
        self.cut_array(Split::SideBySide, spans.map(Into::into), gap)
    }

    /// Rows from top to bottom, `gap` apart.
    pub fn rows<const N: usize>(self, spans: [impl Into<Span>; N], gap: f32) -> [Self; N] {
        self.cut_array(Split::Stacked, spans.map(Into::into), gap)
    }

    /// Equal cells, row by row.
    pub fn grid(self, columns: usize, rows: usize, gap: f32) -> impl Iterator<Item = Self> {
        self.table(repeat_n(1.0, columns), repeat_n(1.0, rows), gap)
    }

    /// The cells where any number of columns and rows cross, row by row.
    pub fn table(
        self,
        columns: impl IntoIterator<Item: Into<Span>, IntoIter: Clone>,
        rows: impl IntoIterator<Item: Into<Span>, IntoIter: Clone>,
        gap: f32,
    ) -> impl Iterator<Item = Self> {
        let columns = columns.into_iter().map(Into::into);
        let rows = self.cut(Split::Stacked, rows.into_iter().map(Into::into), gap);
        rows.flat_map(move |row| row.cut(Split::SideBySide, columns.clone(), gap))
    }

    /// A split screen with dividers `gap` wide. Two players get a half each, cut as `split` says; of three, the first
    /// keeps a half; four get a quarter each, and more fill further rows.
    pub fn players(self, count: usize, split: Split, gap: f32) -> Players {
        Players { whole: self, count, split: if count < 4 { split } else { Split::Stacked }, gap }
    }

    /// The gap between this column or row and the `next`, for drawing or dragging a divider.
    pub fn divider(self, next: Self) -> Self {
        let (this, next) = (self.pixels, next.pixels);
        if (this.y, this.height) == (next.y, next.height) && this.right() <= next.x {
            self.between(DVec2::new(this.right().into(), this.y.into()), DVec2::new(next.x.into(), this.top().into()))
        } else {
            self.between(DVec2::new(this.x.into(), next.top().into()), DVec2::new(this.right().into(), this.y.into()))
        }
    }

    /// What a margin on every side leaves.
    pub fn shrunk(self, margin: f32) -> Self {
        let margin = DVec2::splat(self.physical(margin)).min(self.size() / 2.0);
        self.between(self.min() + margin, self.min() + self.size() - margin)
    }

    /// A pane of `size` that keeps `margin` from the edges at a corner. It is cut down if it does not fit.
    pub fn inset(self, corner: Corner, size: impl Into<Vec2>, margin: f32) -> Self {
        let room = self.shrunk(margin);
        let size = DVec2::from(size.into().to_array().map(|side| self.physical(side))).min(room.size());
        let towards = match corner {
            Corner::TopLeft => DVec2::Y,
            Corner::TopRight => DVec2::ONE,
            Corner::BottomLeft => DVec2::ZERO,
            Corner::BottomRight => DVec2::X,
        };
        room.aligned(size, towards)
    }

    /// A pane at `position` from this one's top-left corner, as GUI toolkits give it. It may hang over the edges.
    pub fn part(self, position: impl Into<Vec2>, size: impl Into<Vec2>) -> Self {
        let (position, size) = (position.into().as_dvec2(), size.into().as_dvec2());
        let top_left = self.min() + self.size() * DVec2::Y;
        let place = |offset: DVec2| top_left + offset * DVec2::new(1.0, -1.0) * f64::from(self.canvas.scale_factor());
        self.between(place(position + size * DVec2::Y), place(position + size * DVec2::X))
    }

    /// The largest centred pane whose width is `aspect` times its height.
    pub fn letterbox(self, aspect: f32) -> Self {
        let (room, aspect) = (self.size(), amount(aspect));
        let size = if aspect > 0.0 { room.min(DVec2::new(room.y * aspect, room.x / aspect)) } else { DVec2::ZERO };
        self.aligned(size.map(whole), DVec2::splat(0.5))
    }

    /// The largest centred pane that is a whole multiple of `size_px` in physical pixels, for pixel art. Where even one
    /// such picture does not fit, it is [letterboxed](Self::letterbox).
    pub fn whole_multiple(self, size_px: [u32; 2]) -> Self {
        let times = |room: u32, side: u32| room.checked_div(side).unwrap_or(0);
        match times(self.pixels.width, size_px[0]).min(times(self.pixels.height, size_px[1])) {
            0 => self.letterbox(size_px[0] as f32 / size_px[1] as f32),
            times => self.aligned(size_px.map(|side| f64::from(side * times)).into(), DVec2::splat(0.5)),
        }
    }

    fn cut_array<const N: usize>(self, split: Split, spans: [Span; N], gap: f32) -> [Self; N] {
        let mut panes = self.cut(split, spans.into_iter(), gap);
        std::array::from_fn(|_| panes.next().unwrap_or(self))
    }

    fn cut(self, split: Split, spans: impl Iterator<Item = Span> + Clone, gap: f32) -> impl Iterator<Item = Self> {
        let (axis, gap) = (usize::from(split == Split::Stacked), self.physical(gap));
        // What each span takes, with the gap after it: in pixels (x) and in weight (y).
        let claims = spans.map(move |span| match span {
            Span::Weight(weight) => DVec2::new(gap, amount(weight)),
            Span::Fixed(length) => DVec2::new(gap + self.physical(length), 0.0),
        });
        let (length, total) = (self.size()[axis], claims.clone().sum::<DVec2>());
        let per_weight = if total.y > 0.0 { (length + gap - total.x).max(0.0) / total.y } else { 0.0 };
        claims.scan(DVec2::ZERO, move |claimed, claim| {
            let edge = |claimed: DVec2| claimed.x + claimed.y * per_weight;
            let start = edge(*claimed);
            *claimed += claim;
            let [start, end] = [start, edge(*claimed - DVec2::X * gap)].map(|edge| edge.min(length));
            let (mut min, mut max) = (self.min(), self.min() + self.size());
            match split {
                Split::SideBySide => (min.x, max.x) = (min.x + start, min.x + end),
                Split::Stacked => (min.y, max.y) = (max.y - end, max.y - start),
            }
            Some(self.between(min, max))
        })
    }

    /// A pane of a whole `size`, with the share `towards` of the spare room to its left and below it.
    fn aligned(self, size: DVec2, towards: DVec2) -> Self {
        let min = self.min() + (self.size() - size) * towards;
        self.between(min, min + size)
    }

    fn between(self, min: DVec2, max: DVec2) -> Self {
        let size = if min.is_finite() && max.is_finite() { max.map(whole) - min.map(whole) } else { DVec2::ZERO };
        let pixels = PixelRect::new(whole(min.x) as i32, whole(min.y) as i32, size.x as u32, size.y as u32);
        Self { pixels, ..self }
    }

    fn min(self) -> DVec2 {
        DVec2::new(self.pixels.x.into(), self.pixels.y.into())
    }

    fn size(self) -> DVec2 {
        self.pixels.size().map(f64::from).into()
    }

    /// A logical length in whole pixels, so that equal gaps stay equal.
    fn physical(self, logical: f32) -> f64 {
        whole(amount(logical) * f64::from(self.canvas.scale_factor()))
    }
}

impl Players {
    /// Each player's pane.
    pub fn panes(self) -> impl Iterator<Item = Pane> {
        self.bands().flat_map(move |(band, players)| self.share(band, players))
    }

    /// The gaps between the panes, one fewer than the players.
    pub fn dividers(self) -> impl Iterator<Item = Pane> {
        let divider = |(pane, next): (Pane, Pane)| pane.divider(next);
        let bands = move || self.bands().map(|(band, _)| band);
        let within = move |(band, players)| self.share(band, players).zip(self.share(band, players).skip(1));
        bands().zip(bands().skip(1)).chain(self.bands().flat_map(within)).map(divider)
    }

    /// The rows or columns of the first cut, and the number of players in each.
    fn bands(self) -> impl Iterator<Item = (Pane, usize)> {
        let bands = self.count.checked_sub(1).map_or(0, |others| others.isqrt() + 1);
        let panes = self.whole.cut(self.split, repeat_n(Span::Weight(1.0), bands), self.gap);
        panes.zip((0..bands).map(move |band| (self.count + band) / bands))
    }

    fn share(self, band: Pane, players: usize) -> impl Iterator<Item = Pane> {
        let across = if self.split == Split::Stacked { Split::SideBySide } else { Split::Stacked };
        band.cut(across, repeat_n(Span::Weight(1.0), players), self.gap)
    }
}

fn amount(value: f32) -> f64 {
    if is_amount(value) { value.into() } else { 0.0 }
}

/// The pixel edge that [`pixel_rect`] makes of a position.
fn whole(position: f64) -> f64 {
    pixel_rect(Rect::new(position as f32, 0.0, 0.0, 0.0), false, [0; 2]).x.into()
}
