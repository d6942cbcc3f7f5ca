//! Which photons each sample sees.
//!
//! That follows from the sample's index alone, so crops, merges and resumed renders are exact.
//! Caustics get fresh photons and a smaller radius every few samples (Knaus and Zwicker 2011), and
//! the clouds a fresh and finer table each time that the samples double. One of each is kept.

use super::caustics::Caustics;
use super::cells::Cells;
use super::clouds::{CloudTable, Deposits};
use super::emit::Emitter;
use super::plan::{CausticPlan, CloudPlan, Plan, View, has_tiny_light};

use super::shoot::{Goal, Haul, Volley};
use super::{PhotonMap, Reading};
use crate::error::Result;
use crate::progress::Progress;
use crate::wavefront::{Counters, History, Rules};

/// The samples that the first table serves.
const FIRST_LEVEL: u32 = 8;
/// From this sample on, each doubling meets one more bubble exactly, so the table's bias fades.
const DEEPENING: u32 = 256;

/// The photons of a saved map, for its caustics and for its table.
const IN_A_MAP: [u32; 2] = [2_000_000, 4_000_000];

pub struct Supply<'a> {
    gun: Gun<'a>,
    view: View,
    /// Photons in a pass, if the user chose.
    count: Option<u32>,
    source: Source,
}

enum Source {
    Fresh(Box<Fresh>),
    Saved(Box<PhotonMap>),
}

/// The photons that were traced last: a table with its level, and caustics with their first sample.
struct Fresh {
    plan: Plan,
    table: Option<(u32, Option<CloudTable>)>,
    caustics: Option<(u32, Caustics)>,
}

#[derive(Clone, Copy)]
struct Gun<'a> {
    rules: Rules<'a>,
    seed: u64,
}

/// One volley's place and size, and who hears of it.
struct Order<'a> {
    by_photons: &'a [u32],
    sequence: u32,
    count: u32,
    counters: &'a mut Counters,
    progress: &'a dyn Progress,
}

impl<'a> Supply<'a> {
    pub fn new(rules: Rules<'a>, seed: u64, view: View, count: Option<u32>) -> Self {
        let plan = Plan::new(rules.world, Some(view));
        let source = Source::Fresh(Box::new(Fresh { plan, table: None, caustics: None }));
        Self { gun: Gun { rules, seed }, view, count, source }
    }

    pub fn freeze(&mut self, map: PhotonMap) {
        self.source = Source::Saved(Box::new(map));
    }

    /// Traces one set of photons that suits any camera.
    pub fn shoot_map(&self, counters: &mut Counters, progress: &dyn Progress) -> Result<PhotonMap> {
        let Plan { by_photons, caustics, clouds } = Plan::new(self.gun.rules.world, None);
        let [for_caustics, for_clouds] = IN_A_MAP.map(|count| self.count.unwrap_or(count));
        let mut order =
            Order { by_photons: &by_photons, sequence: 0, count: for_clouds, counters, progress };
        let table = clouds.map(|plan| self.gun.table(&plan, &mut order)).transpose()?.flatten();
        (order.sequence, order.count) = (1, for_caustics);
        let radius = |plan: &CausticPlan| radius_holding(30.0, plan, for_caustics);
        let caustics = caustics
            .map(|plan| self.gun.caustics(&plan, table.as_ref(), radius(&plan), &mut order))
            .transpose()?;
        Ok(PhotonMap {
            world: self.gun.rules.world.fingerprint_without_camera(),
            by_photons,
            caustics,
            table,
        })
    }

