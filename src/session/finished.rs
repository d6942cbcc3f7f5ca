//! Telling from their labels whether output files already hold a finished render.

use super::image_file::{ImageFile, ImageFormat};
use super::outputs::resumable_path;
use super::{Limit, Outputs, Session};
use crate::output::{Part, PngLabel};
use crate::parts::check_resumable;
use std::ops::Range;

impl Outputs {
    /// The samples of the files, if each holds the image of `session`, up to the limit or beyond
    /// and finished as these outputs would finish it. A sequence that is resumed skips such a
    /// frame.
    pub fn finished_samples(&self, session: &Session, limit: Limit) -> Option<Range<u32>> {
        let (film, identity, denoise) =
            (session.film(), session.identity(), self.denoiser.is_some());
        let holdings = |file: &ImageFile| match file.format {
            ImageFormat::Exr => {
                let part = Part::open(&file.path).ok()?;
                check_resumable(&part, identity, film.window, film.samples.start).ok()?;
                let has_all = film.channels().iter().all(|it| part.channels.contains(it));
                (has_all && part.is_denoised == denoise).then_some(part.holdings)
            }
            ImageFormat::Png => {
                let label = PngLabel::read(&file.path)?;
                let mut wanted = PngLabel::new(film, identity, self.look(), denoise);
                wanted.holdings.clone_from(&label.holdings);
                (label == wanted).then_some(label.holdings)
            }
        };
        let finished = |file| {
            let held = holdings(file).filter(|held| held.samples.start == film.samples.start)?;
            session.would_be_finished(&held, limit).then_some(held.samples)
        };
        self.files.iter().map(finished).reduce(Option::and)?
    }

    /// Whether [`Self::find_saved`] has any file to look at.
    pub fn have_saved_film(&self) -> bool {
        self.files.iter().any(|file| resumable_path(file).exists())
    }
}
