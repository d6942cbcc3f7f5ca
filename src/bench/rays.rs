//! The rays to time, recorded from real paths.

use super::results::Task;
use crate::accel::{Query, Ray};
use crate::error::Result;
use crate::film::{Film, Window};
use crate::progress::Progress;
use crate::render::{Event, Options, Renderer, World};
use crate::wavefront::Cast;
use rayon::prelude::*;

/// Camera rays go in square tiles of this side, as packet tracers like them.
const TILE: u32 = 4;
/// Where paths seldom bounce, the search for more rays stops after this many times the samples
/// that the camera rays need.
const MOST_OVERSAMPLING: usize = 8;
/// Rays are thinned out in runs of this many, so that neighbours in a queue stay together.
const RUN: usize = 64;

/// Rays of one kind.
pub struct RaySet {
    pub task: Task,
    pub rays: Vec<Ray>,
}

impl RaySet {
    pub fn query(&self) -> Query {
        if self.task == Task::Shadow { Query::Any } else { Query::Closest }
    }
}

/// Up to `count` rays of each kind that the scene has, whatever the number of threads.
///
/// They come from bands spread over the image at its full size: a smaller image would set camera
/// rays further apart than a render does.
pub fn record(
    world: &World,
    options: Options,
    count: usize,
    progress: &dyn Progress,
) -> Result<Vec<RaySet>> {
    let [width, height] = options.size;
    let rows = height.div_ceil(TILE) as usize;
    let bands = count.div_ceil((width * TILE) as usize).max(16).min(rows);
    let record = |band: usize| {
        let y = ((2 * band + 1) * rows / (2 * bands)) as u32 * TILE;
        let window = Window { x: 0, y, width, height: TILE.min(height - y) };
        let quota = count * (band + 1) / bands - count * band / bands;
        record_band(
            Renderer::new(world, options)?,
            Film::new(options.size, window, 0)?,
            quota,
            progress,
        )
    };
    let bands = (0..bands).into_par_iter().map(record).collect::<Result<Vec<_>>>()?;
    let sets = Task::RAYS.into_iter().enumerate().map(|(kind, task)| RaySet {
        task,
        rays: bands.iter().flat_map(|band| &band[kind]).copied().collect(),
    });
    Ok(sets.filter(|set| !set.rays.is_empty()).collect())
}

fn record_band(
    mut renderer: Renderer,
    mut film: Film,
    quota: usize,
    progress: &dyn Progress,
) -> Result<[Vec<Ray>; 3]> {
    let mut kinds: [Vec<Ray>; 3] = Default::default();
    for end in 1..=(MOST_OVERSAMPLING * quota.div_ceil(film.window.area())) as u32 {
        let mut events = renderer.record(&mut film, end, &Quiet(progress))?;
        // A ray that goes on after a false hit starts on a surface, where only frazil can resume.
        events.retain(|event| event.ray.near == 0.0);
        events.sort_by_key(place);
        for event in events {
            let kind = match event.cast {
                Cast::Path => usize::from(event.bounce > 0),
                Cast::Shadow => 2,
            };
            kinds[kind].push(event.ray);
        }
        if kinds.iter().all(|rays| rays.len() >= quota) {
            break;
        }
    }
    // Later samples of the camera would only cover the band again.
    kinds[0].truncate(quota.next_multiple_of(film.window.area()));
    Ok(kinds.map(|rays| thinned(&rays, quota)))
}

/// A wavefront casts one bounce of all its paths before the next. Within one, they go by tiles.
fn place(event: &Event) -> (u32, u32, [u32; 2]) {
    let [x, y] = event.pixel;
    (event.bounce, x / TILE, [y, x])
}

/// At most `count` rays, from all along the list.
fn thinned(rays: &[Ray], count: usize) -> Vec<Ray> {
    let runs: Vec<_> = rays.chunks(RUN).collect();
    let kept = count.div_ceil(RUN).min(runs.len());
    (0..kept).flat_map(|run| runs[run * runs.len() / kept]).copied().take(count).collect()
}

/// Passes on interrupts but no reports, for work that is a small step of a larger task.
pub struct Quiet<'a>(pub &'a dyn Progress);

impl Progress for Quiet<'_> {
    fn cancelled(&self) -> bool {
        self.0.cancelled()
    }
}

/// The size of about this many pixels that has the shape of `size`.
pub fn scaled(size: [u32; 2], pixels: usize) -> [u32; 2] {
    let factor = (pixels as f64 / Window::whole(size).area() as f64).sqrt();
    size.map(|side| ((f64::from(side) * factor).round() as u32).clamp(1, crate::film::MAX_SIDE))
}
