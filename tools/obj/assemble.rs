//! Joining the parsed blocks of an OBJ file, in order, into one mesh.

use super::parse::{Directive, Face, KINDS, ParsedBlock};
use super::skipped::Skipped;
use super::{Obj, ObjMaterial, libraries, smoothing};
use crate::error::{Error, Result};
use crate::geometry::Corners;
use crate::progress::Progress;
use crate::tools::labels::Labels;
use crate::tools::limits::check_growth;
use crate::tools::polygon;
use std::ops::Range;
use std::path::Path;
use ultraviolet::{Vec2, Vec3};

/// The memory for a triangle, with its share of the vertices, normals and texture coordinates.
const TRIANGLE_BYTES: usize = 72;

/// The file so far.
pub struct Assembly<'a> {
    path: &'a Path,
    obj: Obj,
    uvs: Attribute<Vec2>,
    normals: Attribute<Vec3>,
    /// The triangles of each face with over three corners. They are a fan until the file ends,
    /// since a face may come before its vertices.
    polygons: Vec<Range<u32>>,
    /// For each of [`KINDS`], the indices that pointed past what had been read, with their lines.
    /// Only one that is higher than all before it is kept.
    forward_references: [Vec<(usize, usize)>; 3],
    object: String,
    groups: Labels,
    materials: Labels,
    /// The first triangle of each run, and its smoothing group.
    smoothing: Vec<(usize, u32)>,
    libraries: Vec<(usize, String)>,
    skipped: Skipped,
}

impl<'a> Assembly<'a> {
    pub fn new(path: &'a Path) -> Self {
        Self {
            path,
            obj: Obj { files: vec![path.into()], ..Obj::default() },
            uvs: Attribute::new(),
            normals: Attribute::new(),
            polygons: Vec::new(),
            forward_references: Default::default(),
            object: String::new(),
            groups: Labels::default(),
            materials: Labels::default(),
            smoothing: Vec::new(),
            libraries: Vec::new(),
            skipped: Skipped::default(),
        }
    }

    fn counts(&self) -> [usize; 3] {
        [self.obj.mesh.positions.len(), self.uvs.count(), self.normals.count()]
    }

    /// The triangles so far, or as many as the vertices alone would make.
    fn size(&self) -> usize {
        self.obj.mesh.triangles.len().max(self.obj.mesh.positions.len() / 3)
    }

    pub fn append(&mut self, parsed: ParsedBlock) -> Result<()> {
        let (before, size_before) = (self.counts(), self.size());
        self.obj.mesh.positions.extend(parsed.positions);
        self.uvs.0.values.extend(parsed.uvs);
        self.normals.0.values.extend(parsed.normals);
        let mut directives = parsed.directives.into_iter().peekable();
        let mut corners = parsed.corners.as_slice();
        for face in &parsed.faces {
            while let Some((line, directive)) = directives.next_if(|(line, _)| *line < face.line) {
                self.apply(line, directive)?;
            }
            let own;
            (own, corners) = corners.split_at(face.corners as usize);
            self.add_face(face, own, before)?;
        }
        check_growth(self.path, "triangles", [size_before, self.size()], TRIANGLE_BYTES)?;
        directives.try_for_each(|(line, directive)| self.apply(line, directive))
    }

    fn apply(&mut self, line: usize, directive: Directive) -> Result<()> {
        let triangles = self.obj.mesh.triangles.len();
        match directive {
            Directive::Object(name) => {
                self.groups.switch(name.clone(), triangles);
                self.object = name;
            }
            Directive::Group(name) => {
                let mut parts = vec![self.object.as_str(), &name];
                parts.dedup();
                parts.retain(|part| !part.is_empty());
                self.groups.switch(parts.join("/"), triangles);
            }
            Directive::Material(name) => self.materials.switch(name, triangles),
            Directive::Libraries(names) => self.libraries.push((line, names)),
            Directive::Smoothing(group) => self.smoothing.push((triangles, group)),
            Directive::LinesOrPoints => self.skipped.lines_or_points = true,
            Directive::FreeForm => _ = self.skipped.free_form.get_or_insert(line),
            Directive::Unknown(keyword) => _ = self.skipped.unknown.get_or_insert((line, keyword)),
            Directive::LfsPointer => {
                let why = "no faces: this is a Git LFS pointer. Fetch the mesh with `git lfs pull`";
                return Err(Error::in_file(self.path, why));
            }
        }
        Ok(())
    }

