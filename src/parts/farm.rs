//! The shell scripts of a Slurm job: an array of parts, and their merge.
//!
//! The user's text reaches a script only through [`quoted`], and never in a comment or an
//! `#SBATCH` line, where the shell's quoting does not hold.

use crate::error::{Error, Result};
use crate::film::{Channel, Film, Window};
use crate::output::Denoiser;
use std::ops::Range;

/// With fewer samples than this in each part, a pass over the image is too short to be efficient.
const LEAST_SAMPLES: u32 = 16;
/// Slurm's default limit on the tasks of an array.
const MAX_ARRAY_SIZE: u32 = 1001;
/// The memory that a job asks for beyond a quarter more than its estimate, for threads and buffers.
const SPARE_MEGABYTES: u64 = 256;
/// Where Slurm does not confine a job to its processors, the job must.
const THREADS: &str = r#"${SLURM_CPUS_ON_NODE:+--threads "$SLURM_CPUS_ON_NODE"}"#;

/// How a render is cut into parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Split {
    /// By samples if each part gets 16 or more, else by rows
    Auto,
    /// Each part takes some samples of every pixel, so all take equally long
    Samples,
    /// Each part takes a band of rows, so its file and its memory are small
    Rows,
}

/// A render to spread over a cluster. Its paths are absolute, and hold on every node.
#[derive(Clone, Debug)]
pub struct Farm {
    /// The frazil binary.
    pub program: String,
    /// Where the scripts, logs, parts and images go.
    pub folder: String,
    /// The scene and the options that decide its samples, as words of a command.
    pub scene: Vec<String>,
    /// The outputs and options of the merge, as words of a command.
    pub finish: Vec<String>,
    /// Whether the merge denoises.
    pub denoise: bool,
    /// The memory that the scene and its photons take.
    pub scene_bytes: u64,
    /// The width and height of the image.
    pub size: [u32; 2],
    /// Samples a pixel.
    pub spp: u32,
    /// The number of parts.
    pub parts: u32,
    /// How they are cut.
    pub split: Split,
}

impl Farm {
    /// The script that submits the others.
    pub const SUBMIT: &str = "submit.sh";
    /// The folders that the scripts expect beside them.
    pub const FOLDERS: [&str; 2] = ["logs", "parts"];
    /// A file that is there once the job has run.
    pub const FIRST_PART: &str = "parts/0.exr";

    /// The name and text of each script.
    pub fn scripts(&self) -> Result<Vec<(&'static str, String)>> {
        Ok(vec![
            (Self::SUBMIT, self.submit()?),
            ("part.sh", self.part()?),
            ("merge.sh", self.merge()?),
        ])
    }

    /// Whether the parts are ranges of samples, and not bands of rows.
    pub fn splits_samples(&self) -> bool {
        match self.split {
            Split::Auto => self.spp / LEAST_SAMPLES >= self.parts || self.parts > self.size[1],
            split => split == Split::Samples,
        }
    }

    /// The options that pick out each part.
    fn shares(&self) -> Result<Vec<String>> {
        let ([width, height], by_samples) = (self.size, self.splits_samples());
        let (total, unit) = if by_samples { (self.spp, "samples") } else { (height, "rows") };
        if !(1..=total).contains(&self.parts) {
            let fault = format!("{total} {unit} cannot make {} parts: change --parts", self.parts);
            return Err(Error::Invalid(fault));
        }
        let edge = |part| (u64::from(total) * u64::from(part) / u64::from(self.parts)) as u32;
        let options = |share: Range<u32>| match by_samples {
            true => format!("--samples {share:?}"),
            false => format!("--spp {} --crop 0,{},{width},{}", self.spp, share.start, share.len()),
        };
        Ok((0..self.parts).map(|part| options(edge(part)..edge(part + 1))).collect())
    }

