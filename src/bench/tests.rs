use super::baseline::Verdict;
use super::results::{Case, Measurement, Task};
use super::rounds::{Clock, Rounds};
use super::statistics::{Estimate, LogMoments, significant};
use super::tracers::disagreements;
use super::*;
use crate::accel::{Hit, Query, Ray};
use image::RgbImage;
use std::sync::Mutex;

/// Time passes when the test says so, and by `tick` at each look.
#[derive(Default)]
struct MadeUpClock {
    time: Mutex<f64>,
    tick: f64,
}

impl MadeUpClock {
    fn spend(&self, seconds: f64) -> f64 {
        let mut time = self.time.lock().unwrap();
        *time += seconds;
        *time
    }
}

impl Clock for MadeUpClock {
    fn now(&self) -> f64 {
        self.spend(self.tick)
    }
}

/// A million bounce rays in each of these times.
fn results(scene: &str, contestants: &[(&str, &[f64])]) -> Results {
    let clock = MadeUpClock::default();
    let rounds = Rounds { count: contestants[0].1.len(), clock: &clock, progress: &() };
    let mut turn = 0;
    let seconds = rounds.take("", contestants, |(_, times)| {
        turn += 1;
        Ok(clock.spend(times[(turn - 1) / contestants.len()]))
    });
    let rows = contestants.iter().zip(seconds.unwrap());
    let mut case = Case { scene: scene.into(), threads: 1, ..Case::default() };
    case.add(
        rows.map(|(&(name, _), s)| Measurement::new(name, Task::Bounce, 1_000_000, s)).collect(),
    );
    Results { cases: vec![case], ..Results::new(None) }
}

