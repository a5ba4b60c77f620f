use std::fs;
use std::os::unix::fs::MetadataExt;
use std::process::Stdio;

use super::*;

/// A run of the host that has ended. Dropping it removes its map.
struct Run {
    map: PathBuf,
    complaints: String,
}

impl Run {
    /// `prepare` is a shell command that runs first, with the path of the map in `$map`.
    fn new(user: &User, setting: &str, prepare: &str, words: &str) -> Self {
        let script = format!("set -e; map=/tmp/perf-$$.map; rm -f $map; {prepare}; exec ./host {words}");
        let mut command = user.ferrocl("run sh -c");
        command.arg(script).env("FERROCL_PERF_MAP", setting).env("FERROCL_VARIANTS", "quick");
        let child = command.stderr(Stdio::piped()).spawn().unwrap();
        let map = format!("/tmp/perf-{}.map", child.id()).into();
        let output = child.wait_with_output().unwrap();
        let run = Self { map, complaints: String::from_utf8(output.stderr).unwrap() };
        assert!(output.status.success(), "{}", run.complaints);
        run
    }

    #[track_caller]
    fn assert_refused(&self) {
        assert_eq!(self.complaints.matches("cannot name kernels").count(), 1, "{}", self.complaints);
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.map);
    }
}

#[test]
fn each_kernel_has_one_line_if_the_setting_asks() {
    let user = User::with_host();
    assert!(!Run::new(&user, "0", "true", "count").map.exists());
    // The first kernel comes from the cache by now, and the second from the compiler.
    let run = Run::new(&user, "1", "true", "count odd count");
    let text = fs::read_to_string(&run.map).unwrap();
    let name = |line: &str| {
        let mut fields = line.splitn(3, ' ');
        assert!(fields.by_ref().take(2).all(|number| u64::from_str_radix(number, 16).unwrap() > 0));
        fields.next().unwrap().to_owned()
    };
    assert_eq!(
        text.lines().map(name).collect::<Vec<_>>(),
        ["count [quick]", r#"a\"b\n1 2 forged\u{1b} [quick]"#]
    );
    assert_eq!(run.map.metadata().unwrap().mode() & 0o777, 0o600);
}

#[test]
fn the_lines_of_another_compiler_stay() {
    let run = Run::new(&User::with_host(), "1", "echo 1 2 theirs > $map", "count");
    let text = fs::read_to_string(&run.map).unwrap();
    assert!(text.starts_with("1 2 theirs\n") && text.ends_with(" count [quick]\n"), "{text}");
}

#[test]
fn a_link_or_a_pipe_is_refused() {
    let user = User::with_host();
    let target = tempfile::NamedTempFile::new_in("/tmp").unwrap();
    let path = target.path().display();
    for prepare in [format!("ln -s {path} $map"), format!("ln {path} $map"), "mkfifo $map".into()] {
        Run::new(&user, "1", &prepare, "count odd").assert_refused();
        assert_eq!(fs::read(&target).unwrap(), b"");
    }
}

#[test]
fn a_file_of_another_user_is_refused() {
    let user = User::with_host();
    if user.path("host").metadata().unwrap().uid() != 0 {
        return eprintln!("skipped: only root can give a file away");
    }
    let run = Run::new(&user, "1", "touch $map; chown 65534 $map", "count");
    run.assert_refused();
    assert_eq!(fs::read(&run.map).unwrap(), b"");
}
