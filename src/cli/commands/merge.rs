//! `frazil merge`: from parts to one image.

use crate::cli::console::{Console, NoiseLeft, Report, Table, units};
use crate::cli::options::Finishing;
use crate::cli::{interrupt, values};
use crate::error::{Error, Result};
use crate::film::Window;
use crate::parts::Merge;
use serde::Serialize;
use std::fmt::Display;
use std::ops::Range;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  frazil merge top.exr bottom.exr -o whole.exr -o whole.png
  frazil merge parts/*.exr --allow-gaps -o so-far.png       Look at an unfinished job
  frazil merge ice.exr --denoise --exposure 1 -o ice.png    Finish a render another way";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Files that `frazil render` wrote, in any order
    #[arg(required = true, value_name = "PART.exr")]
    parts: Vec<PathBuf>,
    /// An image to write; may be repeated
    #[arg(short, long, required = true, value_name = "FILE.png|.exr")]
    output: Vec<PathBuf>,
    /// The samples a pixel that the parts should add up to; any that are missing are a gap
    #[arg(long, value_name = "N", value_parser = values::spp)]
    spp: Option<u32>,
    /// Merge even if pixels or samples are missing, into an image that cannot be resumed
    #[arg(long)]
    allow_gaps: bool,
    #[command(flatten)]
    finishing: Finishing,
}

#[derive(Serialize)]
struct Merged {
    parts: usize,
    size: [u32; 2],
    crop: Window,
    samples: Range<u32>,
    spp: usize,
    #[serde(flatten)]
    adaptive: Option<NoiseLeft>,
    gaps: Vec<String>,
    outputs: Vec<String>,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<()> {
        let mut outputs = self.finishing.outputs(&self.output)?;
        outputs.check_not_inputs(&self.parts)?;
        let mut merge = Merge::plan(&self.parts)?;
        if let Some(spp) = self.spp {
            merge.expect(0..spp);
        }
        let gaps = merge.gaps();
        if !gaps.is_empty() && !self.allow_gaps {
            return Err(Error::Invalid(format!(
                "the parts leave gaps:\n  {}\n\
                 Render or resume what is missing, or add --allow-gaps",
                gaps.join("\n  ")
            )));
        }
        console.warn(gaps.iter().map(|gap| format!("a gap: {gap}")));
        let dropped = merge.dropped_channels().into_iter().map(|channel| channel.names().remove(0));
        console.warn(dropped.map(|name| format!("`{name}` is left out, as some parts lack it")));
        outputs.check_room(merge.window())?;
        let film = merge.run(console)?;
        let (size, crop, samples) = (film.size(), film.window(), film.samples());
        if crop != Window::whole(size) {
            console.warn([format!("the parts hold only the crop {crop}, and the rest is missing")]);
        }
        if samples.start > 0 {
            console.warn([format!("samples 0..{} are missing from every part", samples.start)]);
        }

        let _saving = interrupt::defer();
        outputs.finish(&film, merge.identity(), console)?;
        let adaptive = NoiseLeft::of(&film, outputs.look());
        let (parts, spp, outputs) =
            (self.parts.len(), samples.len(), units::paths(&outputs.saved_paths()));
        console.print(&Merged { parts, size, crop, samples, spp, adaptive, gaps, outputs })
    }
}

impl Report for Merged {
    fn text(&self) -> impl Display {
        let mut table = Table::default();
        table
            .row("parts", self.parts)
            .row("image", units::image(self.size, self.crop, &self.samples));
        if let Some(adaptive) = &self.adaptive {
            table.row("adaptive", adaptive);
        }
        table.row("saved", self.outputs.join(", "));
        table
    }
}
