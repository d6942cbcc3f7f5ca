//! What has changed since an earlier run.

use super::results::{Results, Task, is_ours};
use super::statistics::{Estimate, significant};
use serde::{Deserialize, Serialize};

/// One measurement against the matching one in a baseline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub scene: String,
    pub threads: usize,
    pub contestant: String,
    pub task: Task,
    /// The new rate over the old.
    pub ratio: Estimate,
    /// By Welch's test, for this change alone.
    pub p_value: f64,
    pub verdict: Verdict,
}

/// Whether a change stands out from the noise, given how many were tested.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Faster,
    Slower,
    Unclear,
}

impl Change {
    /// Whether frazil itself is significantly slower, and by more than this share.
    pub fn is_regression(&self, allowed: f64) -> bool {
        is_ours(&self.contestant)
            && self.verdict == Verdict::Slower
            && self.ratio.value < 1.0 - allowed
    }
}

impl Results {
    /// Fills in the changes, for each measurement that `old` also has, with about as many items.
    pub fn compare_with(&mut self, old: &Self) {
        let changes = self.rows().filter_map(|(case, row)| {
            if old.version == 1 && !matches!(row.task, Task::Build | Task::Render) {
                return None;
            }
            let (scene, threads) = (case.name(), case.threads);
            let before =
                old.cases.iter().find(|old| old.name() == scene && old.threads == threads)?;
            let before = before.find(&row.contestant, row.task)?;
            // A change to the renderer may move the number of recorded rays a little.
            if before.items.abs_diff(row.items) > row.items / 10 {
                return None;
            }
            let (ratio, p_value) = row.rates().over(before.rates());
            let (contestant, task) = (row.contestant.clone(), row.task);
            Some(Change {
                scene,
                threads,
                contestant,
                task,
                ratio,
                p_value,
                verdict: Verdict::Unclear,
            })
        });
        self.changes = changes.collect();
        let p_values: Vec<_> = self.changes.iter().map(|change| change.p_value).collect();
        for (change, _) in self.changes.iter_mut().zip(significant(&p_values)).filter(|pair| pair.1)
        {
            change.verdict =
                if change.ratio.value > 1.0 { Verdict::Faster } else { Verdict::Slower };
        }

        let unmatched = self.rows().count() - self.changes.len();
        if unmatched > 0 {
            self.warnings.push(format!(
                "{unmatched} measurements have none in the baseline with the same scene, threads, \
                 contestant and amount of work"
            ));
        }
        if old.version == 1 {
            self.warnings.push(
                "the baseline is of version 1, which cast rays in another order and in larger \
                 batches, so only builds and renders are compared"
                    .into(),
            );
        }
        if old.machine.processor != self.machine.processor {
            self.warnings
                .push(format!("the baseline ran on another processor: {}", old.machine.processor));
        }
    }
}
