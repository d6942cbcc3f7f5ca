//! A sparse grid of an image's pixels, rendered to measure the variance and cost of a way to
//! sample. Several views may share the grid, each in a band of its rows.

use super::Counters;
use super::camera::ThinLens;
use super::integrator::Pass;
use crate::error::Result;
use crate::film::{Film, Plan, Strips, Window};
use crate::photons::learning::CameraLog;
use crate::photons::{Lighting, PixelFootprint};
use crate::progress::{Progress, Quiet};
use crate::wavefront::TraceSettings;
use std::sync::atomic::AtomicU64;

/// The most pixels of the grid, and the fewest paths of half a trial.
const MOST_PIXELS: f64 = 4096.0;
const FEWEST_PATHS: u32 = 1024;
/// Brightness is judged over squares of this many of the grid's pixels a side.
const BLOCK: u32 = 8;
/// A sample this many times as bright as its surroundings counts for half its square. A display
/// compresses glints, and a few of them would otherwise decide every comparison.
const GLARE: f64 = 100.0;
/// The same for [`Trial::grain`], against which a caustic's noise is judged. It is lower, because
/// glints elsewhere in the image do not hide that noise.
const GRAIN_GLARE: f64 = 12.0;
/// This many steps of a random walk take about as long as a ray.
const COLLISIONS_A_RAY: u64 = 16;

pub struct PilotGrid<'a> {
    settings: TraceSettings<'a>,
    lenses: &'a [ThinLens],
    seed: u64,
    pub progress: &'a dyn Progress,
    image: [u32; 2],
    window: Window,
    grid: GridPixels,
    /// The samples of each pixel in half a trial.
    spp: u32,
}

/// How the grid's pixels lie in the image, and how much the light of each counts.
pub struct GridPixels {
    pub stride: [f32; 2],
    /// Row by row: one over the brightness around the pixel, since the eye sees relative error.
    pub importance: Vec<u32>,
}

/// What one render of the grid found. All figures are for one path.
pub struct Trial {
    pub log: CameraLog,
    /// Of the relative light, within a pixel.
    pub variance: f64,
    /// The same, with little weight on glints.
    pub grain: f64,
    pub rays: f64,
    pub rough_vertices: f64,
    brightness: Vec<f32>,
}

impl<'a> PilotGrid<'a> {
    pub fn new(
        settings: TraceSettings<'a>,
        lenses: &'a [ThinLens],
        (image, seed): ([u32; 2], u64),
        progress: &'a dyn Progress,
    ) -> Self {
        let most = MOST_PIXELS / lenses.len() as f64;
        let gap = (f64::from(image[0]) * f64::from(image[1]) / most).sqrt().max(1.0);
        let size = image.map(|side| ((f64::from(side) / gap) as u32).max(1));
        let (window, stride) = (
            Window::whole([size[0], size[1] * lenses.len() as u32]),
            [0, 1].map(|axis| image[axis] as f32 / size[axis] as f32),
        );
        let grid = GridPixels { stride, importance: vec![1f32.to_bits(); window.area()] };
        let spp = FEWEST_PATHS.div_ceil(window.area() as u32);
        // The render's own samples must not be those that chose its strategy.
        Self { settings, lenses, seed: !seed, progress, image, window, grid, spp }
    }

    /// The samples of each pixel in a trial.
    pub fn samples(&self) -> u32 {
        2 * self.spp
    }

    pub fn paths(&self) -> u32 {
        self.samples() * self.window.area() as u32
    }

    /// That of one of the grid's pixels, with the gap around it. A trial's photons are for the
    /// pixels of all the views together, so the gap is that of one view with them all.
    pub fn footprint(&self) -> PixelFootprint {
        let ([across, down], pixel) = (self.grid.stride, self.lenses[0].pixel_footprint());
        let gap = (across * down / self.lenses.len() as f32).sqrt();
        PixelFootprint { width: pixel.width * gap, spread: pixel.spread * gap, ..pixel }
    }

    pub fn image_pixels(&self) -> f64 {
        f64::from(self.image[0]) * f64::from(self.image[1])
    }

