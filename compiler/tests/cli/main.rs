//! The command line, as a user meets it. `cargo build --workspace` must have run.

mod doctor;
mod explain;
mod host;
mod install;
mod perf_map;
mod profile;
mod run;
mod settings;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

const FERROCL: &str = env!("CARGO_BIN_EXE_ferrocl");

/// Someone with an empty home, who has set no variable.
struct User {
    home: TempDir,
}

impl User {
    fn new() -> Self {
        // Users' paths have spaces and quotes.
        Self { home: TempDir::with_prefix_in("it's a home ", env!("CARGO_TARGET_TMPDIR")).unwrap() }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    fn command(&self, program: impl AsRef<OsStr>, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command.args(arguments.split_whitespace()).current_dir(&self.home);
        command.env_clear().env("PATH", "/usr/bin:/bin").env("HOME", self.home.path());
        command
    }

    fn ferrocl(&self, arguments: &str) -> Command {
        self.command(FERROCL, arguments)
    }
}

fn library() -> PathBuf {
    Path::new(FERROCL).with_file_name("libferrocl.so")
}

/// Runs a command that must end with `status`, and returns both of its outputs.
#[track_caller]
fn printed(command: &mut Command, status: i32) -> String {
    let output = command.output().unwrap();
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert_eq!(output.status.code(), Some(status), "{text}");
    text
}

#[track_caller]
fn assert_says(command: &mut Command, status: i32, phrases: &[&str]) {
    let text = printed(command, status);
    for phrase in phrases {
        assert!(text.contains(phrase), "no {phrase:?} in:\n{text}");
    }
}

#[test]
fn bash_completes_a_subcommand() {
    let script = r#"source <("$0" completions bash)
        COMP_WORDS=(ferrocl doc) COMP_CWORD=1; _ferrocl ferrocl doc ferrocl; echo "${COMPREPLY[@]}""#;
    assert_eq!(printed(User::new().command("bash", "-c").args([script, FERROCL]), 0), "doctor\n");
}

#[test]
fn the_manual_lists_every_command_in_the_order_of_the_help() {
    let help = printed(&mut User::new().ferrocl("--help"), 0);
    let lines = help.lines().skip_while(|&line| line != "Commands:").skip(1);
    let commands: Vec<_> =
        lines.map_while(|line| line.split_whitespace().next()).filter(|&name| name != "help").collect();
    let (_, section) =
        include_str!("../../../docs/installation.md").split_once("## The command line").unwrap();
    let rows = section.lines().filter_map(|row| row.strip_prefix("| `ferrocl ")?.split([' ', '`']).next());
    assert_eq!(rows.collect::<Vec<_>>(), commands);
}
