//! A builder for the git repositories that tests import from.

use std::{
    fs,
    os::unix::fs::{PermissionsExt, symlink},
    path::{Path, PathBuf},
    process::Command,
};

/// A git repository on disk. Every `path` parameter is relative to its working tree.
#[derive(Clone)]
pub struct Repository(pub(crate) PathBuf);

impl Repository {
    /// Initialises an empty repository in `directory`, on the branch `main`.
    pub(crate) fn create(directory: PathBuf) -> Self {
        fs::create_dir_all(&directory).unwrap();
        let repository = Self(directory);
        repository.run_git(&["init", "--quiet", "--initial-branch=main"]).unwrap();
        repository
    }

    /// Returns the root of the working tree.
    pub fn directory(&self) -> &Path {
        &self.0
    }

    /// Writes `content` to `path`.
    pub fn write_file(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::write(self.create_parent_directories(path), content).unwrap();
        self
    }

    /// Writes a SKILL.md with `body` in `directory`, whose last component is the skill's name.
    pub fn write_skill(&self, directory: &str, body: &str) -> &Self {
        let name = directory.rsplit('/').next().unwrap();
        self.write_file(&format!("{directory}/SKILL.md"), crate::make_skill_md(name, body))
    }

    /// Writes `content` to `path`, with mode 755.
    pub fn write_executable(&self, path: &str, content: &str) -> &Self {
        self.write_file(path, content);
        fs::set_permissions(self.0.join(path), fs::Permissions::from_mode(0o755)).unwrap();
        self
    }

    /// Writes `size_bytes` zeros to `path` as a sparse file, which uses almost no disk space.
    pub fn write_sparse_file(&self, path: &str, size_bytes: u64) -> &Self {
        let file = fs::File::create(self.create_parent_directories(path)).unwrap();
        file.set_len(size_bytes).unwrap();
        self
    }

    /// Creates a symlink at `path` that points to `target`.
    pub fn create_symlink(&self, path: &str, target: &str) -> &Self {
        symlink(target, self.create_parent_directories(path)).unwrap();
        self
    }

    /// Adds a submodule entry at `path`, for a commit that does not exist.
    pub fn add_submodule(&self, path: &str) -> &Self {
        fs::create_dir_all(self.0.join(path)).unwrap();
        let entry = format!("160000,{},{path}", "1".repeat(40));
        self.run_git(&["update-index", "--add", "--cacheinfo", &entry]).unwrap();
        self.write_file(".gitmodules", format!("[submodule \"{path}\"]\n\tpath = {path}\n"))
    }

    /// Removes the committed file or directory at `path`.
    pub fn remove(&self, path: &str) -> &Self {
        self.run_git(&["rm", "-rq", path]).unwrap();
        self
    }

    /// Switches to the branch `name`, and creates it at the current commit if it does not exist.
    pub fn switch_branch(&self, name: &str) -> &Self {
        self.run_git(&["switch", "-q", name])
            .or_else(|| self.run_git(&["switch", "-qc", name]))
            .unwrap();
        self
    }

    /// Commits the whole working tree, and returns the commit's SHA.
    pub fn commit(&self) -> String {
        self.commit_with_env(&[])
    }

    /// Commits the whole working tree at the RFC 3339 `date`, and returns the reproducible SHA.
    pub fn commit_at(&self, date: &str) -> String {
        self.commit_with_env(&[("GIT_AUTHOR_DATE", date), ("GIT_COMMITTER_DATE", date)])
    }

    fn commit_with_env(&self, env_vars: &[(&str, &str)]) -> String {
        self.run_git(&["add", "--all", "--force"]).unwrap();
        let output = self
            .build_git_command()
            .envs(env_vars.iter().copied())
            .args(["-c", "user.name=Test", "-c", "user.email=test@example.com"])
            .args(["commit", "--quiet", "--message=Change"])
            .output()
            .unwrap();
        assert!(output.status.success(), "git commit failed: {output:?}");
        self.resolve_commit("HEAD").unwrap()
    }

    /// Returns the SHA of the commit that `reference` names, if there is one.
    pub(crate) fn resolve_commit(&self, reference: &str) -> Option<String> {
        let revision = format!("{reference}^{{commit}}");
        self.run_git_for_text(&["rev-parse", "--verify", "--end-of-options", &revision])
    }

    /// Runs git with `arguments`, and returns its stdout without trailing whitespace if it succeeds.
    pub(crate) fn run_git_for_text(&self, arguments: &[&str]) -> Option<String> {
        Some(String::from_utf8(self.run_git(arguments)?).unwrap().trim_end().to_owned())
    }

    /// Runs git with `arguments`, and returns its stdout if it succeeds.
    pub(crate) fn run_git(&self, arguments: &[&str]) -> Option<Vec<u8>> {
        let output = self.build_git_command().args(arguments).output().ok()?;
        output.status.success().then_some(output.stdout)
    }

    /// Builds a git command for this repository that ignores the global and system configuration.
    fn build_git_command(&self) -> Command {
        let mut command = Command::new("git");
        command
            .current_dir(&self.0)
            .env("GIT_CONFIG_GLOBAL", "/dev/null")
            .env("GIT_CONFIG_NOSYSTEM", "1");
        command
    }

    /// Creates the parent directories of `path`, and returns its absolute form.
    fn create_parent_directories(&self, path: &str) -> PathBuf {
        let absolute_path = self.0.join(path);
        fs::create_dir_all(absolute_path.parent().unwrap()).unwrap();
        absolute_path
    }
}
