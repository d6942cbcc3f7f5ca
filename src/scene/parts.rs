//! Which material goes on which part of an object.

use super::files::Files;
use super::form::Form;
use super::format::ObjectEntry;
use super::palette::{Key, Palette};
use super::placement::Placement;
use super::source::Place;
use super::{mtl, spelling};
use crate::error::Result;
use crate::tools::obj::Obj;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// All of an object that has one material.
pub struct Part {
    pub form: Form,
    pub material: usize,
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
        let materials = self.of_usemtl(obj, placement)?;
        let distinct: BTreeSet<usize> = materials.values().copied().collect();
        if let (1, Some(&only)) = (distinct.len(), distinct.first()) {
            return Ok(whole(only));
        }
        let part = |material| {
            self.files.progress.go_on()?;
            let is_kept = |usemtl| materials.get(&usemtl) == Some(&material);
            let kept: Vec<bool> = (0..obj.materials.len()).map(is_kept).collect();
            let mesh = obj.mesh.subset(|triangle| kept[obj.material_of[triangle] as usize]);
            Ok(Part { form: Form::Mesh(Arc::new(mesh)), material })
        };
        distinct.into_iter().map(part).collect()
    }

    /// The scene's material for each of the file's that some face uses.
    fn of_usemtl(&mut self, obj: &Obj, placement: &Placement) -> Result<BTreeMap<usize, usize>> {
        let mapped = self.mapped(obj)?;
        let rest = self.entry.material.as_ref();
        let rest =
            rest.map(|name| self.palette.find(name, self.place.key("material"))).transpose()?;
        let size = obj.mesh.bounds().size() * placement.stretch();
        let thickness = ((size.x + size.y + size.z) / 3.0).max(1e-12);
        let file = self.place.key("file").text();

        let runs = obj.material_of.chunk_by(PartialEq::eq);
        let used: BTreeSet<usize> = runs.map(|run| run[0] as usize).collect();
        let material = |index: usize| {
            let usemtl = &obj.materials[index];
            let number = mapped.get(&usemtl.name).copied().or(rest).unwrap_or_else(|| {
                let name = format!("{file}:{}", usemtl.name);
                let key = Key::Mtl { name: name.clone(), thickness: thickness.to_bits() };
                let record = usemtl.record.as_ref();
                self.palette.number(key, || mtl::material(name, record, thickness, self.files))
            });
            (index, number)
        };
        Ok(used.into_iter().map(material).collect())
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
