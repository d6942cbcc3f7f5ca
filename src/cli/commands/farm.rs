//! `frazil farm`: the scripts of a Slurm job.

use crate::cli::console::{Console, Report, Table};
use crate::cli::options::{Adaptivity, Animation, Aovs, Finishing};
use crate::cli::staging::{Staging, build_world};
use crate::cli::{interrupt, system};
use crate::error::{Error, Result};
use crate::film::Channel;
use crate::output::{Denoiser, check_not_an_input, check_writable, write_atomically};
use crate::parts::{Farm, Split};
use crate::render::Photons;
use crate::scene::{Scene, Settings, built_in};
use crate::session::Limit;
use serde::Serialize;
use std::fmt::Display;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

const EXAMPLES: &str = "\
Examples:
  frazil farm drink.toml --size 3840x2160 --spp 4096 --parts 32 -o job
  frazil farm ice-cube --parts 8 --split rows --denoise -o job
  frazil farm drink.toml --frames 0..240 --orbit 360 --parts 24 -o job

Then submit it, with any options of sbatch:
  job/submit.sh --cpus-per-task=16";

/// The memory that a part is allowed for its photons.
const PHOTON_BYTES: u64 = 768 << 20;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The number of parts; each part of a sequence is a run of frames
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=10_000))]
    parts: u32,
    /// How a still image is cut
    #[arg(long, value_enum, ignore_case = true, default_value = "auto", conflicts_with = "frames")]
    split: Split,
    /// The folder for the scripts, logs, parts and images; every node must see it
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    #[command(flatten)]
    staging: Staging,
    #[command(flatten)]
    adaptivity: Adaptivity,
    #[command(flatten)]
    aovs: Aovs,
    #[command(flatten)]
    animation: Animation,
    #[command(flatten)]
    finishing: Finishing,
}

#[derive(Serialize)]
struct Job {
    parts: u32,
    split: &'static str,
    submit: String,
    outputs: [String; 2],
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        self.finishing.denoise.then(Denoiser::load).transpose()?;
        let first = self.staging.load_options(self.animation.frames.as_ref().map(|all| all.start));
        let scene = Scene::load_with(&self.staging.scene, &first, console)?;
        let scene = self.staging.adjusted(scene, console);
        let (mut farm, inputs) = (self.farm(&scene)?, scene.inputs.clone());
        // A fault is better found here than by every node after a night in the queue.
        let world = build_world(scene, console)?;
        world.check_channels(&farm.aovs)?;
        farm.aovs.extend(world.compositing.channels());
        farm.scene_bytes += system::peak_memory();
        let scripts = farm.scripts()?;

        for name in farm.folders() {
            fs::create_dir_all(self.output.join(name))
                .map_err(|why| Error::in_file(&self.output, format!("cannot be made: {why}")))?;
        }
        for name in scripts.iter().map(|(name, _)| name).chain(&farm.images()) {
            check_writable(&self.output.join(name))?;
            check_not_an_input(&self.output.join(name), &inputs)?;
        }
        if self.output.join(Farm::FIRST_PART).exists() {
            let folder = self.output.display();
            console.warn([format!(
                "{folder} holds the parts of an earlier job, which this one will try to resume: \
                 if the scene, its options or the split have changed, delete them first"
            )]);
        }
        let _saving = interrupt::defer();
        for (name, text) in scripts {
            write_atomically(&self.output.join(name), |out| {
                make_executable(out.get_ref().file())?;
                out.write_all(text.as_bytes())
            })?;
        }
        let inside = |name| self.output.join(name).display().to_string();
        console.print(&Job {
            parts: farm.parts,
            split: farm.unit().name(),
            submit: inside(Farm::SUBMIT),
            outputs: farm.images().map(inside),
        })
    }

    fn farm(&self, scene: &Scene) -> Result<Farm> {
        let Settings { size: [width, height], max_bounces, seed, .. } = scene.settings;
        let limit = Limit::choose(&scene.settings, self.staging.spp, self.adaptivity.noise, None);
        let noise = limit.sampling.noise();
        let Staging { scene: source, photons, .. } = &self.staging;
        let is_built_in = built_in::find(source).is_ok();
        let source = if is_built_in { source.clone() } else { absolute(Path::new(source))? };
        let mut settings = format!(
            "--size {width}x{height} --seed {seed} --max-bounces {max_bounces} --photons {photons}"
        );
        settings.extend(noise.map(|noise| format!(" --noise {noise}")));
        if let Animation { frames: Some(frames), fps, orbit } = &self.animation {
            settings += &format!(" --frames {frames:?} --fps {fps} --orbit={orbit}");
        }
        let overrides = self.staging.set.iter().map(|setting| format!("--set={setting}"));
        let masks = self.aovs.mask.iter().map(|name| format!("--mask={name}"));
        let overrides = overrides.chain(masks).chain(self.aovs.depth.then(|| "--depth".into()));
        let Finishing { denoise, exposure, tonemap } = self.finishing;
        let look = format!("--exposure {exposure} --tonemap {tonemap}");
        let program = crate::cli::program()
            .map_err(|why| Error::Failed(format!("cannot find the frazil binary: {why}")))?;
        Ok(Farm {
            program: absolute(&program)?,
            folder: absolute(&self.output)?,
            scene: [source]
                .into_iter()
                .chain(settings.split(' ').map(Into::into))
                .chain(overrides)
                .collect(),
            look: look.split_whitespace().map(Into::into).collect(),
            denoise,
            scene_bytes: if *photons == Photons::Off { 0 } else { PHOTON_BYTES },
            size: [width, height],
            aovs: [&Channel::GUIDES[..], &self.aovs.channels()].concat(),
            spp: limit.end,
            noise,
            parts: self.parts,
            split: self.split,
            frames: self.animation.frames.clone(),
        })
    }
}

fn absolute(path: &Path) -> Result<String> {
    let absolute = std::path::absolute(path).map_err(|why| Error::in_file(path, why))?;
    let text = absolute.into_os_string().into_string();
    text.map_err(|_| Error::in_file(path, "a job cannot name a path that is not Unicode"))
}

/// Whoever may read the file may run it.
fn make_executable(file: &fs::File) -> io::Result<()> {
    let permissions = file.metadata()?.permissions();
    #[cfg(unix)]
    let permissions = {
        use std::os::unix::fs::PermissionsExt;
        fs::Permissions::from_mode(permissions.mode() | (permissions.mode() & 0o444) >> 2)
    };
    file.set_permissions(permissions)
}

impl Report for Job {
    fn text(&self) -> impl Display {
        let mut table = Table::default();
        table
            .row("parts", format!("{}, by {}", self.parts, self.split))
            .row("submit with", &self.submit)
            .row("will write", self.outputs.join(", "));
        table
    }
}
