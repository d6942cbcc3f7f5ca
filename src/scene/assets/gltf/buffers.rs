//! The bytes of a glTF file: its binary chunk, the files beside it, and data URIs.
//!
//! Nothing is ever fetched: a URI with any other scheme is an error.

use super::Gltf;
use crate::error::Result;
use crate::scene::assets::maps::ImageSource;
use crate::tools::obj::locate;
use crate::tools::text::{quoted, unreadable};
use ::gltf::json::buffer::View;
use ::gltf::json::{Image, Index, Root};
use base64::Engine;
use std::borrow::Cow;
use std::cell::{OnceCell, RefCell};
use std::path::PathBuf;

const GLB_HEADER_BYTES: usize = 12;

/// A file's buffers, decompressed views and images. Each is read when it is first needed.
pub struct Buffers<'a> {
    blob: Option<&'a [u8]>,
    buffers: Vec<OnceCell<Vec<u8>>>,
    decompressed_views: Vec<OnceCell<Vec<u8>>>,
    images: Vec<OnceCell<ImageSource>>,
    files: RefCell<Vec<PathBuf>>,
}

/// What a URI stands for.
enum Resource {
    File(PathBuf),
    Data(Vec<u8>),
}

/// The JSON of a file, and the binary chunk if it is a GLB.
pub fn split_glb(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>), String> {
    if !bytes.starts_with(b"glTF") {
        return Ok((bytes, None));
    }
    let length = bytes.get(8..).and_then(<[u8]>::first_chunk).map(|&it| u32::from_le_bytes(it));
    let whole = length.and_then(|length| bytes.get(..length as usize));
    let whole = whole.filter(|it| it.len() > GLB_HEADER_BYTES).ok_or("it is cut short")?;
    let glb = ::gltf::Glb::from_slice(whole).map_err(|why| format!("it is not GLB 2: {why}"))?;
    match (glb.json, glb.bin.unwrap_or_default()) {
        (Cow::Borrowed(json), Cow::Borrowed(blob)) => Ok((json, Some(blob))),
        (Cow::Borrowed(json), _) => Ok((json, Some(&[]))),
        _ => unreachable!("the chunks of a slice are borrowed"),
    }
}

impl<'a> Buffers<'a> {
    pub fn new(root: &Root, blob: Option<&'a [u8]>) -> Self {
        Self {
            blob,
            buffers: vec![OnceCell::new(); root.buffers.len()],
            decompressed_views: vec![OnceCell::new(); root.buffer_views.len()],
            images: vec![OnceCell::new(); root.images.len()],
            files: RefCell::default(),
        }
    }

    /// The files that have been read, beside the glTF itself.
    pub fn files(&self) -> Vec<PathBuf> {
        self.files.borrow().clone()
    }
}

fn cached<T>(cell: &OnceCell<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(known) => Ok(known),
        None => make().map(|made| cell.get_or_init(|| made)),
    }
}

impl Gltf<'_> {
    /// The bytes of a buffer view, decompressed if need be.
    pub fn view(&self, index: Index<View>) -> Result<&[u8]> {
        let view = self.get(&self.root.buffer_views, index, "buffer view")?;
        let mut extension = view.extensions.iter().flat_map(|it| &it.others);
        match extension.find(|(name, _)| name.ends_with("_meshopt_compression")) {
            Some((_, json)) => {
                let cell = &self.buffers.decompressed_views[index.value()];
                cached(cell, || self.decode_meshopt(json)).map(Vec::as_slice)
            }
            None => {
                let offset = view.byte_offset.map_or(0, |offset| offset.0);
                self.range(view.buffer.value() as u32, offset, view.byte_length.0)
            }
        }
    }

    /// Some bytes of a buffer.
    pub fn range(&self, buffer: u32, offset: u64, length: u64) -> Result<&[u8]> {
        let uri = &self.get(&self.root.buffers, Index::new(buffer), "buffer")?.uri;
        let load = |uri| match self.resource(uri)? {
            Resource::Data(bytes) => Ok(bytes),
            Resource::File(path) if path.is_file() => {
                self.buffers.files.borrow_mut().push(path.clone());
                std::fs::read(&path).map_err(|why| unreadable(&path, why))
            }
            Resource::File(_) => Err(self.error(format!("its buffer {} is missing", quoted(uri)))),
        };
        let bytes = match uri {
            Some(uri) => cached(&self.buffers.buffers[buffer as usize], || load(uri))?,
            None => self.buffers.blob.unwrap_or_default(),
        };
        let range = bytes.get(offset as usize..).and_then(|rest| rest.get(..length as usize));
        range.ok_or_else(|| {
            let (size, end) = (bytes.len(), offset.saturating_add(length));
            self.error(format!(
                "buffer {buffer} is cut short: it has {size} bytes, and needs {end}"
            ))
        })
    }

    pub fn image(&self, index: Index<Image>) -> Result<ImageSource> {
        let image = self.get(&self.root.images, index, "image")?;
        let name = format!("{} (image {})", self.path.display(), index.value()).into();
        let load = || {
            Ok(match (image.buffer_view, &image.uri) {
                (Some(view), _) => ImageSource::Embedded { name, bytes: self.view(view)?.into() },
                (None, uri) => match self.resource(uri.as_deref().unwrap_or_default())? {
                    Resource::File(path) => ImageSource::File(path),
                    Resource::Data(bytes) => ImageSource::Embedded { name, bytes: bytes.into() },
                },
            })
        };
        cached(&self.buffers.images[index.value()], load).cloned()
    }

    fn resource(&self, uri: &str) -> Result<Resource> {
        if let Some(rest) = uri.strip_prefix("data:") {
            let data = rest.split_once(";base64,").map(|(_, data)| data.trim_end_matches('='));
            let engine = base64::engine::general_purpose::STANDARD_NO_PAD;
            let bytes = data.and_then(|data| engine.decode(data).ok());
            return bytes.map(Resource::Data).ok_or_else(|| self.error("a data URI is not base64"));
        }
        let local = uri.strip_prefix("file://").filter(|it| it.starts_with('/')).unwrap_or(uri);
        let name = percent_encoding::percent_decode_str(local).decode_utf8_lossy();
        // Two leading slashes name another computer.
        if local.contains("://") || name.replace('\\', "/").starts_with("//") {
            let help = "frazil fetches nothing: put the file beside this one, and name it here";
            return Err(self.error(format!("{} is on a network, and {help}", quoted(uri))));
        }
        let found = locate(self.path, &name).or_else(|| locate(self.path, uri));
        let folder = self.path.parent().unwrap_or(self.path);
        Ok(Resource::File(found.unwrap_or_else(|| folder.join(&*name))))
    }
}
