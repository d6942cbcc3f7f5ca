//! Meshes, sphere lists and pictures that a scene's text names as files, but that are in memory.

use super::SceneText;
use crate::error::Result;
use crate::geometry::{Mesh, SphereList};
use crate::progress::Progress;
use crate::scene::load::Request;
use crate::scene::{LoadOptions, Scene, SceneBuilder};
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

/// What stands in for one file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Attachment {
    /// The `file` of a `mesh`. It has no materials of its own.
    Mesh(Arc<Mesh>),
    /// The `file` of `spheres`.
    Spheres(Arc<SphereList>),
    /// The bytes of a picture's file, in any format that a scene may name.
    Picture(Arc<[u8]>),
}

/// Attachments by the name that the scene's text has for each, exactly as it is written.
pub type Attachments = BTreeMap<String, Attachment>;

impl Scene {
    /// Like [`Scene::from_toml`], with options, and with some of its files in memory.
    ///
    /// ```
    /// use frazil::scene::{Attachment, Attachments, LoadOptions};
    /// use frazil::{Scene, Sphere, SphereList};
    ///
    /// let spheres = vec![Sphere { centre: [0.0; 3], radius: 1.0 }];
    /// let beads = Attachment::Spheres(SphereList { spheres, ..Default::default() }.into());
    /// let attachments = Attachments::from([("beads".into(), beads)]);
    /// let text = "objects = [{ shape = 'spheres', file = 'beads', material = 'glass' }]";
    /// Scene::from_toml_with(text, ".".as_ref(), &attachments, &LoadOptions::default(), &())?;
    /// # Ok::<(), frazil::Error>(())
    /// ```
    pub fn from_toml_with(
        text: &str,
        folder: &Path,
        attachments: &Attachments,
        options: &LoadOptions,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let source = SceneText { attachments, ..SceneText::new(Path::new("scene"), text) };
        let resize = |builder: &mut SceneBuilder| _ = options.size.map(|size| builder.size(size));
        source.build(folder, &Request::new(options.clone()), resize, progress)
    }
}
