//! Telling from their labels whether output files already hold a finished render.

use super::image_file::ImageFormat;
use super::outputs::resumable_path;
use super::{Limit, Outputs, Session};
use crate::output::{Part, PngLabel};
use crate::parts::check_resumable;

impl Outputs {
    /// Whether every file holds the image of `session`, up to the limit or beyond and finished as
    /// these outputs would finish it. A sequence that is resumed skips such a frame.
    pub fn are_finished(&self, session: &Session, limit: Limit) -> bool {
        let (film, identity, denoise) =
            (session.film(), session.identity(), self.denoiser.is_some());
        self.files.iter().all(|file| match file.format {
            ImageFormat::Exr => Part::open(&file.path).is_ok_and(|part| {
                check_resumable(&part, identity, film.window, film.samples.start).is_ok()
                    && session.would_be_finished(&part.holdings, limit)
                    && film.channels().iter().all(|channel| part.channels.contains(channel))
                    && part.is_denoised == denoise
            }),
            ImageFormat::Png => PngLabel::read(&file.path).is_some_and(|label| {
                let mut wanted = PngLabel::new(film, identity, self.look(), denoise);
                wanted.holdings.clone_from(&label.holdings);
                label == wanted
                    && label.holdings.samples.start == film.samples.start
                    && session.would_be_finished(&label.holdings, limit)
            }),
        })
    }

    /// Whether [`Self::find_saved`] has any file to look at.
    pub fn have_saved_film(&self) -> bool {
        self.files.iter().any(|file| resumable_path(file).exists())
    }
}
