//! An `[[objects]]` table as the builder takes it.

use super::bubbles::{bubbles, droplets};
use super::document::Node;
use super::keys::{CopyEntry, ObjectEntry, Positive, ShapeName};
use super::{Attachment, NamedFiles};
use crate::error::Result;
use crate::geometry::shapes::Waves;
use crate::scene::assets::Assets;
use crate::scene::{Geometry, ObjectSpec, Rotation, Transform};
use ultraviolet::DVec3;

pub fn object(entry: &ObjectEntry, node: Node, files: &mut NamedFiles) -> Result<ObjectSpec> {
    node.takes_only("shape", &[entry.shape.keys(), ObjectEntry::KEYS].concat())?;
    let copy = |(index, &copy)| transform(copy, node.key("copies").item(index));
    let copies = entry.copies.as_ref().map(|list| list.iter().enumerate().map(copy).collect());
    let population = |(index, entry)| bubbles(entry, node.key("bubbles").item(index));
    let populations = entry.bubbles.iter().flat_map(|list| &list.0);
    Ok(ObjectSpec {
        name: entry.name.clone(),
        material: entry.material.clone(),
        materials: entry.materials.clone().unwrap_or_default(),
        transform: transform(entry.placement(), node)?,
        copies: Option::transpose(copies)?,
        bubbles: populations.enumerate().map(population).collect::<Result<_>>()?,
        droplets: entry.droplets.as_ref().map(droplets),
        depth: entry.depth.map(f64::from),
        visible: entry.visible.unwrap_or(true),
        catcher: entry.catcher.unwrap_or(false),
        smooth: entry.smooth.map(f64::from),
        file: entry.file.as_ref().map(|file| file.to_string_lossy().replace('\\', "/")),
        sort_key: entry.name.is_none().then(|| format!("{entry:?}")),
        geometry: geometry(entry, node, files)?,
    })
}

fn transform(entry: CopyEntry, node: Node) -> Result<Transform> {
    node.not_both("rotate", "look_at")?;
    Ok(Transform {
        scale: entry.scale.map_or(DVec3::one(), |scale| scale.0.map(f64::from).into()),
        rotation: match entry.look_at {
            Some(point) => Rotation::LookAt(point.into()),
            None => Rotation::Euler(entry.rotate.map_or(DVec3::zero(), DVec3::from)),
        },
        position: entry.position.map_or(DVec3::zero(), DVec3::from),
    })
}

fn geometry(entry: &ObjectEntry, node: Node, files: &mut NamedFiles) -> Result<Geometry> {
    let file = |example| node.needs(entry.file.as_ref(), "file", example);
    let attached = node.key("file").attachment();
    let radius = || node.needs(entry.radius, "radius", "1").map(f64::from);
    let rounding = entry.rounding.map_or(0.0, f64::from);
    Ok(match entry.shape {
        ShapeName::Box => Geometry::Box {
            size: size::<3>(entry, node, "[2, 2, 2]")?.into(),
            rounding,
            waves: entry.waves.map(|waves| Waves {
                height: waves.height.0,
                size: waves.size.0,
                seed: waves.seed.unwrap_or(0),
            }),
        },
        ShapeName::Sphere => Geometry::Sphere { radius: radius()? },
        ShapeName::Rectangle => Geometry::Rectangle { size: size(entry, node, "[4, 4]")? },
        ShapeName::Plane => Geometry::Plane,
        ShapeName::Cylinder => Geometry::Cylinder {
            radius: radius()?,
            height: node.needs(entry.height, "height", "2")?.0,
            rounding,
        },
        ShapeName::Lathe => {
            let example = "[[0, 0], [1, 0], [1, 2], [0, 2]]";
            let points = node.needs(entry.profile.as_ref(), "profile", example)?;
            let profile = points.iter().map(|point| point.0.map(f64::from)).collect();
            Geometry::Lathe { profile, rounding }
        }
        ShapeName::Mesh if let Some(Attachment::Mesh(mesh)) = attached => {
            Geometry::Mesh(mesh.clone())
        }
        ShapeName::Spheres if let Some(Attachment::Spheres(list)) = attached => {
            Geometry::Spheres(list.clone())
        }
        ShapeName::Mesh => {
            Geometry::Model(files.read(file("\"model.obj\"")?, node.key("file"), Assets::model)?)
        }
        ShapeName::Spheres => {
            let file = file("\"bubbles.csv\"")?;
            Geometry::Spheres(files.read(file, node.key("file"), Assets::spheres)?)
        }
    })
}

fn size<const N: usize>(entry: &ObjectEntry, node: Node, example: &str) -> Result<[f64; N]> {
    let edges: Option<[Positive; N]> = node.needs(entry.size.as_ref(), "size", example)?.spread();
    edges.map(|edges| edges.map(f64::from)).ok_or_else(|| {
        let shape = node.key("shape").text().to_lowercase();
        let problem = format!("the size of a {shape} is {N} numbers, or one for all");
        node.key("size").error(problem, format!("write it as `size = {example}`"))
    })
}