fn exported(results: &Results, format: Format) -> String {
    let mut bytes = Vec::new();
    format.write(results, &RgbImage::default(), &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

#[track_caller]
fn assert_near(found: f64, expected: f64) {
    assert!((found / expected - 1.0).abs() < 1e-3, "{found} is not {expected}");
}

#[test]
fn contestants_take_turns_and_a_different_one_leads_each_round() {
    let (clock, mut order) = (MadeUpClock::default(), Vec::new());
    let rounds = Rounds { count: 3, clock: &clock, progress: &() };
    let seconds = rounds.take("", &[1, 2, 4], |&job| {
        order.push(job);
        Ok(clock.spend(job.into()))
    });
    assert_eq!(order, [1, 2, 4, 2, 4, 1, 4, 1, 2]);
    assert_eq!(seconds.unwrap(), [[1.0; 3], [2.0; 3], [4.0; 3]]);
}

#[test]
fn intervals_follow_the_tables_of_students_t() {
    for (count, t) in [(2, 12.706), (3, 4.303), (5, 2.776), (6, 2.571), (31, 2.042)] {
        // The numbers 0 to n - 1 have a variance of n (n + 1) / 12.
        let Estimate { value, low, high } =
            LogMoments::of((0..count).map(|n| f64::from(n).exp())).estimate();
        assert_near(value.ln(), f64::from(count - 1) / 2.0);
        assert_near((high / value).ln(), t * (f64::from(count + 1) / 12.0).sqrt());
        assert_near(value / low, high / value);
    }
}

#[test]
fn two_samples_are_compared_by_welchs_test() {
    // Equal variances of 2.5 give a standard error of 1, on 8 degrees of freedom.
    let from = |first: f64| LogMoments::of((0..5).map(|n| (first + f64::from(n)).exp()));
    for (t, chance) in [(2.306, 0.05), (3.3554, 0.01), (0.0, 1.0)] {
        let (ratio, found) = from(t).over(from(0.0));
        assert_near(ratio.value, t.exp());
        assert_near(found, chance);
    }
}

#[test]
fn many_tests_raise_the_bar_for_each() {
    assert_eq!(significant(&[0.04]), [true]);
    assert_eq!(significant(&[0.01, 0.04, 0.03, 0.005]), [true, false, false, true]);
}

#[test]
fn a_slow_round_for_everyone_warns_but_leaves_the_speed_up_exact() {
    let noisy = results("a", &[("scalar", &[1.0, 2.0, 4.0]), ("auto/avx2", &[0.25, 0.5, 1.0])]);
    let row = &noisy.cases[0].measurements[1];
    assert_near(row.rate.value, 2.0);
    assert_near(row.speedup.unwrap().low, 4.0);
    assert_near(row.speedup.unwrap().high, 4.0);
    assert!(noisy.noise().unwrap().contains("69%"));
    assert_eq!(results("a", &[("scalar", &[1.0, 1.01, 0.99])]).noise(), None);
}

#[test]
fn only_a_significant_loss_of_our_own_is_a_regression() {
    let (steady, slow, wild) =
        (&[1.0, 1.01, 0.99][..], &[1.25, 1.26, 1.24][..], &[0.8, 1.4, 2.0][..]);
    let old =
        results("a", &[("scalar", steady), ("auto", steady), ("stream", slow), ("embree", steady)]);
    let mut new =
        results("a", &[("scalar", wild), ("auto", slow), ("stream", steady), ("embree", slow)]);
    new.compare_with(&old);
    let judged: Vec<_> = new.changes.iter().map(|c| (c.verdict, c.is_regression(0.05))).collect();
    use Verdict::*;
    assert_eq!(judged, [(Unclear, false), (Slower, true), (Faster, false), (Slower, false)]);
    assert_near(new.changes[1].ratio.value, 0.8);
    assert!(!new.changes[1].is_regression(0.25));

    new.compare_with(&results("b", &[("scalar", steady)]));
    assert!(new.changes.is_empty() && new.warnings[0].starts_with("4 measurements"));
}

#[test]
fn json_keeps_the_raw_times_and_another_version_is_refused() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let read =
        |text: &str| std::fs::write(&file, text).map(|()| Results::read(file.path())).unwrap();
    let json = exported(&results("a", &[("scalar", &[0.5, 0.25])]), Format::Json);
    assert_eq!(read(&json).unwrap().cases[0].measurements[0].seconds, [0.5, 0.25]);
    let newer = read(&json.replace("\"version\": 2", "\"version\": 3"));
    assert!(newer.unwrap_err().to_string().contains("has version 3"));
    assert!(read(&json.replace("0.25", "-1")).is_err() && read("[]").is_err());
}

#[test]
fn exports_hold_the_rates_and_keep_a_scenes_name_as_text() {
    let results = results("=a,<b>|*.obj", &[("scalar", &[0.5; 2]), ("auto/avx2", &[0.125; 2])]);

    let text = exported(&results, Format::Csv);
    let rows: Vec<_> = csv::Reader::from_reader(text.as_bytes()).records().flatten().collect();
    assert_eq!((rows.len(), &rows[1][1], &rows[1][5]), (2, "'=a,<b>|*.obj", "auto/avx2"));
    assert_near(rows[1][10].parse().unwrap(), 8.0);

    let markdown = exported(&results, Format::Markdown);
    assert!(markdown.starts_with(r"### =a,\<b\>\|\*.obj, 1 thread"));
    assert!(markdown.contains("| auto/avx2 | 8.00 ± 0.00 | 4.00 ± 0.00 |"));

    let svg = exported(&results, Format::Charts);
    assert!(svg.contains("=a,&lt;b&gt;|*.obj") && svg.contains("\n8.00\n"));
}

#[test]
fn ratios_to_embree_get_a_column_and_its_other_modes_are_not_ours() {
    let times: [(&str, &[f64]); 4] = [
        ("scalar", &[1.0; 2]),
        ("auto", &[0.2; 2]),
        ("embree", &[0.5; 2]),
        ("embree/fast", &[0.4; 2]),
    ];
    let markdown = exported(&results("a", &times), Format::Markdown);
    assert!(markdown.contains("| auto | 5.00 ± 0.00 | 5.00 ± 0.00 | 2.50 ± 0.00 |"), "{markdown}");
    assert!(!super::results::is_ours("embree/fast"));
}

#[test]
fn results_of_version_1_open_and_only_their_like_is_compared() {
    let mut new = results("a", &[("scalar", &[0.5, 0.25])]);
    new.cases[0].add(vec![Measurement::new("scalar", Task::Render, 1000, vec![0.5, 0.25])]);
    let mut json = serde_json::to_value(&new).unwrap();
    json["version"] = 1.into();
    json["cases"][0].as_object_mut().unwrap().remove("setup");
    for row in json["cases"][0]["measurements"].as_array_mut().unwrap() {
        row.as_object_mut().unwrap().remove("over_embree");
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, json.to_string()).unwrap();
    new.compare_with(&Results::read(file.path()).unwrap());
    assert!(new.changes.iter().map(|change| change.task).eq([Task::Render]));
}

#[test]
fn a_sweep_gets_curves() {
    let mut results = results("a", &[("scalar", &[0.5; 2])]);
    assert!(!exported(&results, Format::Charts).contains("by threads"));
    results.cases.push(Case { threads: 4, ..results.cases[0].clone() });
    assert!(exported(&results, Format::Charts).contains("a, by threads"));
}

#[test]
fn verification_forgives_rounding_and_nothing_else() {
    let rays = [Ray::new([0.0; 3], [1.0, 0.0, 0.0]); 5];
    let at = |distances: [f32; 5]| distances.map(|distance| Hit::new(distance, 0, true));
    let expected = at([1.0, 1.0, 1.0, f32::INFINITY, f32::INFINITY]);
    let found = at([1.00001, 1.01, f32::INFINITY, 1.0, f32::INFINITY]);
    assert_eq!(disagreements(&rays, [&found, &expected], Query::Closest), 3);
    assert_eq!(disagreements(&rays, [&found, &expected], Query::Any), 2);
}

#[test]
fn a_run_times_each_contestant_at_each_task_by_the_clock_that_it_is_given() {
    let config = Config {
        subjects: vec![Subject::Bubbles(200)],
        view: View::default(),
        ray_files: vec![],
        threads: vec![1, 2],
        backends: vec![crate::accel::Backend::Stream],
        isas: vec![crate::simd::Isa::Portable],
        embree: None,
        rounds: 2,
        rays: 1024,
        paths: 256,
        heat_map: false,
        outputs: vec![],
    };
    let (results, _) = config.run(&MadeUpClock { tick: 0.5, ..Default::default() }, &()).unwrap();
    assert!(results.rows().all(|(_, row)| row.seconds == [0.5, 0.5]));
    for (case, rays) in results.cases.iter().zip([1024, 2048]) {
        assert_eq!(case.contestants(), ["scalar", "stream/portable", "bvh"]);
        assert_eq!((case.spheres, case.measurements.len()), (200, 2 + 8 * 3 + 2));
        assert_eq!(case.find("bvh", Task::Camera).unwrap().items, rays);
    }
}
