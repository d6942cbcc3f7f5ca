//! What an OBJ file holds besides faces, and how the user is told.

use crate::error::Error;
use std::path::Path;

const FREE_FORM: &str = "free-form curves and surfaces are not read; export them as polygons";

#[derive(Default)]
pub struct Skipped {
    pub lines_or_points: bool,
    /// The first line that has one.
    pub free_form: Option<usize>,
    /// The first unknown keyword, in quotes, and its line.
    pub unknown: Option<(usize, String)>,
}

impl Skipped {
    pub fn no_faces(&self, path: &Path) -> Error {
        let cause = match &self.unknown {
            _ if self.free_form.is_some() => FREE_FORM.into(),
            _ if self.lines_or_points => "only lines or points, which have no surface".into(),
            Some((line, keyword)) => format!("line {line} starts with {keyword}. Is it OBJ text?"),
            None => "no line starts with `f`".into(),
        };
        Error::in_file(path, format!("no faces: {cause}"))
    }

    pub fn warnings(&self, path: &Path) -> Vec<String> {
        let free_form = self.free_form.map(|line| Error::at_line(path, line, FREE_FORM));
        let unknown = self.unknown.as_ref().map(|(line, keyword)| {
            Error::at_line(path, *line, format!("skipped {keyword} and any other unknown keyword"))
        });
        free_form.iter().chain(&unknown).map(Error::to_string).collect()
    }
}
