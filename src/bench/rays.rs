//! The rays to time: recorded from real paths, or read from the user's file.

use super::results::Task;
use crate::accel::{Query, Ray};
use crate::error::Result;
use crate::film::{Film, Window};
use crate::progress::{Progress, Quiet};
use crate::render::{Event, Options, Renderer, World};
use crate::scene::Camera;
use crate::tools::tables::read_rays;
use crate::wavefront::{Cast, WAVE_PATHS};
use rayon::prelude::*;
use std::path::Path;

/// Rays are recorded from runs of this many pixels, with this many samples a pass. That is one
/// thread's work in a render, so their order does not depend on the threads.
const RUN_PIXELS: u32 = 512;
const SAMPLES: u32 = 8;
/// Where paths seldom bounce, the search for more rays stops after this many passes.
const MOST_PASSES: u32 = 8;
/// Rays are thinned out in groups of this many, so that neighbours in a queue stay together.
const GROUP: usize = 128;
/// The radius of the lens and the length of an occlusion ray, as shares of the median distance of
/// what the camera sees.
const APERTURE: f32 = 0.003;
const OCCLUSION_REACH: f32 = 0.1;

/// Rays of one kind.
pub struct RaySet {
    pub task: Task,
    pub rays: Vec<Ray>,
    pub query: Query,
    /// The most rays to cast in one call.
    pub batch: usize,
}

/// The rays of a file, for closest hits and for any hits.
pub fn read(path: &Path, world: &World) -> Result<Vec<RaySet>> {
    let rays: Vec<Ray> = bytemuck::cast_vec(read_rays(path, world.origin)?);
    let set = |(task, query)| RaySet { task, rays: rays.clone(), query, batch: usize::MAX };
    Ok([(Task::Closest, Query::Closest), (Task::Any, Query::Any)].map(set).into())
}

/// Up to `count` rays of each kind, in the order and the batches in which a render casts them.
///
/// They come from places spread over the image at its full size: a smaller image would set camera
/// rays further apart than a render does.
pub fn record(
    world: &World,
    options: Options,
    count: usize,
    progress: &dyn Progress,
) -> Result<Vec<RaySet>> {
    let from_paths =
        [Task::Camera, Task::Bounce1, Task::Bounce2, Task::Bounce3, Task::Bounce, Task::Shadow];
    let recorded = record_events(world, options, (&from_paths, count), progress)?;
    let mut depths: Vec<f32> = recorded[0].iter().map(|event| event.hit.distance).collect();
    depths.retain(|depth| depth.is_finite());
    depths.sort_by(f32::total_cmp);

    let set = |task: Task, events: &[Event]| {
        let rays = events.iter().map(|event| event.ray).collect();
        let query = if task == Task::Shadow { world.shadow_query() } else { Query::Closest };
        RaySet { task, rays, query, batch: WAVE_PATHS }
    };
    let mut sets: Vec<RaySet> =
        from_paths.into_iter().zip(&recorded).map(|(task, events)| set(task, events)).collect();
    if let Some(&depth) = depths.get(depths.len() / 2) {
        let mut short = RaySet { query: Query::Any, ..set(Task::Occlusion, &recorded[1]) };
        short.rays.iter_mut().for_each(|ray| ray.far = OCCLUSION_REACH * depth);
        let (aperture, focus_distance) = ((APERTURE * depth).into(), depth.into());
        let camera = Camera { aperture, focus_distance, ..options.camera };
        let options = Options { camera, max_bounces: 1, ..options };
        let blurred = record_events(world, options, (&[Task::Camera], count), progress)?;
        sets.extend([short, set(Task::Lens, &blurred[0])]);
    }
    sets.sort_by_key(|set| set.task);
    Ok(sets)
}

/// Up to `count` events for each task.
fn record_events(
    world: &World,
    options: Options,
    (tasks, count): (&[Task], usize),
    progress: &dyn Progress,
) -> Result<Vec<Vec<Event>>> {
    let [width, height] = options.size;
    let pixels = RUN_PIXELS.min(width);
    let runs = count.div_ceil((pixels * SAMPLES) as usize).max(32);
    let record = |run: usize| {
        let y = ((2 * run + 1) * height as usize / (2 * runs)) as u32;
        // Multiples of the golden ratio spread the runs from side to side.
        let x = ((run as f64 * 0.618_034).fract() * f64::from(width - pixels + 1)) as u32;
        let mut film = Film::new(options.size, Window { x, y, width: pixels, height: 1 }, 0)?;
        let mut renderer = Renderer::new(world, options)?;
        let quota = count * (run + 1) / runs - count * run / runs;
        let mut kinds = vec![Vec::new(); tasks.len()];
        for pass in 1..=MOST_PASSES {
            let events = renderer.record(&mut film, pass * SAMPLES, &Quiet(progress))?;
            for (kind, &task) in kinds.iter_mut().zip(tasks).filter(|(kind, _)| kind.len() < quota)
            {
                kind.extend(events.iter().filter(|event| belongs(event, task)));
            }
            if kinds.iter().all(|kind| kind.len() >= quota) {
                break;
            }
        }
        Ok(kinds.iter().map(|kind| thinned(kind, quota)).collect::<Vec<_>>())
    };
    let runs = (0..runs).into_par_iter().map(record).collect::<Result<Vec<_>>>()?;
    let of_task = |kind: usize| runs.iter().flat_map(|run| &run[kind]).copied().collect();
    Ok((0..tasks.len()).map(of_task).collect())
}

fn belongs(event: &Event, task: Task) -> bool {
    // A ray that goes on after a false hit has `near` exactly at a surface, and only frazil can
    // resume from there.
    event.ray.near == 0.0
        && match event.cast {
            Cast::Shadow => task == Task::Shadow,
            Cast::Path => matches!(
                (task, event.bounce),
                (Task::Camera, 0)
                    | (Task::Bounce1, 1)
                    | (Task::Bounce2, 2)
                    | (Task::Bounce3, 3)
                    | (Task::Bounce, 1..)
            ),
        }
}

/// At most `count` events, from all along the list.
fn thinned(events: &[Event], count: usize) -> Vec<Event> {
    let groups: Vec<_> = events.chunks(GROUP).collect();
    let kept = count.div_ceil(GROUP).min(groups.len());
    let middles = (0..kept).map(|at| (2 * at + 1) * groups.len() / (2 * kept));
    middles.flat_map(|at| groups[at]).copied().take(count).collect()
}

/// An image size with the aspect ratio of `size` and about this many pixels.
pub fn scaled(size: [u32; 2], pixels: usize) -> [u32; 2] {
    let factor = (pixels as f64 / Window::whole(size).area() as f64).sqrt();
    size.map(|side| ((f64::from(side) * factor).round() as u32).clamp(1, crate::film::MAX_SIDE))
}
