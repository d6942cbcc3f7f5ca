//! The text of a scene that shows one thing on a dark floor under a large soft light.

use super::format::VERSION;
use crate::geometry::Mesh;
use crate::math::Bounds;
use ultraviolet::DVec3;

/// A set built to the size and place of its subject.
pub struct Studio {
    subject: Bounds,
    /// The subject's longest edge.
    size: f64,
}

/// The line `key = "value"`, with whatever quoting either needs.
pub fn assignment(key: &str, value: &str) -> String {
    toml::Table::from_iter([(key.to_owned(), value.into())]).to_string()
}

impl Studio {
    /// `materials` is the rest of the mesh's table, and any tables that it needs.
    pub fn with_mesh(file: &str, mesh: &Mesh, materials: &str) -> String {
        let smooth = match mesh.normals {
            Some(_) => "",
            None => {
                "smooth = 30  # the file has no normals: \
                 shade across edges that bend less than this\n"
            }
        };
        let file = assignment("file", file);
        Self::around(mesh.bounds())
            .scene(&format!("[[objects]]\nshape = \"mesh\"\n{file}{smooth}{materials}"))
    }

    /// The spheres, which lie in `bounds`, as the bubbles in a block of ice.
    pub fn with_spheres(file: &str, bounds: Bounds) -> String {
        let studio = Self::around(bounds.grown(0.03 * bounds.size().component_max()));
        let (size, centre) = (studio.vector(studio.subject.size()), studio.vector(bounds.centre()));
        let file = assignment("file", file);
        studio.scene(&format!(
            r#"[[objects]]
name = "block"
shape = "box"
size = {size}
position = {centre}
material = "ice"

[[objects]]
shape = "spheres"
{file}material = "air"
"#
        ))
    }

    fn around(subject: Bounds) -> Self {
        Self { subject, size: subject.size().component_max().max(1e-9) }
    }

    fn scene(&self, objects: &str) -> String {
        let (middle, size) = (self.subject.centre(), self.size);
        let centre = self.vector(middle);
        let eye = self.vector(middle + DVec3::new(1.8, 1.4, 2.9) * size);
        let floor = self.vector(DVec3::new(middle.x, self.subject.min.y - 0.001 * size, middle.z));
        let lamp = self.vector(middle + DVec3::new(-1.8, 2.8, 0.6) * size);
        let lamp_size = self.number(3.0 * size);
        format!(
            r#"# A model on a dark studio floor, under one large soft light.
version = {VERSION}

[render]
size = [800, 600]
spp = 64

# Without a camera, the view frames the model.
# [camera]
# position = {eye}
# look_at = {centre}
# fov = 30

[environment]
radiance = 0.12

[materials.floor]
type = "diffuse"
color = [0.02, 0.035, 0.06]  # on a pale floor, ice is hard to see

[materials.lamp]
type = "emissive"
radiance = 7.5

[[objects]]
name = "floor"
shape = "plane"
position = {floor}
material = "floor"

[[objects]]
name = "lamp"
shape = "rectangle"
size = [{lamp_size}, {lamp_size}]
position = {lamp}
look_at = {centre}
material = "lamp"

{objects}"#
        )
    }

    /// Rounded to a ten-thousandth of the subject's size, or finer.
    fn number(&self, value: f64) -> String {
        let decimals = (4.0 - libm::log10(self.size).floor()).max(1.0) as usize;
        format!("{value:.decimals$}").trim_end_matches('0').trim_end_matches('.').into()
    }

    fn vector(&self, vector: DVec3) -> String {
        format!("[{}]", [vector.x, vector.y, vector.z].map(|value| self.number(value)).join(", "))
    }
}
