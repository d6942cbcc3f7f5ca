//! The names that a mesh file gives to runs of faces: groups and materials.

use std::collections::HashMap;

/// Gives each name a number, in order of first use. A name that no triangle uses gets none.
#[derive(Default)]
pub struct Labels {
    current: String,
    numbers: HashMap<String, u32>,
    names: Vec<String>,
    number_of: Vec<u32>,
}

impl Labels {
    /// Gives `name` to the triangles from `first` on.
    pub fn switch(&mut self, name: String, first: usize) {
        let ended = std::mem::replace(&mut self.current, name);
        if first > self.number_of.len() {
            let number = self.numbers.entry(ended).or_insert_with_key(|name| {
                self.names.push(name.clone());
                self.names.len() as u32 - 1
            });
            self.number_of.resize(first, *number);
        }
    }

    /// The names, and an index into them for each triangle.
    pub fn finish(mut self, triangles: usize) -> (Vec<String>, Vec<u32>) {
        self.switch(String::new(), triangles);
        (self.names, self.number_of)
    }
}