    /// Traces what `sample` needs, and returns that with the first sample that needs other photons.
    pub fn for_sample(
        &mut self,
        sample: u32,
        counters: &mut Counters,
        progress: &dyn Progress,
    ) -> Result<(Reading<'_>, u32)> {
        let level = (sample / FIRST_LEVEL).checked_ilog2().map_or(0, |doublings| doublings + 1);
        let (View { pixel, pixels, .. }, mut end) = (self.view, FIRST_LEVEL << level);
        let exact_bubbles =
            (sample / DEEPENING).checked_ilog2().map_or(1, |doublings| doublings + 2);
        let (by_photons, table, caustics) = match &mut self.source {
            Source::Saved(map) => (&map.by_photons, map.table.as_ref(), map.caustics.as_ref()),
            Source::Fresh(fresh) => {
                let Fresh { plan, table, caustics } = &mut **fresh;
                let mut order = Order {
                    by_photons: &plan.by_photons,
                    sequence: 2 * level,
                    count: 0,
                    counters,
                    progress,
                };
                let samples = f64::from((end / 2).max(FIRST_LEVEL));
                // A pass is never longer than its level, so its photons end at one table's bubbles.
                let length = ((1 << 18) as f64 / pixels).clamp(FIRST_LEVEL.into(), samples) as u32;
                let length = 1 << length.min(256).ilog2();
                let first = sample / length * length;
                if let Some(clouds) = &plan.clouds
                    && table.as_ref().is_none_or(|table| table.0 != level)
                {
                    let paths = (clouds.area / (pixel * pixel)).min(pixels) * samples;
                    let wanted =
                        self.count.map_or((paths / 2.0).max(pixels * samples / 16.0), |count| {
                            f64::from(count) * samples / f64::from(length)
                        });
                    order.count = wanted.clamp(65_536.0, 32e6) as u32;
                    *table = None;
                    *table = Some((level, self.gun.table(clouds, &mut order)?));
                }
                let table = table.as_ref().and_then(|table| table.1.as_ref());
                if let Some(plan) = &plan.caustics {
                    end = first + length;
                    if caustics.as_ref().is_none_or(|caustics| caustics.0 != first) {
                        let wanted = (pixels * f64::from(length) / 16.0).clamp(8192.0, 2e6) as u32;
                        (order.sequence, order.count) =
                            (2 * first + 1, self.count.unwrap_or(wanted));
                        let widest = plan.blur.clamp(2.0 * pixel, 3.5 * pixel).max(radius_holding(
                            0.05 * f64::from(length),
                            plan,
                            order.count,
                        ));
                        let radius = widest * libm::pow(f64::from(first / FIRST_LEVEL + 1), -0.25);
                        *caustics = None;
                        *caustics =
                            Some((first, self.gun.caustics(plan, table, radius, &mut order)?));
                    }
                }
                (&plan.by_photons, table, caustics.as_ref().map(|caustics| &caustics.1))
            }
        };
        let has_tiny_light = has_tiny_light(self.gun.rules.world);
        Ok((
            Reading {
                by_photons,
                caustics,
                table,
                exact_bubbles,
                has_tiny_light,
                pixel: pixel as f32,
            },
            end,
        ))
    }
}

/// The radius within which this many photons fall, where nothing focuses or spreads them.
fn radius_holding(photons: f64, plan: &CausticPlan, count: u32) -> f64 {
    (photons * plan.area / (std::f64::consts::PI * f64::from(count))).sqrt()
}

impl Gun<'_> {
    fn shoot(&self, emitter: &Emitter, goal: Goal, order: &mut Order) -> Result<Vec<Haul>> {
        let (Self { rules, seed }, &mut Order { by_photons, sequence, count, progress, .. }) =
            (*self, &mut *order);
        Volley { rules, emitter, by_photons, goal, seed, sequence, count, progress }
            .shoot(order.counters)
    }

    fn table(&self, plan: &CloudPlan, order: &mut Order) -> Result<Option<CloudTable>> {
        // There are eight photons for each bin. Coarse directions bias a cloud more than coarse
        // cells do, so more photons go mostly to directions.
        let photons = f64::from(order.count);
        let bands = libm::pow(photons / 400.0, 0.3).round().clamp(3.0, 20.0);
        let budget = (photons / (16.0 * bands * bands)).min(4096.0);
        let cells = Cells::new(self.rules.world, &plan.clouds, budget, bands as u32);
        let with_glints = order.by_photons.iter().any(|history| history & History::GLINTED != 0);
        let deposits = Deposits::new(cells, plan.emitter.power / order.count as f32, with_glints);
        let hauls = self.shoot(
            &plan.emitter,
            Goal::Clouds { deposits: &deposits, rebound: &plan.rebound },
            order,
        )?;
        Ok(deposits.into_table(|cell| hauls.iter().filter_map(|haul| haul.visits.get(cell)).sum()))
    }

    fn caustics(
        &self,
        plan: &CausticPlan,
        table: Option<&CloudTable>,
        radius: f64,
        order: &mut Order,
    ) -> Result<Caustics> {
        let hauls = self.shoot(&plan.emitter, Goal::Caustics(table), order)?;
        Ok(Caustics::new(hauls.into_iter().flat_map(|haul| haul.landed).collect(), radius as f32))
    }
}
