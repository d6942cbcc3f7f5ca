//! A studio for a bare model or sphere list: a dark floor under one large, soft light.

use crate::geometry::SphereList;
use crate::math::Bounds;
use crate::optics::{Colour, Material, MaterialKind};
use crate::scene::toml::VERSION;
use crate::scene::{Environment, Geometry, Model, ObjectSpec, SceneBuilder};
use std::sync::Arc;
use ultraviolet::DVec3;

const SKY_RADIANCE: f32 = 0.12;
const LAMP_RADIANCE: f32 = 7.5;
const FLOOR_COLOUR: Colour = [0.02, 0.035, 0.06];
/// The crease angle, in degrees, for a model without normals.
pub const CREASE: f64 = 30.0;

/// A set built to the size and place of its subject. Its numbers are rounded, so that it is the
/// same set whether it is built directly or written to a scene file.
pub struct Studio {
    subject: Bounds,
    /// The subject's longest edge.
    size: f64,
}

/// A scene that shows a model as ice.
pub fn with_model(model: Arc<Model>) -> SceneBuilder {
    let mut builder = Studio::around(model.mesh.bounds()).builder();
    let smooth = model.mesh.normals.is_none().then_some(CREASE);
    builder
        .object(ObjectSpec { smooth, ..ObjectSpec::new(Geometry::Model(model)).material("ice") });
    builder
}

/// A scene that shows the spheres of `file` as the bubbles in a block of ice.
pub fn with_spheres(list: Arc<SphereList>, file: String) -> SceneBuilder {
    let bounds = list.bounds();
    let studio = Studio::around(bounds.grown(0.03 * bounds.size().component_max()));
    let block = ObjectSpec::new(Geometry::cuboid(studio.rounded(studio.subject.size())));
    let bubbles = ObjectSpec { file: Some(file), ..ObjectSpec::new(Geometry::Spheres(list)) };
    let mut builder = studio.builder();
    builder
        .object(block.name("block").position(studio.rounded(bounds.centre())).material("ice"))
        .object(bubbles.material("air"));
    builder
}

impl Studio {
    pub fn around(subject: Bounds) -> Self {
        Self { subject, size: subject.size().component_max().max(1e-9) }
    }

    /// The set, with nothing on it.
    fn builder(&self) -> SceneBuilder {
        let floor = ObjectSpec::new(Geometry::Plane).position(self.floor());
        let lamp = ObjectSpec::new(Geometry::Rectangle { size: [self.lamp_size(); 2] });
        let lamp = lamp.position(self.lamp()).look_at(self.offset(DVec3::zero()));
        let mut builder = SceneBuilder::new();
        builder
            .environment(Environment::uniform([SKY_RADIANCE; 3]))
            .material(Material::diffuse("floor", FLOOR_COLOUR))
            .material(Material::new(
                "lamp",
                MaterialKind::Emissive { radiance: [LAMP_RADIANCE; 3] },
            ))
            .object(floor.name("floor").material("floor"))
            .object(lamp.name("lamp").material("lamp"));
        builder
    }

    /// The same as the start of a scene file, for the user to edit.
    pub fn to_toml(&self) -> String {
        let [centre, eye] = [DVec3::zero(), DVec3::new(1.8, 1.4, 2.9)].map(|by| self.offset(by));
        let [centre, eye, floor, lamp] = [centre, eye, self.floor(), self.lamp()].map(list);
        let lamp_size = self.lamp_size();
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
radiance = {SKY_RADIANCE}

[materials.floor]
type = "diffuse"
color = {FLOOR_COLOUR:?}  # on a pale floor, ice is hard to see

[materials.lamp]
type = "emissive"
radiance = {LAMP_RADIANCE}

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

"#
        )
    }

    fn floor(&self) -> DVec3 {
        self.rounded(DVec3 { y: self.subject.min.y - 0.001 * self.size, ..self.subject.centre() })
    }

    fn lamp(&self) -> DVec3 {
        self.offset(DVec3::new(-1.8, 2.8, 0.6))
    }

    fn lamp_size(&self) -> f64 {
        self.round(3.0 * self.size)
    }

    /// The point that lies this many of the subject's sizes from its middle.
    fn offset(&self, sizes: DVec3) -> DVec3 {
        self.rounded(self.subject.centre() + sizes * self.size)
    }

    fn rounded(&self, vector: DVec3) -> DVec3 {
        vector.map(|value| self.round(value))
    }

    /// To a decimal place worth a ten-thousandth of the subject's size, or less. Zero has no sign.
    fn round(&self, value: f64) -> f64 {
        let decimals = (4.0 - libm::log10(self.size).floor()).max(1.0) as usize;
        format!("{value:.decimals$}").parse().unwrap_or(value) + 0.0
    }
}

/// A vector as a scene file has it.
pub fn list(vector: DVec3) -> String {
    format!("[{}, {}, {}]", vector.x, vector.y, vector.z)
}
