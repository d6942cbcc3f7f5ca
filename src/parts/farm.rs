//! The shell scripts of a Slurm job: the photon pass, an array of parts, and their merge.
//!
//! The user's text reaches a script only through [`quoted`], and never in a comment or an
//! `#SBATCH` line, where the shell's quoting does not hold.

use crate::error::{Error, Result};
use std::ops::Range;

/// With fewer samples than this in each part, a pass over the image is too short to be efficient.
const LEAST_SAMPLES: u32 = 16;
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
    /// Whether the parts share a photon map.
    pub photons: bool,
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
        let mut scripts = vec![
            (Self::SUBMIT, self.submit()?),
            ("part.sh", self.part()?),
            ("merge.sh", self.merge()?),
        ];
        if self.photons {
            scripts.push(("photons.sh", self.photon_pass()?));
        }
        Ok(scripts)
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
        let (photons, after_photons) = match self.photons {
            true => (
                "photons=$(sbatch --parsable --output=\"$logs/photons.log\" \"$@\" photons.sh)\n",
                " --dependency=\"afterok:${photons%%;*}\"",
            ),
            false => ("", ""),
        };
        Ok(format!(
            r#"#!/bin/sh
# Submits the render. Arguments go to sbatch: --cpus-per-task=16 --time=2:00:00, say.
# Run it again after a failure or a cancel, and each part carries on where it stopped.
set -eu
cd {folder}
logs={logs}/logs
{photons}parts=$(sbatch --parsable --output="$logs/part-%a.log" "$@"{after_photons} part.sh)
merge=$(sbatch --parsable --output="$logs/merge.log" "$@" --dependency="afterok:${{parts%%;*}}" merge.sh)
echo "parts: job $parts"
echo "merge: job $merge"
"#,
            folder = quoted([&self.folder])?,
            logs = quoted([&as_pattern(&self.folder)])?,
        ))
    }

    fn photon_pass(&self) -> Result<String> {
        let head = self.head("photons", "Shoots the photon map that all parts share.", "")?;
        let scene = quoted(&self.scene)?;
        Ok(format!("{head}exec \"$frazil\" photons {scene} {THREADS} -o photons.map\n"))
    }

    fn part(&self) -> Result<String> {
        let (shares, last) = (self.shares()?, self.parts - 1);
        let purpose = "Renders one part, or carries it on. Outside Slurm, give its number.";
        let head = self.head("part", purpose, &format!("#SBATCH --array=0-{last}\n"))?;
        let case = |(part, share)| format!("    {part}) set -- {share} ;;\n");
        let cases: String = shares.iter().enumerate().map(case).collect();
        let map = if self.photons { " --photon-map photons.map" } else { "" };
        Ok(format!(
            r#"{head}part=${{1:-${{SLURM_ARRAY_TASK_ID:-}}}}
case $part in
{cases}    *) echo "give a part from 0 to {last}" >&2; exit 2 ;;
esac
exec "$frazil" render {scene}{map} "$@" \
    {THREADS} --resume -o "parts/$part.exr"
"#,
            scene = quoted(&self.scene)?,
        ))
    }

    fn merge(&self) -> Result<String> {
        let head = self.head("merge", "Joins the parts.", "")?;
        let parts: String = (0..self.parts).map(|n| format!(" \\\n    parts/{n}.exr")).collect();
        Ok(format!("{head}exec \"$frazil\" merge {} {THREADS}{parts}\n", quoted(&self.finish)?))
    }

    /// What every job starts with.
    fn head(&self, job: &str, purpose: &str, directives: &str) -> Result<String> {
        Ok(format!(
            r#"#!/bin/sh
# {purpose}
#SBATCH --job-name=frazil-{job}
#SBATCH --open-mode=append
#SBATCH --requeue
#SBATCH --kill-on-invalid-dep=yes
{directives}set -eu
frazil={program}
cd {folder}
"#,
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
