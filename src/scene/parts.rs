//! Which material goes on which part of an object.

use super::files::Files;
use super::form::Form;
use super::format::ObjectEntry;
use super::palette::{Key, Palette};
use super::placement::Placement;
use super::source::Place;
use super::{mtl, spelling};
use crate::error::Result;
use crate::tools::obj::{Obj, Tiling};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// All of an object that has one material.
pub struct Part {
    pub form: Form,
    pub material: usize,
}

/// What goes on the faces of one `usemtl` name. Only an MTL record has a tiling, and no two
/// records share a material, so one material has one tiling.
struct Paint {
    material: usize,
    tiling: Tiling,
}

/// Deals out the materials of one object.
pub struct Painter<'a, 'f> {
    pub entry: &'a ObjectEntry,
    pub place: Place<'a>,
    pub palette: &'a mut Palette,
    pub files: &'a mut Files<'f>,
}

impl Painter<'_, '_> {
    /// `placement` gives the size at which an MTL's glass shows its colour.
    pub fn parts(mut self, form: &Form, placement: &Placement) -> Result<Vec<Part>> {
        let whole = |material| vec![Part { form: form.clone(), material }];
        let Form::Obj(obj) = form else {
            let name = self.place.needs(self.entry.material.as_ref(), "material", "\"ice\"")?;
            return Ok(whole(self.palette.find(name, self.place.key("material"))?));
        };
        let paints = self.of_usemtl(obj, placement)?;
        let distinct: BTreeMap<usize, Tiling> =
            paints.values().map(|paint| (paint.material, paint.tiling)).collect();
        if let (1, Some((&only, &tiling))) = (distinct.len(), distinct.first_key_value())
            && tiling == Tiling::default()
        {
            return Ok(whole(only));
        }
        let part = |(material, tiling): (usize, Tiling)| {
            self.files.progress.go_on()?;
            let is_kept = |usemtl| paints.get(&usemtl).is_some_and(|it| it.material == material);
            let kept: Vec<bool> = (0..obj.materials.len()).map(is_kept).collect();
            let mut mesh = obj.mesh.subset(|triangle| kept[obj.material_of[triangle] as usize]);
            for uv in mesh.uvs.iter_mut().flat_map(|uvs| &mut uvs.values) {
                *uv = tiling.apply(*uv);
            }
            Ok(Part { form: Form::Mesh(Arc::new(mesh)), material })
        };
        distinct.into_iter().map(part).collect()
    }

    /// The paint for each of the file's materials that some face uses.
    fn of_usemtl(&mut self, obj: &Obj, placement: &Placement) -> Result<BTreeMap<usize, Paint>> {
        let mapped = self.mapped(obj)?;
        let rest = self.entry.material.as_ref();
        let rest =
            rest.map(|name| self.palette.find(name, self.place.key("material"))).transpose()?;
        let size = obj.mesh.bounds().size() * placement.stretch();
        let thickness = ((size.x + size.y + size.z) / 3.0).max(1e-12);
        let file = self.place.key("file").text();

        let runs = obj.material_of.chunk_by(PartialEq::eq);
        let used: BTreeSet<usize> = runs.map(|run| run[0] as usize).collect();
        let paint = |index: usize| {
            let usemtl = &obj.materials[index];
            if let Some(material) = mapped.get(&usemtl.name).copied().or(rest) {
                return (index, Paint { material, tiling: Tiling::default() });
            }
            let (name, record) = (format!("{file}:{}", usemtl.name), usemtl.record.as_ref());
            let key = Key::Mtl { name: name.clone(), thickness: thickness.to_bits() };
            let material =
                self.palette.number(key, || mtl::material(name, record, thickness, self.files));
            let tiling = record.map(|record| record.diffuse_tiling).unwrap_or_default();
            (index, Paint { material, tiling })
        };
        Ok(used.into_iter().map(paint).collect())
    }

    /// The `materials` table, with its names looked up on both sides.
    fn mapped(&mut self, obj: &Obj) -> Result<BTreeMap<String, usize>> {
        let names = || obj.materials.iter().map(|material| material.name.as_str());
        let look_up = |(usemtl, name): (&String, &String)| {
            let place = self.place.key("materials").key(usemtl);
            if !names().any(|known| known == usemtl) {
                let advice = spelling::advice(usemtl, names().filter(|name| !name.is_empty()));
                return Err(place.error(format!("the mesh has no `usemtl {usemtl}`"), advice));
            }
            Ok((usemtl.clone(), self.palette.find(name, place)?))
        };
        self.entry.materials.iter().flatten().map(look_up).collect()
    }
}
