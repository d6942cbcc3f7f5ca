//! Decoding the rows of a PLY file's elements into numbers, in any of its three encodings.

use super::header::PlyFile;
use super::table::Table;
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::tools::text::number;
use ply_rs_bw::ply::{ElementDef, Encoding, PropertyType, ScalarType};

/// Rows between two reports of progress.
const BATCH: usize = 1 << 16;

/// The data of a file, of which some has been read.
pub struct Rows<'a> {
    file: &'a PlyFile<'a>,
    bytes: Vec<u8>,
    position: usize,
    progress: &'a dyn Progress,
}

/// The values of one vertex or face.
#[derive(Default)]
pub struct Row {
    values: Vec<f64>,
    /// Where each property starts in `values`, and where the last one ends.
    starts: Vec<usize>,
}

impl Row {
    pub fn list(&self, column: usize) -> &[f64] {
        &self.values[self.starts[column]..self.starts[column + 1]]
    }

    pub fn scalar(&self, column: usize) -> f64 {
        self.list(column).first().copied().unwrap_or(f64::NAN)
    }
}

impl<'a> Rows<'a> {
    pub fn new(file: &'a PlyFile, bytes: Vec<u8>, progress: &'a dyn Progress) -> Self {
        Self { position: file.header_bytes.min(bytes.len()), file, bytes, progress }
    }

    /// Hands over each row of the next element. `take` may refuse one, with the reason.
    pub fn read(
        &mut self,
        element: &ElementDef,
        take: impl FnMut(&Row) -> Result<(), String>,
    ) -> Result<()> {
        match self.file.header.encoding {
            _ if element.properties.is_empty() => Ok(()),
            Encoding::Ascii => self.read_with(element, take, |rest, _| text_value(rest)),
            Encoding::BinaryLittleEndian => self.read_with(element, take, binary_value::<false>),
            Encoding::BinaryBigEndian => self.read_with(element, take, binary_value::<true>),
        }
    }

    /// Hands over the next element whole, if it is a [`Table`]. If not, or if `take` gives nothing,
    /// it is still to be [read](Self::read), which can say what is wrong with it.
    pub fn read_table(
        &mut self,
        element: &ElementDef,
        take: impl FnOnce(&Table) -> Option<()>,
    ) -> bool {
        let is_plain = self.file.header.encoding == Encoding::BinaryLittleEndian;
        let table = is_plain.then(|| Table::new(element, &self.bytes[self.position..])).flatten();
        let size = table.and_then(|table| take(&table).map(|()| table.size()));
        self.position += size.unwrap_or(0);
        size.is_some()
    }

    fn read_with(
        &mut self,
        element: &ElementDef,
        mut take: impl FnMut(&Row) -> Result<(), String>,
        next: impl Fn(&mut &[u8], &ScalarType) -> Result<f64, String>,
    ) -> Result<()> {
        let types: Vec<_> = element.properties.values().map(|it| it.data_type.clone()).collect();
        let mut row = Row { values: Vec::new(), starts: vec![0; types.len() + 1] };
        let mut rest = &self.bytes[self.position..];
        for index in 0..element.count {
            if index % BATCH == 0 {
                let [size, left] = [self.bytes.len(), rest.len()].map(|bytes| bytes as u64);
                self.progress.report("reading the PLY file", size - left, size);
                self.progress.go_on()?;
            }
            row.values.clear();
            let mut decode = || {
                for (property, end) in types.iter().zip(&mut row.starts[1..]) {
                    match property {
                        PropertyType::Scalar(kind) => row.values.push(next(&mut rest, kind)?),
                        PropertyType::List(length, kind) => {
                            for _ in 0..next(&mut rest, length)? as u32 {
                                row.values.push(next(&mut rest, kind)?);
                            }
                        }
                    }
                    *end = row.values.len();
                }
                take(&row)
            };
            if let Err(why) = decode() {
                let why = format!("{} {} of {}: {why}", element.name, index + 1, element.count);
                return Err(self.error(self.bytes.len() - rest.len(), why));
            }
        }
        self.position = self.bytes.len() - rest.len();
        Ok(())
    }

    fn error(&self, position: usize, why: String) -> Error {
        if self.file.header.encoding != Encoding::Ascii {
            return Error::in_file(self.file.path, why);
        }
        let data = self.bytes.get(self.file.header_bytes..position).unwrap_or_default();
        let line = self.file.header_lines + memchr::memchr_iter(b'\n', data).count() + 1;
        Error::at_line(self.file.path, line, why)
    }
}

#[cold]
fn cut_short() -> String {
    "the file is cut short".into()
}

fn text_value(rest: &mut &[u8]) -> Result<f64, String> {
    let start = rest.trim_ascii_start();
    let word;
    (word, *rest) =
        start.split_at(start.iter().position(u8::is_ascii_whitespace).unwrap_or(start.len()));
    if word.is_empty() { Err(cut_short()) } else { number(&String::from_utf8_lossy(word)) }
}

#[inline(always)]
pub fn binary_value<const BIG: bool>(rest: &mut &[u8], kind: &ScalarType) -> Result<f64, String> {
    macro_rules! take {
        ($number:ty) => {{
            let bytes;
            (bytes, *rest) = rest.split_first_chunk().ok_or_else(cut_short)?;
            f64::from(if BIG {
                <$number>::from_be_bytes(*bytes)
            } else {
                <$number>::from_le_bytes(*bytes)
            })
        }};
    }
    Ok(match kind {
        ScalarType::Char => take!(i8),
        ScalarType::UChar => take!(u8),
        ScalarType::Short => take!(i16),
        ScalarType::UShort => take!(u16),
        ScalarType::Int => take!(i32),
        ScalarType::UInt => take!(u32),
        ScalarType::Float => take!(f32),
        ScalarType::Double => take!(f64),
    })
}
