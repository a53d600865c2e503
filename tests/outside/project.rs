//! Cargo projects outside the checkout. They share a target folder, the workspace's lock file and
//! its dev profile, so that dependencies are built once.

use std::{
    env,
    fs::{self, File},
    hash::{DefaultHasher, Hash, Hasher},
    path::{Path, PathBuf},
    process::Command,
    time::SystemTime,
};

use anyhow::{Context, Result, ensure};
use toml::{Table, Value, toml};
use vck_harness::{cargo, root};

/// A folder that is removed when this is dropped.
pub struct Project {
    pub folder: PathBuf,
}

pub fn target() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("outside")
}

/// The executable of a package that a project has built.
pub fn executable(package: &str) -> PathBuf {
    target().join(format!("debug/{package}{}", env::consts::EXE_SUFFIX))
}

/// Runs a command and gives its stdout. Its failure is an error that holds its stderr.
pub fn run(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("starting {command:?}"))?;
    let (program, errors) = (command.get_program(), String::from_utf8_lossy(&output.stderr));
    ensure!(output.status.success(), "{program:?} ended with {}:\n{errors}", output.status);
    Ok(String::from_utf8(output.stdout)?)
}

/// Every file under a folder.
pub fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        files.extend(if path.is_dir() { files_in(&path)? } else { vec![path] });
    }
    Ok(files)
}

/// A dependency on the crate in a folder.
pub fn by_path(folder: &Path) -> Value {
    Table::from_iter([("path".to_owned(), folder.to_string_lossy().as_ref().into())]).into()
}

impl Project {
    /// An empty folder, at the same place on every run so that cargo can reuse what it built there.
    pub fn empty(name: &str) -> Result<Self> {
        let mut checkout = DefaultHasher::new();
        target().hash(&mut checkout);
        let folder = env::temp_dir().join(format!("vck-{name}-{:x}", checkout.finish()));
        let _ = fs::remove_dir_all(&folder);
        fs::create_dir(&folder)?;
        Ok(Self { folder })
    }

    /// A workspace of the packages that are then added, with `patches` in place of published crates.
    pub fn workspace(name: &str, patches: Table) -> Result<Self> {
        let project = Self::empty(name)?;
        let own: Table = fs::read_to_string(root().join("Cargo.toml"))?.parse()?;
        let dev = own["profile"]["dev"].clone();
        let manifest = toml! {
            workspace = { members = ["packages/*"], resolver = "3" }
            profile = { dev = dev }
            patch = { crates-io = patches }
        };
        project.write("Cargo.toml", manifest.to_string())?;
        project.copy(&root().join("Cargo.lock"), "Cargo.lock")?;
        Ok(project)
    }

    /// Adds a program in `packages/NAME`.
    pub fn package(&self, name: &str, dependencies: Table, main: &str) -> Result<()> {
        let manifest = toml! {
            package = { name = name, edition = "2024" }
            dependencies = dependencies
        };
        self.write(format!("packages/{name}/Cargo.toml"), manifest.to_string())?;
        // So that a failed build cannot leave an earlier one to be run.
        let _ = fs::remove_file(executable(name));
        self.write(format!("packages/{name}/src/main.rs"), main)
    }

    pub fn write(&self, path: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> Result<()> {
        let path = self.folder.join(path);
        fs::create_dir_all(path.with_file_name(""))?;
        Ok(fs::write(path, contents)?)
    }

    /// Copies a file with its time, which is how cargo tells that it has not changed.
    pub fn copy(&self, from: &Path, to: impl AsRef<Path>) -> Result<()> {
        self.write(&to, fs::read(from)?)?;
        self.date(to, from.metadata()?.modified()?)
    }

    pub fn date(&self, path: impl AsRef<Path>, time: SystemTime) -> Result<()> {
        Ok(File::options().write(true).open(self.folder.join(path))?.set_modified(time)?)
    }

    /// Builds as many of the packages as will build.
    pub fn build(&self) -> Result<()> {
        let mut build = cargo();
        build.current_dir(&self.folder).args(["build", "--quiet", "--keep-going"]);
        build.args(["--message-format=short", "--target-dir"]).arg(target());
        run(build.env("CARGO_INCREMENTAL", "0")).map(drop)
    }
}

impl Drop for Project {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.folder);
    }
}
