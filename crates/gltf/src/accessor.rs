//! Reading numbers from buffers. All bounds are checked when an accessor is opened, which takes no time or memory.

use crate::{
    error::{Result, Within, follow, require},
    json,
};

/// A model's JSON, and the bytes of its buffers.
#[derive(Clone, Copy)]
pub(crate) struct Document<'a> {
    pub(crate) json: &'a json::Root,
    pub(crate) buffers: &'a [&'a [u8]],
}

#[derive(Clone, Copy, PartialEq)]
enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    fn new(code: u32) -> Result<Self> {
        Ok(match code {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5125 => Self::U32,
            5126 => Self::F32,
            _ => return Err(format!("has the unknown componentType {code}").into()),
        })
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    fn require_unsigned(self) -> Result<()> {
        require(matches!(self, Self::U8 | Self::U16 | Self::U32), "must hold unsigned integers")
    }

    /// The bits at the start of `bytes`.
    #[inline]
    fn bits(self, bytes: &[u8]) -> u32 {
        match self.size() {
            1 => bytes[0].into(),
            2 => u16::from_le_bytes([bytes[0], bytes[1]]).into(),
            _ => u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]),
        }
    }

    #[inline]
    fn float(self, bits: u32, normalized: bool) -> f32 {
        let (value, most) = match self {
            Self::I8 => (f32::from(bits as i8), 127.0),
            Self::U8 => (bits as f32, 255.0),
            Self::I16 => (f32::from(bits as i16), 32_767.0),
            Self::U16 => (bits as f32, 65_535.0),
            Self::U32 => (bits as f32, u32::MAX as f32),
            Self::F32 => return f32::from_bits(bits),
        };
        if normalized { (value / most).max(-1.0) } else { value }
    }
}

/// Evenly spaced elements, all within `bytes`.
#[derive(Clone, Copy)]
struct Elements<'a> {
    bytes: &'a [u8],
    stride: usize,
}

impl<'a> Elements<'a> {
    #[inline]
    fn at(self, index: usize) -> &'a [u8] {
        &self.bytes[index * self.stride..]
    }
}

#[derive(Clone, Copy)]
struct Sparse<'a> {
    count: usize,
    index_type: Component,
    indices: Elements<'a>,
    values: Elements<'a>,
}

/// An accessor whose elements all lie within their buffers.
#[derive(Clone, Copy)]
pub(crate) struct Accessor<'a> {
    index: usize,
    pub(crate) count: usize,
    /// The numbers in an element.
    pub(crate) width: usize,
    component: Component,
    normalized: bool,
    elements: Elements<'a>,
    sparse: Option<Sparse<'a>>,
}

impl<'a> Document<'a> {
    /// The bytes of a buffer view.
    pub(crate) fn view(self, index: usize) -> Result<&'a [u8]> {
        follow(&self.json.buffer_views, "bufferViews", index, |view| {
            let buffer = follow(self.buffers, "buffers", view.buffer, Ok)?;
            let bytes = buffer.get(view.byte_offset..).and_then(|rest| rest.get(..view.byte_length));
            Ok(bytes.ok_or("runs past the end of its buffer")?)
        })
    }

    fn elements(self, view: usize, offset: usize, count: usize, size: usize) -> Result<Elements<'a>> {
        let bytes = self.view(view)?;
        let stride = self.json.buffer_views[view].byte_stride.filter(|&stride| stride > 0).unwrap_or(size);
        require(stride >= size, format_args!("has elements of {size} bytes, but a byteStride of {stride}"))?;
        let span = count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
        let bytes = bytes.get(offset..).and_then(|rest| rest.get(..span));
        Ok(Elements { bytes: bytes.ok_or_else(|| format!("runs past the end of bufferViews[{view}]"))?, stride })
    }

    /// Opens an accessor, which must have one of these `types`.
    pub(crate) fn accessor(self, index: usize, types: &[&str]) -> Result<Accessor<'a>> {
        follow(&self.json.accessors, "accessors", index, |accessor| {
            let &json::Accessor { count, normalized, ref r#type, .. } = accessor;
            require(types.contains(&r#type.as_str()), format_args!("has the type {type:?}, not one of {types:?}"))?;
            let width = match r#type.as_str() {
                "SCALAR" => 1,
                "VEC2" => 2,
                "VEC3" => 3,
                "VEC4" => 4,
                _ => 16,
            };
            let component = Component::new(accessor.component_type)?;
            let size = width * component.size();
            let elements = match accessor.buffer_view {
                Some(view) => self.elements(view, accessor.byte_offset, count, size)?,
                None => Elements { bytes: &[0; 64], stride: 0 },
            };
            let sparse =
                accessor.sparse.as_ref().map(|sparse| self.sparse(sparse, size)).transpose().within("sparse")?;
            Ok(Accessor { index, count, width, component, normalized, elements, sparse })
        })
    }

    fn sparse(
        self,
        &json::Sparse { count, ref indices, ref values }: &json::Sparse,
        size: usize,
    ) -> Result<Sparse<'a>> {
        let index_type = Component::new(indices.component_type)?;
        index_type.require_unsigned()?;
        let indices = self.elements(indices.buffer_view, indices.byte_offset, count, index_type.size())?;
        let values = self.elements(values.buffer_view, values.byte_offset, count, size)?;
        Ok(Sparse { count, index_type, indices, values })
    }
}

