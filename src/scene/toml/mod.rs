//! Scene files: TOML as a client of the builder.
//!
//! `keys` defines the tables, which `deserializer` fills. `stage`, `materials` and `objects` turn
//! them into calls of the builder, after `overrides` has applied any `--set`.
//! `document` shows any error, the builder's too, at its line.

mod attachments;
mod bubbles;
mod deserializer;
mod document;
mod keys;
mod materials;
mod objects;
mod overrides;
mod stage;

pub use attachments::{Attachment, Attachments};
pub use document::SceneText;
pub use keys::{VERSION, schema};

use super::assets::Assets;
use super::load::Request;
use super::{Scene, SceneBuilder};
use crate::error::Result;
use crate::optics::Picture;
use crate::progress::Progress;
use crate::scene::assets::pictures::{Image, Transfer};
use crate::scene::assets::{ImageSource, paths};
use document::{Document, Node};
use overrides::Override;
use std::path::Path;
use std::sync::Arc;

impl SceneText<'_> {
    /// Builds the scene, after `adjust` has changed its builder. Paths count from `folder`.
    pub(super) fn build(
        self,
        folder: &Path,
        request: &Request,
        adjust: impl FnOnce(&mut SceneBuilder),
        progress: &dyn Progress,
    ) -> Result<Scene> {
        let overrides = Override::after(self.text.len(), &request.options.overrides);
        let document = SceneText { overrides: &overrides, ..self }.parse()?;
        let mut builder = describe(&document, folder, request, progress)?;
        builder.name = self.label.file_stem().unwrap_or_default().to_string_lossy().into();
        if builder.moves() {
            builder.time(request.time());
        }
        adjust(&mut builder);
        builder.assemble(request.purpose, progress).map_err(|error| document.root().locate(error))
    }
}

/// A builder that holds all that the document states, with its files read.
fn describe(
    document: &Document,
    folder: &Path,
    request: &Request,
    progress: &dyn Progress,
) -> Result<SceneBuilder> {
    let (file, root) = (document.read()?, document.root());
    if file.objects.is_empty() && file.environment.is_none() {
        let help = "add an [[objects]] table; `frazil new ice-cube` prints a scene to start from";
        return Err(root.error("the scene has no objects", help));
    }
    let mut builder = SceneBuilder::new();
    let mut files = NamedFiles { folder, request, progress, assets: request.assets() };
    builder.unit(file.unit.centimetres());
    stage::settings(&file.render, &mut builder);
    builder.camera(stage::camera(&file.camera, root.key("camera"))?);
    for (index, entry) in file.lights.iter().enumerate() {
        builder.light(stage::light(entry, root.key("lights").item(index))?);
    }
    if let Some(entry) = &file.environment {
        builder.environment(stage::environment(entry, root.key("environment"), &mut files)?);
    }
    for (name, entry) in &file.materials {
        let node = root.key("materials").key(name);
        builder.material(materials::material(
            name,
            entry,
            file.unit.centimetres(),
            node,
            &mut files,
        )?);
    }
    for (index, entry) in file.objects.iter().enumerate() {
        builder.object(objects::object(entry, root.key("objects").item(index), &mut files)?);
    }
    builder.assets = files.assets;
    Ok(builder)
}

/// Reads the files that a scene file names.
struct NamedFiles<'a> {
    folder: &'a Path,
    request: &'a Request,
    progress: &'a dyn Progress,
    assets: Assets,
}

impl NamedFiles<'_> {
    /// What `read` makes of the file that is named at `node`.
    fn read<T>(
        &mut self,
        file: &Path,
        node: Node,
        read: impl FnOnce(&mut Assets, &Path, &dyn Progress) -> Result<T>,
    ) -> Result<T> {
        self.progress.go_on()?;
        let path = paths::resolve(self.folder, file);
        let path = self.request.of_frame(&path);
        read(&mut self.assets, &path, self.progress).map_err(|why| {
            let missing = "correct the path, which counts from the scene file's folder";
            let help = if path.is_file() { "mend that file, or name another" } else { missing };
            node.blame(why, help)
        })
    }

    fn picture(&mut self, file: &Path, node: Node) -> Result<Arc<Picture>> {
        Ok(self.image(file, node, Transfer::Srgb)?.picture)
    }

    fn image(&mut self, file: &Path, node: Node, transfer: Transfer) -> Result<Image> {
        if let Some(Attachment::Picture(bytes)) = node.attachment() {
            let source = ImageSource::Embedded { name: file.into(), bytes: bytes.clone() };
            let image = self.assets.image(&source, transfer);
            return image.map_err(|why| node.blame(why, "attach another picture"));
        }
        self.read(file, node, |assets, path, _| {
            assets.image(&ImageSource::File(path.into()), transfer)
        })
    }
}
