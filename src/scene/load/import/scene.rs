//! The scene that `frazil import -o` writes.

use super::{Import, ModelReport};
use crate::error::{Error, Result};
use crate::optics::MaterialKind;
use crate::scene::load::studio::{CREASE, SKY_RADIANCE, Studio, image_size, is_lit, list};
use crate::scene::toml::VERSION;
use crate::scene::{CameraSpec, Light, Projection};
use std::path::{Path, PathBuf};

impl Import {
    /// A commented scene that renders as it stands once it is saved at `destination`.
    pub fn scene(&self, destination: &Path) -> Result<String> {
        let path = route(&folder(destination)?, &folder(&self.path)?)
            .join(self.path.file_name().unwrap_or_default());
        let file = path.to_str().ok_or_else(|| {
            Error::in_file(&self.path, "a scene cannot name a path that is not Unicode: rename it")
        })?;
        let mut text = self.stage();
        text += &format!("[[objects]]\nshape = \"mesh\"\n{}", assignment("file", file));
        if self.model.mesh.normals.is_none() && !self.model.is_whole_scene {
            text += &format!(
                "smooth = {CREASE}  # the file has no normals: \
                 shade across edges that bend less than this\n"
            );
        }
        Ok(text + &self.material_keys())
    }

    /// Everything but the model: the image, the camera and the lighting.
    fn stage(&self) -> String {
        let (model, studio) = (&self.model, Studio::around(self.model.mesh.bounds()));
        let title = if is_lit(model) {
            "A model with its own lights, under a dim sky."
        } else {
            "A model on a dark studio floor, under one large soft light."
        };
        let camera = model.camera.map(|camera| camera_table(&camera.spec)).unwrap_or_else(|| {
            let [position, look_at] = studio.view().map(list);
            format!(
                "# Without a camera, the view frames the model.\n# [camera]\n\
                 # position = {position}\n# look_at = {look_at}\n# fov = 30\n"
            )
        });
        let lighting: String = if is_lit(model) {
            model.lights.iter().map(light_table).collect()
        } else {
            studio.to_toml()
        };
        format!(
            "# {title}\nversion = {VERSION}\n\n[render]\nsize = {:?}\n\
             # spp = 64\n# noise = 0.01\n\n\
             {camera}\n[environment]\nradiance = {SKY_RADIANCE}\n\n{lighting}",
            image_size(model)
        )
    }

    /// The rest of the model's table, and the materials that it needs.
    fn material_keys(&self) -> String {
        let ModelReport { whole, materials, groups, .. } = &self.report;
        let has_own = self.model.is_whole_scene || materials.iter().any(|it| it.kind.is_some());
        let mut tables = String::new();
        let mut keys = String::from(match (has_own, whole.volume > 0.0) {
            (true, _) => {
                "# The materials come from the file.\n# material = \"ice\"  # would replace them\n"
            }
            (false, true) => "material = \"ice\"\n# bubbles = { count = 100000 }\n",
            (false, false) => {
                tables += "\n[materials.pane]\ntype = \"dielectric\"\nthin = true\n";
                "material = \"pane\"  # it is an open sheet; as \"water\", give it a `depth`\n"
            }
        });
        if let Some(group) = groups.iter().rfind(|it| has_own && !it.name.is_empty()) {
            let name = toml::Value::from(group.name.escape_debug().to_string());
            keys += &format!(
                "# bubbles = {{ count = 10000, object = {name} }}  # in one dielectric object\n"
            );
        }
        if materials.iter().any(|material| !material.name.is_empty()) {
            keys += "\n# The scene's own material in place of one of the file's.\n\
                     [objects.materials]\n";
        }
        let named = materials.iter().zip(&self.model.materials).filter(|it| !it.0.name.is_empty());
        for (number, (report, own)) in (1..).zip(named) {
            match own.definition.as_ref().filter(|it| report.flat && !it.expects_sheets) {
                Some(definition) if let MaterialKind::Dielectric(optics) = definition.kind => {
                    keys += &assignment(&own.name, &format!("pane-{number}"));
                    tables += &format!(
                        "\n[materials.pane-{number}]\ntype = \"dielectric\"\nthin = true\n\
                         ior = {}\ncolor = {:?}\n",
                        optics.ior, definition.sheet_colour
                    );
                }
                _ => keys
                    .extend(assignment(&own.name, "glass").lines().map(|it| format!("# {it}\n"))),
            }
        }
        keys + &tables
    }
}

fn camera_table(camera: &CameraSpec) -> String {
    let [position, look_at, up] =
        [camera.position, camera.look_at, camera.up].map(|vector| list(vector.unwrap_or_default()));
    let projection = match camera.projection {
        Some(Projection::Perspective { fov }) => format!("fov = {fov}\n"),
        Some(Projection::Orthographic { height }) => format!("orthographic = {height}\n"),
        None => String::new(),
    };
    format!("[camera]\nposition = {position}\nlook_at = {look_at}\nup = {up}\n{projection}")
}

fn light_table(light: &Light) -> String {
    let keys = match *light {
        Light::Point { position, intensity } => {
            format!("\"point\"\nposition = {}\nintensity = {intensity:?}", list(position))
        }
        Light::Spot { position, direction, intensity, angle, blend, radius } => format!(
            "\"spot\"\nposition = {}\ndirection = {}\nintensity = {intensity:?}\n\
             angle = {angle:.2}\nblend = {blend:.3}\nradius = {radius}",
            list(position),
            list(direction)
        ),
        Light::Sun { direction, irradiance, .. } => {
            format!("\"sun\"\ndirection = {}\nirradiance = {irradiance:?}", list(direction))
        }
    };
    format!("[[lights]]\ntype = {keys}\n\n")
}

/// The line `key = "value"`, with whatever quoting either needs.
fn assignment(key: &str, value: &str) -> String {
    toml::Table::from_iter([(key.to_owned(), value.into())]).to_string()
}

/// The real folder of a file, since `..` climbs out of that and not out of a link to it.
fn folder(file: &Path) -> Result<PathBuf> {
    let folder = Path::new(".").join(file.parent().unwrap_or(file));
    folder
        .canonicalize()
        .map_err(|why| Error::in_file(file, format!("cannot find its folder: {why}")))
}

/// The way from one absolute folder to another: relative, if they share a root.
fn route(from: &Path, to: &Path) -> PathBuf {
    let way = |(climbs, shared)| {
        Some(PathBuf::from_iter(vec![".."; climbs]).join(to.strip_prefix(shared).ok()?))
    };
    from.ancestors().enumerate().find_map(way).unwrap_or_else(|| to.into())
}
