//! Traces the photons that a render's samples need, and keeps one table and one pass of them.

use super::caustics::Caustics;
use super::cells::Cells;
use super::clouds::{CloudTable, Deposits};
use super::emit::PhotonEmitter;
use super::partition::GLINTED;
use super::plan::{CausticPlan, CloudPlan, Plan, View, has_tiny_light};
use super::reading::CacheWeights;
use super::schedule::Schedule;
use super::tracer::{Goal, PassResult, PhotonPass};
use super::{PhotonMap, Reading};
use crate::error::Result;
use crate::progress::Progress;
use crate::wavefront::{Counters, TraceSettings};

/// The photons of a saved map, for its caustics and for its table.
const IN_A_MAP: [u32; 2] = [2_000_000, 4_000_000];

pub struct PhotonSupply<'a> {
    gun: PhotonSource<'a>,
    view: View,
    /// Photons in a pass, if the user chose.
    count: Option<u32>,
    source: Origin,
}

enum Origin {
    Fresh(Box<Fresh>),
    Saved(Box<PhotonMap>),
}

/// The photons that were traced last.
struct Fresh {
    plan: Plan,
    turn: Option<Schedule>,
    table: Option<CloudTable>,
    caustics: Option<Caustics>,
}

#[derive(Clone, Copy)]
struct PhotonSource<'a> {
    settings: TraceSettings<'a>,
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

impl<'a> PhotonSupply<'a> {
    pub fn new(settings: TraceSettings<'a>, seed: u64, view: View, count: Option<u32>) -> Self {
        let plan = Plan::new(settings.world, Some(view));
        let source =
            Origin::Fresh(Box::new(Fresh { plan, turn: None, table: None, caustics: None }));
        Self { gun: PhotonSource { settings, seed }, view, count, source }
    }

    pub fn freeze(&mut self, map: PhotonMap) {
        self.source = Origin::Saved(Box::new(map));
    }

    /// Traces one set of photons that suits any camera.
    pub fn shoot_map(&self, counters: &mut Counters, progress: &dyn Progress) -> Result<PhotonMap> {
        let Plan { by_photons, caustics, clouds } = Plan::new(self.gun.settings.world, None);
        let [for_caustics, for_clouds] = IN_A_MAP.map(|count| self.count.unwrap_or(count));
        let mut order =
            Order { by_photons: &by_photons, sequence: 0, count: for_clouds, counters, progress };
        let table = clouds.map(|plan| self.gun.table(&plan, &mut order)).transpose()?.flatten();
        (order.sequence, order.count) = (1, for_caustics);
        let goal = Goal::Caustics(table.as_ref().map(|table| (table, 1.0)));
        let trace = |plan: CausticPlan| {
            self.gun.caustics(&plan, goal, plan.radius_holding(30.0, for_caustics), &mut order)
        };
        let caustics = caustics.map(trace).transpose()?;
        Ok(PhotonMap {
            world: self.gun.settings.world.fingerprint(),
            alias: None,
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
        let turn = Schedule::of(sample, self.view, self.count);
        let (trust, mut end) = (turn.trust(), turn.end_of_level());
        let (by_photons, table, caustics, anchored) = match &mut self.source {
            Origin::Saved(map) => (&map.by_photons, &map.table, &map.caustics, 1.0),
            Origin::Fresh(fresh) => {
                end = if fresh.plan.caustics.is_some() { turn.pass.end } else { end };
                fresh.renew(self.gun, turn, counters, progress)?;
                (&fresh.plan.by_photons, &fresh.table, &fresh.caustics, trust)
            }
        };
        let has_tiny_light = has_tiny_light(self.gun.settings.world);
        let reading = Reading {
            by_photons,
            caustics: caustics.as_ref(),
            table: table.as_ref(),
            trust: CacheWeights {
                deep: trust,
                anchored,
                glints: if has_tiny_light { 1.0 } else { trust },
            },
            has_tiny_light,
            pixel: self.view.pixel as f32,
        };
        Ok((reading, end))
    }
}

impl Fresh {
    /// Replaces whatever is not of this turn. The old photons go first, to bound the memory.
    fn renew(
        &mut self,
        gun: PhotonSource,
        turn: Schedule,
        counters: &mut Counters,
        progress: &dyn Progress,
    ) -> Result<()> {
        let (last, by_photons) = (self.turn.take(), &self.plan.by_photons);
        let mut order = Order { by_photons, sequence: 0, count: 0, counters, progress };
        if let Some(plan) = &self.plan.clouds
            && last.as_ref().is_none_or(|last| last.level != turn.level)
        {
            (order.sequence, order.count) = (2 * turn.level, turn.cloud_photons(plan));
            self.table = None;
            self.table = gun.table(plan, &mut order)?;
        }
        if let Some(plan) = &self.plan.caustics
            && last.is_none_or(|last| last.pass != turn.pass)
        {
            (order.sequence, order.count) = (2 * turn.pass.start + 1, turn.caustic_photons());
            let goal = Goal::Caustics(self.table.as_ref().map(|table| (table, turn.trust())));
            self.caustics = None;
            self.caustics = Some(gun.caustics(plan, goal, turn.radius(plan), &mut order)?);
        }
        self.turn = Some(turn);
        Ok(())
    }
}

impl PhotonSource<'_> {
    fn shoot(
        &self,
        emitter: &PhotonEmitter,
        goal: Goal,
        order: &mut Order,
    ) -> Result<Vec<PassResult>> {
        let (Self { settings, seed }, &mut Order { by_photons, sequence, count, progress, .. }) =
            (*self, &mut *order);
        PhotonPass { settings, emitter, by_photons, goal, seed, sequence, count, progress }
            .shoot(order.counters)
    }

    fn table(&self, plan: &CloudPlan, order: &mut Order) -> Result<Option<CloudTable>> {
        // There are six photons for each bin. Coarse directions bias a cloud more than coarse
        // cells do, so more photons go mostly to directions.
        let photons = f64::from(order.count);
        let bands = libm::pow(photons / 400.0, 0.3).round().clamp(3.0, 20.0);
        let budget = (photons / (12.0 * bands * bands)).min(4096.0);
        let cells = Cells::new(self.settings.world, &plan.clouds, budget, bands as u32);
        let with_glints = order.by_photons.iter().any(|history| history & GLINTED != 0);
        let deposits = Deposits::new(cells, plan.emitter.power / order.count as f32, with_glints);
        let results = self.shoot(
            &plan.emitter,
            Goal::Clouds { deposits: &deposits, rebound: &plan.rebound },
            order,
        )?;
        Ok(deposits
            .into_table(|cell| results.iter().filter_map(|result| result.visits.get(cell)).sum()))
    }

    fn caustics(
        &self,
        plan: &CausticPlan,
        goal: Goal,
        radius: f64,
        order: &mut Order,
    ) -> Result<Caustics> {
        let results = self.shoot(&plan.emitter, goal, order)?;
        Ok(Caustics::new(
            results.into_iter().flat_map(|result| result.landed).collect(),
            radius as f32,
        ))
    }
}