/// Which elements to read: all, or those in a sorted list.
pub(crate) type Selection<'a> = Option<&'a [u32]>;

impl Accessor<'_> {
    /// How many elements are visited to read `selected` of them.
    pub(crate) fn work(&self, selected: usize) -> usize {
        selected.min(self.count).saturating_add(self.sparse.map_or(0, |sparse| sparse.count))
    }

    /// Reads elements as floats. Where `N` is more than their width, they are filled up with ones.
    pub(crate) fn floats<const N: usize, T: From<[f32; N]>>(&self, selection: Selection) -> Result<Vec<T>> {
        self.read(selection, 1.0, |bits| self.component.float(bits, self.normalized), T::from)
    }

    /// Reads all numbers of all elements, one after another.
    pub(crate) fn numbers(&self) -> Result<Vec<f32>> {
        match self.width {
            1 => self.floats::<1, [f32; 1]>(None).map(Vec::into_flattened),
            3 => self.floats::<3, [f32; 3]>(None).map(Vec::into_flattened),
            _ => self.floats::<4, [f32; 4]>(None).map(Vec::into_flattened),
        }
    }

    /// Reads elements of unsigned integers.
    pub(crate) fn integers<const N: usize>(&self, selection: Selection) -> Result<Vec<[u32; N]>> {
        self.component.require_unsigned().within(format_args!("accessors[{}]", self.index))?;
        self.read(selection, 0, |bits| bits, |element| element)
    }

    /// The one place where elements are read. All that `selection` lists must be below the count.
    fn read<const N: usize, C: Copy, T>(
        &self,
        selection: Selection,
        filler: C,
        number: impl Fn(u32) -> C,
        element: impl Fn([C; N]) -> T,
    ) -> Result<Vec<T>> {
        let Self { component, width, count, elements, .. } = *self;
        let decode = |bytes: &[u8]| {
            let at = |i| if i < width { number(component.bits(&bytes[i * component.size()..])) } else { filler };
            element(std::array::from_fn(at))
        };
        let mut read: Vec<T> = match selection {
            Some(selection) => selection.iter().map(|&index| decode(elements.at(index as usize))).collect(),
            None => (0..count).map(|index| decode(elements.at(index))).collect(),
        };
        let Some(sparse) = self.sparse else { return Ok(read) };
        for entry in 0..sparse.count {
            let index = sparse.index_type.bits(sparse.indices.at(entry));
            require((index as usize) < count, format_args!("replaces element {index} of {count}"))
                .within(format_args!("accessors[{}].sparse", self.index))?;
            if let Some(place) = selection.map_or(Some(index as usize), |all| all.binary_search(&index).ok()) {
                read[place] = decode(sparse.values.at(entry));
            }
        }
        Ok(read)
    }
}
