//! Memoisation of the slow steps of assembling a scene, from one load of it to the next.
//!
//! A result is keyed by a hash of all its inputs, so after any edit, and in any frame, a scene is
//! the same as if it were loaded afresh.

use crate::error::Result;
use crate::geometry::{Corners, Mesh};
use crate::tools::bubbles::Host;
use bytemuck::{Pod, cast_slice};
use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::fmt::Debug;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use xxhash_rust::xxh3::Xxh3;

/// Clones share one store. The default keeps nothing, and hashes nothing.
#[derive(Clone, Debug, Default)]
pub struct Memo(Option<Arc<Mutex<Store>>>);

#[derive(Debug, Default)]
struct Store {
    /// The results that the present load has asked for.
    used: Results,
    /// Those of earlier loads that it has not.
    unused: Results,
}

type Results = HashMap<(TypeId, u128), Arc<dyn Any + Send + Sync>>;

/// The hash of one step's inputs, if results are kept.
pub struct Key(Option<Xxh3>);

impl Memo {
    pub fn keeping() -> Self {
        Self(Some(Arc::default()))
    }

    pub fn key(&self) -> Key {
        Key(self.0.as_ref().map(|_| Xxh3::new()))
    }

    /// What `make` gave before for this key, or else what it gives now.
    pub fn get<T: Any + Clone + Send + Sync>(
        &self,
        key: Key,
        make: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let Some(key) = key.0.map(|hash| (TypeId::of::<T>(), hash.digest128())) else {
            return make();
        };
        let known = self.store().and_then(|mut it| it.unused.remove(&key).or(it.used.remove(&key)));
        let result = known.map_or_else(|| make().map(|made| Arc::new(made) as _), Ok)?;
        self.store().iter_mut().for_each(|store| _ = store.used.insert(key, result.clone()));
        Ok(result.downcast_ref::<T>().expect("the key holds the type").clone())
    }

    pub fn start_load(&self) {
        if let Some(Store { used, unused }) = self.store().as_deref_mut() {
            unused.extend(used.drain());
        }
    }

    pub fn drop_unused(&self) {
        self.store().iter_mut().for_each(|store| store.unused.clear());
    }

    fn store(&self) -> Option<MutexGuard<'_, Store>> {
        self.0.as_ref().map(|store| store.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Key {
    /// Adds something small, whose debug text shows all of it.
    pub fn with(mut self, value: impl Debug) -> Self {
        self.0.iter_mut().for_each(|hash| hash.update(format!("{value:?};").as_bytes()));
        self
    }

    pub fn with_mesh(self, mesh: &Mesh) -> Self {
        self.with_values(&mesh.positions, <[f64; 3]>::from)
            .with_values(&mesh.triangles, |corners| corners)
            .with_corners(&mesh.normals, <[f32; 3]>::from)
            .with_corners(&mesh.uvs, <[f32; 2]>::from)
    }

    pub fn with_solids(self, solids: &[Host]) -> Self {
        solids.iter().fold(self.with(solids.len()), |key, solid| match *solid {
            Host::Mesh(mesh) => key.with_mesh(mesh),
            Host::Ball { centre, radius } => {
                key.with_values(&[centre.x, centre.y, centre.z, radius], |number| number)
            }
        })
    }

    fn with_corners<T: Copy, P: Pod>(self, of: &Option<Corners<T>>, plain: fn(T) -> P) -> Self {
        let Some(Corners { values, indices }) = of else { return self.with(()) };
        self.with_values(values, plain).with_values(indices, |corners| corners)
    }

    fn with_values<T: Copy, P: Pod>(mut self, values: &[T], plain: impl Fn(T) -> P) -> Self {
        if let Some(hash) = &mut self.0 {
            hash.update(&values.len().to_le_bytes());
            for run in values.chunks(1024) {
                hash.update(cast_slice(&run.iter().map(|&value| plain(value)).collect::<Vec<P>>()));
            }
        }
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_result_is_kept_for_as_long_as_each_load_asks_for_it() {
        let memo = Memo::keeping();
        let get = |key: u8, fresh: u8| memo.get(memo.key().with(key), || Ok(fresh)).unwrap();
        assert_eq!([get(0, 1), get(1, 2), get(0, 3)], [1, 2, 1]);
        memo.start_load();
        assert_eq!(get(1, 4), 2);
        memo.drop_unused();
        assert_eq!([get(0, 5), get(1, 6)], [5, 2]);
    }
}