    /// Renders the grid twice, and takes the variance from the difference. Trials of one `round`
    /// have the same random numbers, so they can be compared closely.
    pub fn trial(&self, lighting: Lighting, round: u32, counters: &mut Counters) -> Result<Trial> {
        self.progress.report("learning where photons go", 0, 0);
        let (mut log, mut rays, mut halves) = (CameraLog::default(), 0, [Vec::new(), Vec::new()]);
        let mut collisions = 0;
        for (half, brightness) in (0..).zip(&mut halves) {
            for view in 0..self.lenses.len() {
                let seed = self.seed.wrapping_add(u64::from(2 * round + half) << 32 | view as u64);
                let (film, work, more) = self.render(view, lighting, seed)?;
                rays += work.rays;
                collisions += work.collisions;
                log.append(more);
                let pixels = film.picture().pixels;
                brightness.extend(pixels.iter().map(|pixel| pixel.iter().sum::<f32>() / 3.0));
            }
        }
        counters.rays += rays;
        let pairs = || halves[0].iter().zip(&halves[1]);
        let variance = |glare: f64| {
            let square =
                |difference: f64| difference * difference / (1.0 + difference.abs() / glare);
            let squares: f64 = pairs().map(|(a, b)| square(f64::from(a - b))).sum();
            squares / 2.0 * f64::from(self.spp) / self.window.area() as f64
        };
        let absolute = |((a, b), importance): ((&f32, &f32), &u32)| {
            (a + b) / 2.0 / f32::from_bits(*importance)
        };
        let paths = f64::from(self.paths());
        Ok(Trial {
            variance: variance(GLARE),
            grain: variance(GRAIN_GLARE),
            rays: (rays + collisions / COLLISIONS_A_RAY) as f64 / paths,
            rough_vertices: log.rough_vertices as f64 / paths,
            brightness: pairs().zip(&self.grid.importance).map(absolute).collect(),
            log,
        })
    }

    /// Renders one view's band of the grid.
    fn render(
        &self,
        view: usize,
        lighting: Lighting,
        seed: u64,
    ) -> Result<(Film, Counters, CameraLog)> {
        let (lens, views, stride) = (&self.lenses[view], self.lenses.len(), self.grid.stride);
        let pixel = PixelFootprint { camera: lens.pixel_footprint().camera, ..self.footprint() };
        let window = Window { height: self.window.height / views as u32, ..self.window };
        let importance = self.grid.importance[view * window.area()..][..window.area()].to_vec();
        let mut film = Film::new([window.width, window.height], window, 0)?;
        film.samples.end = self.spp;
        let (work, log) = Pass {
            settings: self.settings,
            lens,
            lighting: Some(Lighting { pixel, is_logged: true, ..lighting }),
            grid: Some(&GridPixels { stride, importance }),
            seed,
            window,
            strips: Strips::new(&mut film, &Plan::uniform(0..self.spp), 0..self.spp),
            timed: false,
            journal: None,
            progress: &Quiet(self.progress),
            paths: (&AtomicU64::new(0), 0),
        }
        .render();
        self.progress.go_on().map(|()| (film, work, log))
    }

    /// Makes later trials measure light relative to this one's.
    pub fn weigh_pixels_by(&mut self, trial: &Trial) {
        let Window { width, height, .. } = self.window;
        let columns = width.div_ceil(BLOCK);
        let block = |pixel: usize| {
            (pixel as u32 / width / BLOCK * columns + pixel as u32 % width / BLOCK) as usize
        };
        let mut sums = vec![(0.0, 0.0); (columns * height.div_ceil(BLOCK)) as usize];
        for (pixel, brightness) in trial.brightness.iter().enumerate() {
            let (sum, count) = &mut sums[block(pixel)];
            (*sum, *count) = (*sum + brightness, *count + 1.0);
        }
        let means: Vec<f32> = sums.into_iter().map(|(sum, count)| sum / count).collect();
        let mut lit: Vec<f32> = means.iter().copied().filter(|mean| mean.is_normal()).collect();
        lit.sort_by(f32::total_cmp);
        // Error in the dark counts for less than its ratio.
        if let Some(floor) = lit.get(lit.len() * 3 / 4).map(|bright| bright / 4.0) {
            let importance = |pixel| (1.25 / (means[block(pixel)] + floor)).to_bits();
            self.grid.importance = (0..self.window.area()).map(importance).collect();
        }
    }
}
