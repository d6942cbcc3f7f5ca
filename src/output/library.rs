//! Finding and loading the C libraries that frazil uses if the user has them.

use std::env;
use std::error::Error;
use std::path::PathBuf;

/// Defines `Api`, a table of C functions, and `Api::find`. Each signature must be the header's.
macro_rules! functions {
    ($($field:ident = $symbol:literal ($($argument:ty),*) $(-> $result:ty)?;)*) => {
        pub(super) struct Api {
            $($field: unsafe extern "C" fn($($argument),*) $(-> $result)?,)*
            /// Keeps the functions loaded.
            _library: libloading::Library,
        }

        impl Api {
            /// Loads the file or folder that the user `named`, or else `file_name` from the usual
            /// places. The error is the system's reason.
            pub(super) fn find(
                named: Option<std::path::PathBuf>,
                file_name: &str,
            ) -> Result<Self, String> {
                $crate::output::library::load_first(named, file_name, Self::load)
            }

            fn load(path: &std::path::PathBuf) -> Result<Self, libloading::Error> {
                // SAFETY: the library's initialisers ask nothing of us, each symbol has the type
                // that the header gives it, and the library outlives the pointers.
                unsafe {
                    let library = libloading::Library::new(path)?;
                    Ok(Self { $($field: *library.get($symbol)?,)* _library: library })
                }
            }
        }
    };
}
pub(crate) use functions;

/// The first of the [`places`] that loads. If none does, gives the reason for each file that is
/// there, such as a missing dependency, and what the system's own search said.
pub fn load_first<T>(
    named: Option<PathBuf>,
    file_name: &str,
    load: impl Fn(&PathBuf) -> Result<T, libloading::Error>,
) -> Result<T, String> {
    let (places, mut reasons) = (places(named, file_name), Vec::new());
    for path in &places {
        match load(path) {
            Ok(library) => return Ok(library),
            Err(why) if path.exists() || path.is_relative() || places.len() == 1 => {
                reasons.push(why.source().unwrap_or(&why).to_string());
            }
            Err(_) => {}
        }
    }
    reasons.dedup();
    Err(reasons.join("; "))
}

/// Where to look, in order: the file or folder that the user `named`, or else the usual places.
/// The bare name goes to the system's own search.
fn places(named: Option<PathBuf>, file_name: &str) -> Vec<PathBuf> {
    if let Some(named) = named {
        return vec![if named.is_dir() { named.join(file_name) } else { named }];
    }
    let conda_folder = if cfg!(windows) { "Library/bin" } else { "lib" };
    let conda = env::var_os("CONDA_PREFIX").map(|prefix| PathBuf::from(prefix).join(conda_folder));
    let usual = ["", "/usr/local/lib", "/opt/homebrew/lib"].map(PathBuf::from);
    conda.into_iter().chain(usual).map(|folder| folder.join(file_name)).collect()
}
