//! A studio for a bare model or sphere list: a dark floor under one large, soft light.

use crate::geometry::SphereList;
use crate::math::Bounds;
use crate::optics::{Colour, Material, MaterialKind};
use crate::scene::{Environment, Geometry, Model, ObjectSpec, SceneBuilder};
use std::sync::Arc;
use ultraviolet::DVec3;

pub const SKY_RADIANCE: f32 = 0.12;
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

/// A scene that shows a mesh as ice, or a whole scene through its own camera.
pub fn with_model(model: Arc<Model>) -> SceneBuilder {
    let mut builder = if is_lit(&model) {
        let mut builder = SceneBuilder::new();
        builder.environment(Environment::uniform([SKY_RADIANCE; 3]));
        builder
    } else {
        Studio::around(model.mesh.bounds()).builder()
    };
    for &light in &model.lights {
        builder.light(light);
    }
    builder.size(image_size(&model)).camera(model.camera.map(|it| it.spec).unwrap_or_default());
    let smooth = model.mesh.normals.is_none().then_some(CREASE);
    let object = ObjectSpec::new(Geometry::Model(model.clone()));
    builder.object(if model.is_whole_scene {
        object
    } else {
        ObjectSpec { smooth, ..object.material("ice") }
    });
    builder
}

/// Whether a model is a scene with lights or lamps of its own, which needs no studio.
pub fn is_lit(model: &Model) -> bool {
    let mut definitions = model.materials.iter().filter_map(|it| it.definition.as_ref());
    let has_lamp = definitions.any(|it| it.is_light());
    model.is_whole_scene && (has_lamp || !model.lights.is_empty())
}

/// 800 pixels on the longer side, in the shape of the model's camera.
pub fn image_size(model: &Model) -> [u32; 2] {
    let aspect = model.camera.and_then(|camera| camera.aspect).unwrap_or(4.0 / 3.0);
    [aspect.min(1.0), aspect.recip().min(1.0)].map(|share| (800.0 * share).round() as u32)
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

    /// A camera's `position` and `look_at` for a view of the subject.
    pub fn view(&self) -> [DVec3; 2] {
        [DVec3::new(1.8, 1.4, 2.9), DVec3::zero()].map(|by| self.offset(by))
    }

    /// The floor and the lamp as tables of a scene file, for the user to edit.
    pub fn to_toml(&self) -> String {
        let [centre, floor, lamp] = [self.view()[1], self.floor(), self.lamp()].map(list);
        let lamp_size = self.lamp_size();
        format!(
            r#"[materials.floor]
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
