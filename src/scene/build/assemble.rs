//! The steps from a builder's contents to the scene.

use super::budget::Budget;
use super::error::{At, Built};
use super::instances::Instances;
use super::materials::{MaterialTable, emits};
use super::plane::Planes;
use super::prepare::{PreparedObject, prepare};
use super::ranges::{MAX_BOUNCES, MAX_IMAGE_SIDE, MAX_SPP, NOISE, POSITIVE, check_whole};
use super::{SceneBuilder, camera, check, contents, names};
use crate::math::Bounds;
use crate::progress::Progress;
use crate::scene::{Geometry, Group, ObjectSpec, Scene, Settings};
use ultraviolet::DVec3;

/// What a scene is built for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Rendering,
    /// Meshes stay whole and unrepaired, so that their triangles keep their numbers.
    RayCasting,
}

impl SceneBuilder {
    pub(in crate::scene) fn assemble(
        self,
        purpose: Purpose,
        progress: &dyn Progress,
    ) -> Built<Scene> {
        self.check_settings().at("render")?;
        let Self { name, size, spp, noise, max_bounces, seed, environment, mut assets, .. } = self;
        let aspect = f64::from(size[0]) / f64::from(size[1]);
        let frame = |subject| camera::frame(&self.camera, subject, aspect).at("camera");
        if self.camera.look_at.is_some() {
            // Such a camera can be checked without the objects, so report its faults early.
            frame(first_with_size([]))?;
        }
        check::environment(&environment).at("environment")?;
        let light = |(index, &light)| check::light(light).at_item("lights", index);
        let lights = self.lights.iter().enumerate().map(light).collect::<Built<_>>()?;
        POSITIVE.check_f32("unit", [self.centimetres])?;
        let mut materials = MaterialTable::new(self.materials, self.centimetres).at("materials")?;

        assets.note_models(self.objects.iter().filter_map(|object| match &object.geometry {
            Geometry::Model(model) => Some(model),
            _ => None,
        }));
        let names = names::assign(&self.objects)?;
        let group = |(spec, name): (&ObjectSpec, &String)| Group {
            name: name.clone(),
            objects: 0..0,
            visible: spec.visible,
            catcher: spec.catcher,
        };
        let mut groups: Vec<Group> = self.objects.iter().zip(&names).map(group).collect();
        let (mut prepared, mut budget) = (Vec::new(), Budget::default());
        for (index, (spec, name)) in self.objects.into_iter().zip(names).enumerate() {
            progress.go_on()?;
            let (object, shapes) = prepare(spec, name, &mut materials, &mut assets, progress)
                .at_item("objects", index)?;
            budget.add(index, &object, &shapes.whole).at_item("objects", index)?;
            prepared.push((object, shapes));
        }
        budget.check_memory()?;
        let memo = assets.memo.clone();
        let (inputs, mut warnings) = assets.close();

        let (prepared, shapes): (Vec<_>, Vec<_>) = prepared.into_iter().unzip();
        let repair_all = prepared.iter().any(PreparedObject::needs_neighbours);
        let mut instances = Instances::new(&memo, progress);
        for (index, shapes) in shapes.into_iter().enumerate() {
            let (first, object) = (instances.objects.len(), (index, &prepared[index]));
            match purpose {
                Purpose::Rendering => {
                    instances.add_repaired(object, shapes.into_parts(), &mut materials)
                }
                Purpose::RayCasting => {
                    instances.add_as_given(object, shapes, repair_all, &mut materials)
                }
            }
            .at_item("objects", index)?;
            groups[index].objects = first..instances.objects.len();
        }
        let subject = first_with_size([instances.subject, instances.bounds]);
        let camera = frame(subject)?;
        instances.tessellate_planes(subject);
        let contents = contents::generate(&instances, &prepared, &materials, self.time, progress)?;
        contents::insert(&mut instances, contents, &mut groups);

        let Instances { mut objects, bounds, .. } = instances;
        let planes = Planes { placements: instances.planes, subject, bounds };
        names::make_unique(&mut objects);
        warnings.extend(instances.warnings);

        let (spp, most_spp) = (spp.unwrap_or(64), spp.unwrap_or(4096));
        let settings = Settings { camera, size, spp, noise, most_spp, max_bounces, seed };
        let materials = materials.used;
        let mut scene = Scene {
            name,
            settings,
            environment,
            lights,
            materials,
            objects,
            groups,
            inputs,
            warnings,
            planes,
            framing: camera::Framing { spec: self.camera, subject },
        };
        if purpose == Purpose::Rendering && is_dark(&scene) {
            let help = "add `radiance = 1` under [environment], a light or an emissive object";
            scene.warnings.push(format!("nothing gives light, so the image is black: {help}"));
        }
        Ok(scene)
    }

    fn check_settings(&self) -> Built<()> {
        self.size.iter().try_for_each(|&side| check_whole("size", side, 1, MAX_IMAGE_SIDE))?;
        self.spp.into_iter().try_for_each(|spp| check_whole("spp", spp, 1, MAX_SPP))?;
        NOISE.check_f32("noise", self.noise)?;
        check_whole("max_bounces", self.max_bounces, 0, MAX_BOUNCES)
    }
}

/// The first of the boxes that has a size, or else the one from -1 to 1.
fn first_with_size<const N: usize>(candidates: [Bounds; N]) -> Bounds {
    // The diagonal of a tiny box underflows to zero, and a plane's rings could not grow from it.
    let has_size = |bounds: &Bounds| !bounds.is_empty() && bounds.size().mag() > 0.0;
    candidates.into_iter().find(has_size).unwrap_or(Bounds::of([DVec3::zero()]).grown(1.0))
}

fn is_dark(scene: &Scene) -> bool {
    scene.lights.is_empty()
        && scene.environment.radiance == [0.0; 3]
        && !scene.materials.iter().any(emits)
}
