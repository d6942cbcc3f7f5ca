//! NumPy's `.npy` files: reading tables of any plain number type, and writing headers.

use crate::error::{Error, Result};
use crate::tools::text::unreadable;
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar, WriteOptions, WriterBuilder};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

const BATCH_ROWS: usize = 1 << 12;
/// NumPy needs 128 for a plain table.
const MAX_HEADER_BYTES: u64 = 4096;

/// Appends the numbers that some little-endian bytes hold.
type Widen = fn(&[u8], &mut Vec<f64>);

/// An open array of shape (n, N), whose file is known to be long enough.
pub struct NpyArray<'a, const N: usize> {
    pub rows: usize,
    path: &'a Path,
    file: File,
    start: u64,
    order: Order,
    number_bytes: usize,
    big_endian: bool,
    widen: Widen,
}

impl<'a, const N: usize> NpyArray<'a, N> {
    /// `columns` says what the N columns are. More than `limit` rows are refused.
    pub fn open(path: &'a Path, columns: &str, limit: usize) -> Result<Self> {
        let refuse = |why: String| Error::in_file(path, why);
        let mut head = Vec::new();
        let opened = File::open(path).and_then(|file| {
            (&file).take(MAX_HEADER_BYTES).read_to_end(&mut head)?;
            Ok((file.metadata()?.len(), file))
        });
        let (size, file) = opened.map_err(|why| unreadable(path, why))?;
        let (header, start) = header(&head).map_err(refuse)?;
        let rows = match *header.shape() {
            [rows, width] if width == N as u64 => rows,
            [width] if width == N as u64 => 1,
            ref shape => {
                let shape: Vec<_> = shape.iter().map(u64::to_string).collect();
                let shape = shape.join(", ");
                return Err(refuse(format!("its shape is ({shape}), not (n, {N}): {columns}")));
            }
        };
        if rows > limit as u64 {
            let limit = limit / 1_000_000;
            return Err(refuse(format!("its {rows} rows are past the limit of {limit} million")));
        }
        let unsupported = || refuse(not_numbers(&header.dtype().descr()));
        let DType::Plain(kind) = header.dtype() else { return Err(unsupported()) };
        let widen = widening(kind.type_char(), kind.size_field()).ok_or_else(unsupported)?;
        let held = size.saturating_sub(start) / (N as u64 * kind.size_field());
        if held < rows {
            return Err(refuse(format!("it is cut short: it holds {held} of its {rows} rows")));
        }
        Ok(Self {
            rows: rows as usize,
            path,
            file,
            start,
            order: header.order(),
            number_bytes: kind.size_field() as usize,
            big_endian: kind.endianness() == Endianness::Big,
            widen,
        })
    }

    /// Hands over all the rows in order, a batch at a time.
    pub fn read(&self, mut take: impl FnMut(&[[f64; N]]) -> Result<()>) -> Result<()> {
        let (mut bytes, mut numbers) = (Vec::new(), Vec::new());
        for first in (0..self.rows).step_by(BATCH_ROWS) {
            let count = BATCH_ROWS.min(self.rows - first);
            bytes.resize(count * N * self.number_bytes, 0);
            self.read_bytes(first, &mut bytes).map_err(|why| unreadable(self.path, why))?;
            if self.big_endian {
                bytes.chunks_mut(self.number_bytes).for_each(<[u8]>::reverse);
            }
            numbers.clear();
            (self.widen)(&bytes, &mut numbers);
            if self.order == Order::Fortran {
                numbers = (0..count * N).map(|at| numbers[at % N * count + at / N]).collect();
            }
            take(numbers.as_chunks().0)?;
        }
        Ok(())
    }

    /// The rows from `first` on, in the file's order: whole, or column after column.
    fn read_bytes(&self, first: usize, bytes: &mut [u8]) -> io::Result<()> {
        let runs = if self.order == Order::Fortran { N } else { 1 };
        let mut file = &self.file;
        for (run, bytes) in bytes.chunks_mut(bytes.len() / runs).enumerate() {
            let skipped = run * self.rows + first * N / runs;
            file.seek(SeekFrom::Start(self.start + (skipped * self.number_bytes) as u64))?;
            file.read_exact(bytes)?;
        }
        Ok(())
    }
}

fn not_numbers(what: &str) -> String {
    format!("it holds {what}; save a plain array of float32, float64 or integers")
}

/// The header and its length. `npyz` allocates whatever length a file claims, recurses into
/// brackets and multiplies the shape out unchecked, so those three are bounded first.
fn header(head: &[u8]) -> Result<(NpyHeader, u64), String> {
    let damaged = || "its .npy header is damaged or cut short".to_owned();
    let (start, length) = match head.strip_prefix(b"\x93NUMPY") {
        Some(&[1, _, a, b, ..]) => (10, u32::from_le_bytes([a, b, 0, 0])),
        Some(&[_, _, a, b, c, d, ..]) => (12, u32::from_le_bytes([a, b, c, d])),
        _ => return Err("it is not a .npy file; write one with numpy.save".into()),
    };
    let text = head[start..].get(..length as usize).ok_or_else(damaged)?;
    if text.iter().filter(|byte| b"{[(".contains(byte)).count() > 2 {
        return Err(not_numbers("records"));
    }
    if text.iter().filter(|byte| byte.is_ascii_digit()).count() > 19 {
        return Err("the shape in its header is far past the limit".into());
    }
    let header = NpyHeader::from_reader(head).map_err(|_| damaged())?;
    Ok((header, (start + text.len()) as u64))
}

fn widening(kind: TypeChar, bytes: u64) -> Option<Widen> {
    macro_rules! from {
        ($number:ty) => {
            |bytes, out| {
                out.extend(bytes.as_chunks().0.iter().map(|&b| <$number>::from_le_bytes(b) as f64))
            }
        };
    }
    Some(match (kind, bytes) {
        (TypeChar::Float, 4) => from!(f32),
        (TypeChar::Float, 8) => from!(f64),
        (TypeChar::Int, 1) => from!(i8),
        (TypeChar::Int, 2) => from!(i16),
        (TypeChar::Int, 4) => from!(i32),
        (TypeChar::Int, 8) => from!(i64),
        (TypeChar::Uint, 1) => from!(u8),
        (TypeChar::Uint, 2) => from!(u16),
        (TypeChar::Uint, 4) => from!(u32),
        (TypeChar::Uint, 8) => from!(u64),
        _ => return None,
    })
}

/// Starts a file in C order. `descr` is the type as a Python literal, such as `'<f4'`.
pub fn write_header(descr: &str, shape: &[u64], out: &mut dyn Write) -> io::Result<()> {
    let options = WriteOptions::new_header_only().dtype(DType::parse(descr)?).shape(shape);
    options.writer(out).write_header_only().map(drop)
}
