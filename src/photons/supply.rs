//! Traces the photons that a render's samples need, and keeps one table and one pass of them.

use super::caustics::Caustics;
use super::cells::Cells;
use super::clouds::{CloudTable, Deposits};
use super::emit::Emitter;
use super::plan::{CausticPlan, CloudPlan, Plan, View, has_tiny_light};
use super::reading::Trust;
use super::schedule::Turn;
use super::shoot::{Goal, Haul, Volley};
use super::{PhotonMap, Reading};
use crate::error::Result;
use crate::progress::Progress;
use crate::wavefront::{Counters, History, Rules};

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

/// The photons that were traced last.
struct Fresh {
    plan: Plan,
    turn: Option<Turn>,
    table: Option<CloudTable>,
    caustics: Option<Caustics>,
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
        let source =
            Source::Fresh(Box::new(Fresh { plan, turn: None, table: None, caustics: None }));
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
        let goal = Goal::Caustics(table.as_ref().map(|table| (table, 1.0)));
        let trace = |plan: CausticPlan| {
            self.gun.caustics(&plan, goal, plan.radius_holding(30.0, for_caustics), &mut order)
        };
        let caustics = caustics.map(trace).transpose()?;
        Ok(PhotonMap { world: self.gun.rules.world.fingerprint(), by_photons, caustics, table })
    }

    /// Traces what `sample` needs, and returns that with the first sample that needs other photons.
    pub fn for_sample(
        &mut self,
        sample: u32,
        counters: &mut Counters,
        progress: &dyn Progress,
    ) -> Result<(Reading<'_>, u32)> {
        let turn = Turn::of(sample, self.view, self.count);
        let (trust, mut end) = (turn.trust(), turn.end_of_level());
        let (by_photons, table, caustics, anchored) = match &mut self.source {
            Source::Saved(map) => (&map.by_photons, &map.table, &map.caustics, 1.0),
            Source::Fresh(fresh) => {
                end = if fresh.plan.caustics.is_some() { turn.pass.end } else { end };
                fresh.renew(self.gun, turn, counters, progress)?;
                (&fresh.plan.by_photons, &fresh.table, &fresh.caustics, trust)
            }
        };
        let has_tiny_light = has_tiny_light(self.gun.rules.world);
        let reading = Reading {
            by_photons,
            caustics: caustics.as_ref(),
            table: table.as_ref(),
            trust: Trust {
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
        gun: Gun,
        turn: Turn,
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

impl Gun<'_> {
    fn shoot(&self, emitter: &Emitter, goal: Goal, order: &mut Order) -> Result<Vec<Haul>> {
        let (Self { rules, seed }, &mut Order { by_photons, sequence, count, progress, .. }) =
            (*self, &mut *order);
        Volley { rules, emitter, by_photons, goal, seed, sequence, count, progress }
            .shoot(order.counters)
    }

    fn table(&self, plan: &CloudPlan, order: &mut Order) -> Result<Option<CloudTable>> {
        // There are six photons for each bin. Coarse directions bias a cloud more than coarse
        // cells do, so more photons go mostly to directions.
        let photons = f64::from(order.count);
        let bands = libm::pow(photons / 400.0, 0.3).round().clamp(3.0, 20.0);
        let budget = (photons / (12.0 * bands * bands)).min(4096.0);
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
        goal: Goal,
        radius: f64,
        order: &mut Order,
    ) -> Result<Caustics> {
        let hauls = self.shoot(&plan.emitter, goal, order)?;
        Ok(Caustics::new(hauls.into_iter().flat_map(|haul| haul.landed).collect(), radius as f32))
    }
}