    fn add_face(&mut self, face: &Face, corners: &[[i32; 3]], before: [usize; 3]) -> Result<()> {
        let seen = [0, 1, 2].map(|kind| before[kind] + face.seen[kind] as usize);
        let start = self.obj.mesh.triangles.len();
        let first = self.resolve(corners[0], seen, face.line)?;
        let mut last = self.resolve(corners[1], seen, face.line)?;
        for (triangle, &corner) in (start..).zip(&corners[2..]) {
            let next = self.resolve(corner, seen, face.line)?;
            self.obj.mesh.triangles.push([first[0] - 1, last[0] - 1, next[0] - 1]);
            self.uvs.set(triangle, [first[1], last[1], next[1]]);
            self.normals.set(triangle, [first[2], last[2], next[2]]);
            last = next;
        }
        if corners.len() > 3 {
            self.polygons.push(start as u32..self.obj.mesh.triangles.len() as u32);
        }
        Ok(())
    }

    /// A corner's indices counted from the start of the file, from 1.
    #[inline]
    fn resolve(&mut self, corner: [i32; 3], seen: [usize; 3], line: usize) -> Result<[u32; 3]> {
        let mut resolved = corner.map(i32::unsigned_abs);
        for kind in 0..3 {
            let size = resolved[kind] as usize;
            if size > seen[kind] {
                self.note_forward_reference(kind, corner[kind], seen[kind], line)?;
            } else if corner[kind] < 0 {
                resolved[kind] = (seen[kind] + 1 - size) as u32;
            }
        }
        Ok(resolved)
    }

    /// Notes an index that points past what has been read.
    #[cold]
    fn note_forward_reference(
        &mut self,
        kind: usize,
        index: i32,
        seen: usize,
        line: usize,
    ) -> Result<()> {
        let Ok(index) = usize::try_from(index) else {
            let why = format!("{} index {index}, but only {seen} come before it", KINDS[kind]);
            return Err(Error::at_line(self.path, line, why));
        };
        if self.forward_references[kind].last().is_none_or(|&(highest, _)| index > highest) {
            self.forward_references[kind].push((index, line));
        }
        Ok(())
    }

    fn check_forward_references(&self) -> Result<()> {
        let counts = self.counts();
        let broken = (0..3).filter_map(|kind| {
            let (index, line) =
                self.forward_references[kind].iter().find(|(at, _)| *at > counts[kind])?;
            Some((*line, kind, index))
        });
        let Some((line, kind, index)) = broken.min() else { return Ok(()) };
        let mut why = format!("{} index {index}, but the file has {}", KINDS[kind], counts[kind]);
        if let Some((line, keyword)) = &self.skipped.unknown {
            why += &format!(" (line {line} starts with {keyword}, which is not OBJ)");
        }
        Err(Error::at_line(self.path, line, why))
    }

    pub fn finish(self, progress: &dyn Progress) -> Result<Obj> {
        self.check_forward_references()?;
        let Self { path, mut obj, skipped, .. } = self;
        let triangles = obj.mesh.triangles.len();
        if triangles == 0 {
            return Err(skipped.no_faces(path));
        }
        obj.warnings = skipped.warnings(path);
        obj.mesh.uvs = self.uvs.finish(triangles);
        obj.mesh.normals = self.normals.finish(triangles);
        polygon::recut_fans(&mut obj.mesh, &self.polygons, progress)?;
        smoothing::fill_in_normals(&mut obj.mesh, &self.smoothing, progress)?;
        (obj.groups, obj.group_of) = self.groups.finish(triangles);
        let names;
        (names, obj.material_of) = self.materials.finish(triangles);
        obj.materials = names.into_iter().map(|name| ObjMaterial { name, record: None }).collect();
        libraries::define_materials(&mut obj, path, &self.libraries)?;
        Ok(obj)
    }
}

/// Values that a corner may leave out. Value 0 is zero and stands for none, so the file's indices
/// serve as they are, and a file that uses none stores none.
struct Attribute<T>(Corners<T>);

impl<T: Copy + Default> Attribute<T> {
    fn new() -> Self {
        Self(Corners::zeros(0))
    }

    fn count(&self) -> usize {
        self.0.values.len() - 1
    }

    fn set(&mut self, triangle: usize, indices: [u32; 3]) {
        if indices != [0; 3] {
            self.0.indices.resize(triangle, [0; 3]);
            self.0.indices.push(indices);
        }
    }

    fn finish(mut self, triangles: usize) -> Option<Corners<T>> {
        (!self.0.indices.is_empty()).then(|| {
            self.0.indices.resize(triangles, [0; 3]);
            self.0
        })
    }
}
