//! The one reader of accessor data: any component type, stride and alignment, normalised or not, sparse or not.

use gltf::json::accessor::ComponentType;

#[derive(Clone, Copy)]
pub struct Format {
    pub component: ComponentType,
    /// The components of one element.
    pub width: usize,
    pub normalized: bool,
}

impl Format {
    pub fn element_size(self) -> usize {
        self.component.size() * self.width
    }

    pub fn is_float(self) -> bool {
        self.component == ComponentType::F32
    }

    /// The stored number that stands for 1.
    pub fn unit(self) -> f32 {
        match self.component {
            _ if !self.normalized => 1.0,
            ComponentType::I8 => i8::MAX.into(),
            ComponentType::U8 => u8::MAX.into(),
            ComponentType::I16 => i16::MAX.into(),
            ComponentType::U16 => u16::MAX.into(),
            ComponentType::U32 => u32::MAX as f32,
            ComponentType::F32 => 1.0,
        }
    }
}

/// Which elements to read.
pub enum Selection {
    First(usize),
    /// These elements, which are in rising order.
    These(Vec<u32>),
}

impl Selection {
    pub fn len(&self) -> usize {
        match self {
            Self::First(count) => *count,
            Self::These(elements) => elements.len(),
        }
    }

    /// The element that is read `position`th.
    pub fn element(&self, position: usize) -> usize {
        match self {
            Self::First(_) => position,
            Self::These(elements) => elements[position] as usize,
        }
    }

    /// How many elements an accessor needs for these to be among them.
    pub fn end(&self) -> usize {
        self.len().checked_sub(1).map_or(0, |last| self.element(last) + 1)
    }

    fn position(&self, element: u32) -> Option<usize> {
        match self {
            Self::First(count) => Some(element as usize).filter(|position| position < count),
            Self::These(elements) => elements.binary_search(&element).ok(),
        }
    }
}

pub struct Elements<'a> {
    bytes: &'a [u8],
    stride: usize,
    pub format: Format,
    pub count: usize,
    /// Which elements the sparse part replaces, and with what.
    replaced: Option<(Vec<u32>, Box<Self>)>,
}

impl<'a> Elements<'a> {
    /// `bytes` must hold all `count` elements.
    pub fn new(bytes: &'a [u8], stride: usize, format: Format, count: usize) -> Self {
        Self { bytes, stride, format, count, replaced: None }
    }

    pub fn zeros(format: Format, count: usize) -> Self {
        Self::new(&[0; 64], 0, format, count)
    }

    pub fn replacing(self, elements: Vec<u32>, values: Self) -> Self {
        Self { replaced: Some((elements, Box::new(values))), ..self }
    }

    pub fn all<const N: usize>(&self) -> Vec<[f32; N]> {
        self.read(&Selection::First(self.count))
    }

    /// All components of all elements, one after another.
    pub fn flat(&self) -> Vec<f32> {
        match self.format.width {
            1 => self.all::<1>().into_flattened(),
            2 => self.all::<2>().into_flattened(),
            3 => self.all::<3>().into_flattened(),
            4 => self.all::<4>().into_flattened(),
            _ => self.all::<16>().into_flattened(),
        }
    }

    /// The first `N` components of elements that exist. Components that they lack are 0.
    pub fn read<const N: usize>(&self, selection: &Selection) -> Vec<[f32; N]> {
        let unit = self.format.unit();
        let least = if self.format.normalized { -1.0 } else { f32::MIN };
        let scaled = |number: f32| (number / unit).max(least);
        let mut values = match self.format.component {
            ComponentType::F32 => self.gather(selection, f32::from_le_bytes),
            ComponentType::I8 => self.gather(selection, |bytes| scaled(i8::from_le_bytes(bytes).into())),
            ComponentType::U8 => self.gather(selection, |bytes| scaled(u8::from_le_bytes(bytes).into())),
            ComponentType::I16 => self.gather(selection, |bytes| scaled(i16::from_le_bytes(bytes).into())),
            ComponentType::U16 => self.gather(selection, |bytes| scaled(u16::from_le_bytes(bytes).into())),
            ComponentType::U32 => self.gather(selection, |bytes| scaled(u32::from_le_bytes(bytes) as f32)),
        };
        for (position, value) in self.replacements(selection) {
            values[position] = value;
        }
        values
    }

    /// Reads the sparse part alone, as positions among `selection`, with their values.
    pub fn replacements<const N: usize>(&self, selection: &Selection) -> Vec<(usize, [f32; N])> {
        let Some((elements, values)) = &self.replaced else { return Vec::new() };
        let pairs = elements.iter().zip(values.all());
        pairs.filter_map(|(&element, value)| Some((selection.position(element)?, value))).collect()
    }

    /// Scalars as whole numbers. Signed ones are read as unsigned, and a float that is no index as `u32::MAX`.
    pub fn integers(&self) -> Vec<u32> {
        let selection = Selection::First(self.count);
        let whole = |number: f32| if number >= 0.0 && number.fract() == 0.0 { number as u32 } else { u32::MAX };
        let values: Vec<[u32; 1]> = match self.format.component {
            ComponentType::I8 | ComponentType::U8 => self.gather(&selection, |[byte]| byte.into()),
            ComponentType::I16 | ComponentType::U16 => {
                self.gather(&selection, |bytes| u16::from_le_bytes(bytes).into())
            }
            ComponentType::U32 => self.gather(&selection, u32::from_le_bytes),
            ComponentType::F32 => self.gather(&selection, |bytes| whole(f32::from_le_bytes(bytes))),
        };
        let mut values = values.into_flattened();
        if let Some((elements, replacements)) = &self.replaced {
            for (&element, value) in elements.iter().zip(replacements.integers()) {
                values[element as usize] = value;
            }
        }
        values
    }

    fn gather<T: Default, const SIZE: usize, const N: usize>(
        &self,
        selection: &Selection,
        convert: impl Fn([u8; SIZE]) -> T,
    ) -> Vec<[T; N]> {
        let size = self.format.width * SIZE;
        let element = |index: usize| {
            let components = self.bytes[index * self.stride..][..size].as_chunks::<SIZE>().0;
            std::array::from_fn(|place| components.get(place).map_or_else(T::default, |&bytes| convert(bytes)))
        };
        match selection {
            Selection::First(count) => (0..*count).map(element).collect(),
            Selection::These(elements) => elements.iter().map(|&index| element(index as usize)).collect(),
        }
    }
}