    fn submit(&self) -> Result<String> {
        Ok(format!(
            r#"#!/bin/sh
# Submits the render. Arguments go to sbatch: --cpus-per-task=16 --time=2:00:00, say.
# Run it again after a failure or a cancel, and each part carries on where it stopped.
set -eu
cd {folder}
logs={logs}/logs
parts=$(sbatch --parsable --output="$logs/part-%a.log" "$@" part.sh)
merge=$(sbatch --parsable --output="$logs/merge.log" "$@" --dependency="afterok:${{parts%%;*}}" merge.sh)
echo "parts: job $parts"
echo "merge: job $merge"
"#,
            folder = quoted([&self.folder])?,
            logs = quoted([&as_pattern(&self.folder)])?,
        ))
    }

    fn part(&self) -> Result<String> {
        let (shares, last) = (self.shares()?, self.parts - 1);
        let tasks = self.parts.div_ceil(self.parts.div_ceil(MAX_ARRAY_SIZE));
        let purpose = "Renders one part, or carries it on. Outside Slurm, give its number.";
        let array = format!("#SBATCH --array=0-{}\n", tasks - 1);
        let head = self.head("part", purpose, self.part_bytes(), &array)?;
        let in_turn = format!(
            r#"# There are more parts than an array may have tasks, so each task takes several in turn.
if [ $# = 0 ] && [ -n "$part" ]; then
    while [ "$part" -le {last} ]; do
        sh part.sh "$part"
        part=$((part + {tasks}))
    done
    exit
fi
"#
        );
        let in_turn = if tasks < self.parts { &in_turn } else { "" };
        let case = |(part, share)| format!("    {part}) set -- {share} ;;\n");
        let cases: String = shares.iter().enumerate().map(case).collect();
        Ok(format!(
            r#"{head}part=${{1:-${{SLURM_ARRAY_TASK_ID:-}}}}
{in_turn}case $part in
{cases}    *) echo "give a part from 0 to {last}" >&2; exit 2 ;;
esac
exec "$frazil" render {scene} "$@" \
    {THREADS} --resume -o "parts/$part.exr"
"#,
            scene = quoted(&self.scene)?,
        ))
    }

    fn merge(&self) -> Result<String> {
        let whole = Window::whole(self.size);
        let scratch = if self.denoise { Denoiser::scratch_bytes(whole) } else { 0 };
        let bytes = Film::working_bytes(whole, &Channel::GUIDES) + scratch;
        let head = self.head("merge", "Joins the parts, if all are finished.", bytes, "")?;
        let (spp, finish) = (self.spp, quoted(&self.finish)?);
        let parts: String = (0..self.parts).map(|n| format!(" \\\n    parts/{n}.exr")).collect();
        Ok(format!("{head}exec \"$frazil\" merge --spp {spp} {finish} {THREADS}{parts}\n"))
    }

    fn part_bytes(&self) -> u64 {
        let mut window = Window::whole(self.size);
        if !self.splits_samples() {
            window.height = window.height.div_ceil(self.parts);
        }
        self.scene_bytes + Film::working_bytes(window, &Channel::GUIDES)
    }

    /// What every job starts with.
    fn head(&self, job: &str, purpose: &str, bytes: u64, directives: &str) -> Result<String> {
        Ok(format!(
            r#"#!/bin/sh
# {purpose}
#SBATCH --job-name=frazil-{job}
#SBATCH --mem={megabytes}M
#SBATCH --open-mode=append
#SBATCH --requeue
#SBATCH --kill-on-invalid-dep=yes
{directives}set -eu
frazil={program}
cd {folder}
"#,
            megabytes = ((bytes + bytes / 4) >> 20) + SPARE_MEGABYTES,
            program = quoted([&self.program])?,
            folder = quoted([&self.folder])?,
        ))
    }
}

/// A path as a file name pattern of sbatch, which expands `%` even in the working directory of a
/// relative one. A backslash anywhere turns that off, and the parts then share one log.
fn as_pattern(path: &str) -> String {
    if path.contains('\\') { path.replace('\\', r"\\") } else { path.replace('%', "%%") }
}

fn quoted<'a>(words: impl IntoIterator<Item = &'a String>) -> Result<String> {
    shlex::try_join(words.into_iter().map(String::as_str))
        .map_err(|why| Error::Invalid(why.to_string()))
}
