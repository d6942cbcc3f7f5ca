//! A finished render: its channels as arrays, and its files.

use crate::job::Job;
use frazil::{Channel, Denoised, Denoiser, Error, Film, Identity, Look, Outputs, Session, ToneMap};
use numpy::{IntoPyArray, PyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use std::path::PathBuf;

#[pyclass(frozen, module = "frazil._native")]
pub struct Image {
    pub film: Film,
    pub identity: Identity,
    pub denoised: Option<Denoised>,
}

impl Image {
    /// A copy of what the session has so far.
    pub fn so_far(session: &Session) -> Self {
        let (film, identity) = (session.film().clone(), session.identity().clone());
        Self { film, identity, denoised: None }
    }

    pub fn of(session: Session) -> Self {
        Self { identity: session.identity().clone(), film: session.into_film(), denoised: None }
    }

    fn picture(&self) -> frazil::Picture {
        self.denoised.as_ref().map_or_else(|| self.film.picture(), |it| it.picture.clone())
    }
}

#[pymethods]
impl Image {
    /// The width and height of its crop.
    #[getter]
    fn size(&self) -> (u32, u32) {
        (self.film.window().width, self.film.window().height)
    }

    #[getter]
    fn spp(&self) -> usize {
        self.film.samples().len()
    }

    /// A channel row by row, if the film has it. A mask is called `mask.OBJECT`.
    fn channel<'py>(
        &self,
        py: Python<'py>,
        name: &str,
        job: Job,
    ) -> PyResult<Option<Bound<'py, PyArray1<f32>>>> {
        let values = job.run_scoped(|_| {
            Ok(match (name, &self.denoised) {
                ("rgb", _) => Some(self.picture().pixels.into_flattened()),
                ("alpha", Some(denoised)) => denoised.alpha.clone(),
                ("alpha", None) => self.film.alpha(),
                ("depth", _) => self.film.depth(),
                ("error", _) => self.film.errors(),
                ("albedo", _) => self.film.means(&Channel::Albedo),
                ("normal", _) => self.film.means(&Channel::Normal),
                _ => (name.strip_prefix("mask."))
                    .and_then(|object| self.film.means(&Channel::Mask(object.into()))),
            })
        })?;
        Ok(values.map(|values| values.into_pyarray(py)))
    }

    fn sample_counts<'py>(&self, py: Python<'py>, job: Job) -> PyResult<Bound<'py, PyArray1<u32>>> {
        Ok(job.run_scoped(|_| Ok(self.film.sample_counts()))?.into_pyarray(py))
    }

    fn save(&self, paths: Vec<PathBuf>, exposure: f32, tonemap: &str, job: Job) -> PyResult<()> {
        let look = look(exposure, tonemap)?;
        job.run_scoped(|watcher| {
            let mut outputs = Outputs::new(&paths, look)?;
            if self.denoised.is_some() {
                outputs = outputs.with_denoiser(Denoiser::load()?);
            }
            outputs.finish(&self.film, Some(&self.identity), watcher)
        })
    }

    fn png(&self, exposure: f32, tonemap: &str, job: Job) -> PyResult<Vec<u8>> {
        let (look, mut file) = (look(exposure, tonemap)?, Vec::new());
        job.run_scoped(|_| {
            let written = frazil::write_png(&self.picture(), look, &mut file);
            written.map_err(|why| Error::Failed(why.to_string()))
        })?;
        Ok(file)
    }
}

fn look(exposure: f32, tonemap: &str) -> PyResult<Look> {
    let named = [ToneMap::Filmic, ToneMap::Srgb].into_iter().find(|it| it.to_string() == tonemap);
    let tone_map = named.ok_or_else(|| PyValueError::new_err("tonemap is 'filmic' or 'srgb'"))?;
    Ok(Look { exposure, tone_map })
}
