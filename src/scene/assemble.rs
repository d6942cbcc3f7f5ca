//! The steps from a scene's text to the scene.

use super::files::{Files, Notes};
use super::format::RenderEntry;
use super::model::{Camera, Scene, Settings, Shape};
use super::objects::Builder;
use super::palette::Palette;
use super::source::Source;
use super::{camera, lighting, names, plan, plane};
use crate::error::Result;
use crate::math::Bounds;
use ultraviolet::DVec3;

/// What a caller wants other than what the scene says.
#[derive(Clone, Copy, Default)]
pub struct Request {
    /// The image's size, for which a default camera frames the objects.
    pub size: Option<[u32; 2]>,
    /// Leaves meshes whole and unrepaired. Such a scene is fit for casting rays, not for rendering.
    pub as_given: bool,
}

pub fn assemble(source: Source, mut files: Files, request: Request) -> Result<Scene> {
    let document = source.parse()?;
    let (file, root) = (document.read()?, document.root());
    if file.objects.is_empty() && file.environment.is_none() {
        let cure = "add an [[objects]] table; `frazil new ice-cube` prints a scene to start from";
        return Err(root.error("the scene has no objects", cure));
    }
    let stated = file.render.size.map(|size| size.0.map(|side| side.0));
    let size = request.size.or(stated).unwrap_or([800, 600]);
    let aspect = f64::from(size[0]) / f64::from(size[1]);
    let frame = |subject| camera::camera(&file.camera, root.key("camera"), subject, aspect);
    if file.camera.look_at.is_some() {
        // Its faults do not depend on the objects, so they need not wait for them.
        frame(subject([]))?;
    }
    let light = |(index, entry)| lighting::light(entry, root.key("lights").item(index));
    let lights = file.lights.iter().enumerate().map(light).collect::<Result<_>>()?;
    let environment =
        lighting::environment(file.environment.as_ref(), root.key("environment"), &mut files)?;
    let mut palette = Palette::new(&file.materials, root.key("materials"), &mut files)?;
    let plans = plan::plans(&file.objects, root.key("objects"), &mut palette, &mut files)?;

    let mut built = Builder::new(&palette.used, files.progress);
    let Notes { inputs, mut warnings } = files.close();
    for (plan, body) in plans {
        if request.as_given {
            built.add_as_given(&plan, body)
        } else {
            built.add_repaired(&plan, body)
        }?;
    }
    let subject = subject([built.subject, built.bounds]);
    let camera = frame(subject)?;
    let mut objects = built.objects;
    for (index, placement) in built.planes {
        let mesh = plane::mesh(&placement, subject, built.bounds, &camera);
        objects[index].shape = Shape::Mesh { mesh, shells: Vec::new() };
    }
    names::make_unique(&mut objects);
    warnings.extend(built.warnings);

    let name = source.label.file_stem().unwrap_or_default().to_string_lossy().into();
    let materials = palette.used;
    let settings = settings(&file.render, camera, size);
    let mut scene =
        Scene { name, settings, environment, lights, materials, objects, inputs, warnings };
    if !request.as_given && lighting::is_dark(&scene) {
        let cure = "add `radiance = 1` under [environment], a light or an emissive object";
        scene.warnings.push(format!("nothing gives light, so the image is black: {cure}"));
    }
    Ok(scene)
}

fn settings(entry: &RenderEntry, camera: Camera, size: [u32; 2]) -> Settings {
    Settings {
        camera,
        size,
        spp: entry.spp.map_or(64, |spp| spp.0),
        max_bounces: entry.max_bounces.map_or(1024, |bounces| bounces.0),
        seed: entry.seed.unwrap_or(0),
    }
}

/// The first of the boxes that has a size, or else the one from -1 to 1.
fn subject<const N: usize>(candidates: [Bounds; N]) -> Bounds {
    let has_size = |bounds: &Bounds| bounds.size().component_max() > 0.0;
    candidates.into_iter().find(has_size).unwrap_or(Bounds::of([DVec3::zero()]).grown(1.0))
}
