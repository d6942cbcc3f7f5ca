//! The shell scripts of a Slurm job: an array of parts and their merge, or an array of runs of
//! frames.
//!
//! The user's text reaches a script only through [`quoted`], and never in a comment or an
//! `#SBATCH` line, where the shell's quoting does not hold.

use super::Farm;
use crate::error::{Error, Result};

/// Slurm's default limit on the tasks of an array.
const MAX_ARRAY_SIZE: u32 = 1001;
/// A job asks for a quarter more memory than its estimate, plus this for threads and buffers.
const SPARE_MEGABYTES: u64 = 256;
/// Where Slurm does not confine a job to its processors, the job must.
const THREADS: &str = r#"${SLURM_CPUS_ON_NODE:+--threads "$SLURM_CPUS_ON_NODE"}"#;
const SUBMIT_MERGE: &str = r#"merge=$(sbatch --parsable --output="$logs/merge.log" "$@" --dependency="afterok:${parts%%;*}" merge.sh)
echo "merge: job $merge"
"#;

impl Farm {
    /// The name and text of each script.
    pub fn scripts(&self) -> Result<Vec<(&'static str, String)>> {
        let mut scripts = vec![(Self::SUBMIT, self.submit()?), ("part.sh", self.part()?)];
        if self.frames.is_none() {
            scripts.push(("merge.sh", self.merge()?));
        }
        Ok(scripts)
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
echo "parts: job $parts"
{merge}"#,
            merge = if self.frames.is_some() { "" } else { SUBMIT_MERGE },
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
    {THREADS} --resume {outputs}
"#,
            outputs = match self.frames {
                Some(_) => self.final_outputs()?,
                None => format!(r#"{} -o "parts/$part.exr""#, quoted(&self.look)?),
            },
            scene = quoted(&self.scene)?,
        ))
    }

    fn merge(&self) -> Result<String> {
        let bytes = self.whole_image_bytes();
        let head = self.head("merge", "Joins the parts, if all are finished.", bytes, "")?;
        let (spp, finish) = (self.spp, self.final_outputs()?);
        let parts: String = (0..self.parts).map(|n| format!(" \\\n    parts/{n}.exr")).collect();
        Ok(format!("{head}exec \"$frazil\" merge --spp {spp} {finish} {THREADS}{parts}\n"))
    }

    /// The options that name and finish the job's images.
    fn final_outputs(&self) -> Result<String> {
        let outputs = self.images().map(|name| ["-o".to_owned(), name.to_owned()]);
        let denoise = self.denoise.then(|| "--denoise".to_owned());
        quoted(outputs.as_flattened().iter().chain(&self.look).chain(denoise.as_ref()))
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
