//! What a render says of itself at the end.

use super::Shot;
use crate::accel::Backend;
use crate::cli::console::units::{self, Count};
use crate::cli::console::{NoiseLeft, Report, Table};
use crate::film::{Film, Look, Window};
use crate::render::Counters;
use crate::scene::split_at_number;
use crate::session::ImageFormat;
use crate::simd::Isa;
use serde::Serialize;
use std::fmt::Display;
use std::ops::Range;
use std::path::{Path, PathBuf};

#[derive(Serialize)]
pub struct RenderSummary {
    pub scene: String,
    pub size: [u32; 2],
    pub crop: Window,
    /// The sample indices in the last image, those of earlier runs included. `spp` counts them.
    pub samples: Range<u32>,
    pub spp: usize,
    #[serde(flatten)]
    pub adaptive: Option<NoiseLeft>,
    /// Of this run alone.
    #[serde(flatten)]
    pub counters: Counters,
    pub load_seconds: f64,
    pub build_seconds: f64,
    pub render_seconds: f64,
    pub backend: Backend,
    pub isa: Isa,
    pub threads: usize,
    pub interrupted: bool,
    pub outputs: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frames: Option<Frames>,
}

impl RenderSummary {
    /// Of a render that has done nothing yet.
    pub fn new(shot: &Shot) -> Self {
        Self {
            scene: shot.name.clone(),
            size: shot.options.size,
            crop: shot.window,
            samples: 0..0,
            spp: 0,
            adaptive: None,
            counters: Counters::default(),
            load_seconds: 0.0,
            build_seconds: 0.0,
            render_seconds: 0.0,
            backend: shot.options.backend,
            isa: shot.options.isa,
            threads: rayon::current_num_threads(),
            interrupted: false,
            outputs: Vec::new(),
            frames: None,
        }
    }

    /// Records the samples that an image has been left with.
    pub fn holds(&mut self, samples: Range<u32>) {
        (self.spp, self.samples) = (samples.len(), samples);
    }

    /// Records what adaptive sampling has left on a film. A sequence reports its noisiest frame.
    pub fn measure(&mut self, film: &Film, look: Look) {
        let noise = |adaptive: &Option<NoiseLeft>| adaptive.as_ref().map(|it| it.noise);
        let latest = NoiseLeft::of(film, look);
        if noise(&latest) >= noise(&self.adaptive) {
            self.adaptive = latest;
        }
    }
}

/// What became of the frames of a sequence.
#[derive(Serialize)]
pub struct Frames {
    #[serde(flatten)]
    all: Range<u32>,
    fps: f64,
    pub rendered: u32,
    /// Those that an earlier run had finished.
    pub skipped: u32,
    /// A command that makes a video of them, if they are PNG files.
    ffmpeg: Option<String>,
}

impl Frames {
    pub fn new(all: Range<u32>, fps: f64) -> Self {
        Self { all, fps, rendered: 0, skipped: 0, ffmpeg: None }
    }

    /// Sets the `ffmpeg` command from the first PNG among the outputs, whose names still have their
    /// runs of `#`.
    pub fn name_video(&mut self, patterns: &[PathBuf]) {
        let png = patterns.iter().find(|path| ImageFormat::Png.is_named_by(path));
        self.ffmpeg = png.and_then(|pattern| self.ffmpeg_line(pattern));
    }

    fn ffmpeg_line(&self, pattern: &Path) -> Option<String> {
        let pattern = pattern.to_str()?.replace('%', "%%");
        let (stem, digits, tail) = split_at_number(&pattern)?;
        let input = format!("{stem}%0{digits}d{tail}");
        let (fps, first, input) = (self.fps, self.all.start, shlex::try_quote(&input).ok()?);
        Some(format!(
            "ffmpeg -framerate {fps} -start_number {first} -i {input} -pix_fmt yuv420p video.mp4"
        ))
    }
}

impl Report for RenderSummary {
    fn text(&self) -> impl Display {
        let Counters { paths, rays, .. } = self.counters;
        let rate = units::ray_rate(rays, self.render_seconds);
        let [load, build, render] =
            [self.load_seconds, self.build_seconds, self.render_seconds].map(units::seconds);
        let mut table = Table::default();
        table
            .row("scene", &self.scene)
            .row("image", units::image(self.size, self.crop, &self.samples));
        if let Some(adaptive) = &self.adaptive {
            table.row("adaptive", adaptive);
        }
        table
            .row("time", format!("{render}, after {load} to load and {build} to build"))
            .row("rays", format!("{} on {} paths, {rate}", Count(rays), Count(paths)))
            .row("ran on", units::machine(self.backend, self.isa, self.threads));
        let Some(Frames { all, rendered, skipped, ffmpeg, .. }) = &self.frames else {
            table.row("saved", self.outputs.join(", "));
            return table;
        };
        table.row("frames", format!("{rendered} rendered and {skipped} done already, of {all:?}"));
        if let Some(line) = ffmpeg {
            table.row("for a video", line);
        }
        table
    }
}
