//! Finds the C library: `IXVIEW_LIBRARY`, else pkg-config, else its sources in this package or checkout.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

const STATIC_LIBRARY: &str = "libixview.a";

fn main() -> ExitCode {
    for name in ["IXVIEW_LIBRARY", "PKG_CONFIG", "PKG_CONFIG_PATH", "PKG_CONFIG_LIBDIR", "CC", "CFLAGS"] {
        println!("cargo:rerun-if-env-changed={name}");
    }
    match find().and_then(|library| link(&library)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            eprintln!("{message}");
            ExitCode::FAILURE
        }
    }
}

fn find() -> Result<PathBuf, String> {
    let library = match env::var_os("IXVIEW_LIBRARY").filter(|path| !path.is_empty()) {
        Some(path) => named(path.into())?,
        None => match installed() {
            Some(library) => library,
            None => return build(),
        },
    };
    println!("cargo:rerun-if-changed={}", library.display());
    Ok(library)
}

/// Cargo runs this script in the crate's folder, so a relative path would not mean what its writer meant.
fn named(path: PathBuf) -> Result<PathBuf, String> {
    if path.is_absolute() && path.is_file() {
        return Ok(path);
    }
    Err(format!("IXVIEW_LIBRARY is {path:?}, but must be the absolute path of libixview.so or libixview.a"))
}

/// Prefers the static library: Cargo gives a dependent no run path, so a shared one under an unusual prefix
/// would link and then fail to load.
fn installed() -> Option<PathBuf> {
    let output = Command::new(env::var_os("PKG_CONFIG").unwrap_or("pkg-config".into()))
        .args(["--variable=libdir", concat!("ixview >= ", env!("CARGO_PKG_VERSION"))])
        .output()
        .ok()?;
    let folder = String::from_utf8(output.stdout).ok().filter(|_| output.status.success())?;
    let libraries = [STATIC_LIBRARY, "libixview.so"].map(|name| Path::new(folder.trim()).join(name));
    libraries.into_iter().find(|library| library.is_file())
}

/// Builds the static library, so that a program needs nothing from Cargo's folders when it runs.
fn build() -> Result<PathBuf, String> {
    let package = cargo_path("CARGO_MANIFEST_DIR")?;
    let roots = ["library", "../.."].map(|folder| package.join(folder));
    let root = roots.into_iter().find(|root| root.join("include/ixview.h").is_file()).ok_or(
        "libixview was not found, and this copy of the crate lacks its sources. Use the one from `make dist`, \
         install the library where pkg-config finds it, or set IXVIEW_LIBRARY to the path of libixview.so.",
    )?;
    for source in ["include", "lib"] {
        println!("cargo:rerun-if-changed={}", root.join(source).display());
    }
    let folder = cargo_path("OUT_DIR")?;
    if folder.to_string_lossy().contains(char::is_whitespace) {
        return Err(format!(
            "make cannot build in {folder:?}, which has a space. Set CARGO_TARGET_DIR or IXVIEW_LIBRARY."
        ));
    }
    let library = folder.join(STATIC_LIBRARY);
    let output = Command::new("make")
        .current_dir(&root)
        .args(["-f", "lib/rules.mk"])
        .arg(format!("-j{}", env::var("NUM_JOBS").unwrap_or("1".into())))
        .arg(format!("BUILD={}", folder.display()))
        .arg(&library)
        // A make that started Cargo must not pass its own variables on to this one.
        .env_remove("MAKEFLAGS")
        .output()
        .map_err(|error| format!("cannot run make to build libixview: {error}"))?;
    if !output.status.success() {
        return Err(format!("make could not build libixview:\n{}", String::from_utf8_lossy(&output.stderr)));
    }
    Ok(library)
}

fn cargo_path(name: &str) -> Result<PathBuf, String> {
    env::var_os(name).map(PathBuf::from).ok_or(format!("Cargo did not set {name}"))
}

fn link(library: &Path) -> Result<(), String> {
    let folder = library.parent().and_then(Path::to_str);
    let name = library.file_name().and_then(|name| name.to_str());
    let (folder, name) = folder.zip(name).ok_or(format!("the path {library:?} is not UTF-8"))?;
    println!("cargo:rustc-link-search=native={folder}");
    if name == STATIC_LIBRARY {
        for library in ["static=ixview", "pthread", "dl", "m"] {
            println!("cargo:rustc-link-lib={library}");
        }
    } else {
        println!("cargo:rustc-link-lib=dylib:+verbatim={name}");
        // For this crate's own tests and examples. With the new tags, LD_LIBRARY_PATH comes first.
        println!("cargo:rustc-link-arg=-Wl,--enable-new-dtags,-rpath,{folder}");
    }
    Ok(())
}
