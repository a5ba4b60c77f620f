use std::collections::BTreeSet;
use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::process::Stdio;

use serde_json::{Value, json};

use super::host::ODD_NAME;
use super::*;

/// The rows of one section without their times: the count, any bytes, and the name.
fn rows(report: &str, title: &str) -> BTreeSet<String> {
    let mut lines = report.lines().skip_while(|line| !line.ends_with(&format!("  {title}")));
    assert!(lines.next().is_some(), "no {title:?} in:\n{report}");
    let without_times = |line: &str| {
        let words: Vec<_> = line.split_whitespace().collect();
        [&words[1..2], &words[5..]].concat().join(" ")
    };
    lines.take_while(|line| !line.is_empty()).map(without_times).collect()
}

#[track_caller]
fn assert_rows(report: &str, title: &str, expected: &[&str]) {
    assert_eq!(rows(report, title), expected.iter().map(|&row| row.to_owned()).collect(), "{report}");
}

fn events(user: &User) -> Vec<Value> {
    let trace: Value = serde_json::from_slice(&fs::read(user.path("trace")).unwrap()).unwrap();
    trace["traceEvents"].as_array().unwrap().clone()
}

fn named<'a>(events: &'a [Value], name: &'a str) -> impl Iterator<Item = &'a Value> {
    events.iter().filter(move |event| event["name"] == name)
}

#[test]
fn transfers_are_summed_by_kind_with_their_bytes() {
    let report = printed(&mut User::with_host().ferrocl("profile ./host transfers"), 0);
    let expected = [
        "2 1024 host to buffer",
        "1 200 buffer to buffer",
        "1 400 fill buffer",
        "1 15 buffer to host",
        "1 60 buffer to image",
        "1 70 host to shared",
    ];
    assert_rows(&report, "transfer", &expected);
}

#[test]
fn builds_are_listed_and_only_code_that_is_not_cached_is_generated() {
    let user = User::with_host();
    let profile = || printed(user.ferrocl("profile ./host builds count").env("FERROCL_VARIANTS", "quick"), 0);
    let (cold, warm) = (profile(), profile());
    let builds = ["1 build count, crash, spin", "1 build, failed", "1 compile", "1 link count, crash, spin"];
    assert_rows(&cold, "program", &builds);
    assert_rows(&cold, "code generation", &["1 count [quick]"]);
    assert_rows(&warm, "program", &builds);
    assert!(!warm.contains("code generation") && !warm.contains("unfinished"), "{warm}");
}

#[test]
fn every_process_thread_and_queue_is_counted() {
    let user = User::with_host();
    let script = "./host threads & ./host count fork count; wait";
    let report = printed(user.ferrocl("profile --timeline trace sh -c").arg(script), 0);
    assert_rows(&report, "kernel", &["103 count"]);
    let events = events(&user);
    let distinct = |key| named(&events, "count").map(|event| event[key].as_u64()).collect::<BTreeSet<_>>();
    assert_eq!((distinct("pid").len(), distinct("tid").len()), (3, 6));
    let tracks: BTreeSet<_> =
        named(&events, "thread_name").map(|event| event["args"]["name"].as_str()).collect();
    assert!(tracks.contains(&Some("queue 4")) && !tracks.contains(&Some("queue 5")), "{tracks:?}");
}

#[test]
fn the_commands_of_a_command_buffer_count_at_each_replay() {
    let report = printed(&mut User::with_host().ferrocl("profile ./host replay"), 0);
    assert_rows(&report, "kernel", &["6 count"]);
    assert_rows(&report, "other command", &["3 command buffer"]);
}

#[test]
fn a_host_may_reuse_every_descriptor() {
    let user = User::with_host();
    assert_rows(&printed(&mut user.ferrocl("profile ./host count reuse count"), 0), "kernel", &["2 count"]);
    assert_eq!(fs::read(user.path("own")).unwrap(), b"");
}

#[test]
fn a_crash_keeps_the_table_and_names_the_kernel() {
    let user = User::with_host();
    let report =
        printed(&mut user.ferrocl("profile --timeline trace ./host count crash"), 128 + libc::SIGSEGV);
    assert_rows(&report, "kernel", &["1 count"]);
    assert!(report.contains(": kernel \"crash\"\n"), "{report}");
    assert_eq!(named(&events(&user), "crash").map(|event| &event["ph"]).collect::<Vec<_>>(), ["B"]);
}

#[test]
fn an_interrupted_program_still_gets_its_table() {
    let user = User::with_host();
    // A terminal signals the whole group, and `kill` only the command.
    for (signal, to_group) in [(libc::SIGINT, true), (libc::SIGTERM, false)] {
        let mut command = user.ferrocl("profile ./host count spin");
        command.process_group(0).stdout(Stdio::piped()).stderr(Stdio::piped());
        // SAFETY: `signal` may be called after a fork. Tests that run in the background ignore interrupts.
        unsafe { command.pre_exec(move || Ok(_ = libc::signal(signal, libc::SIG_DFL))) };
        let mut child = command.spawn().unwrap();
        assert_eq!(BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap(), "spinning");
        let id = child.id() as libc::pid_t;
        // SAFETY: the child has not been reaped, so the id is still its own and its group's.
        unsafe { libc::kill(if to_group { -id } else { id }, signal) };
        let output = child.wait_with_output().unwrap();
        let report = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(128 + signal), "{report}");
        assert_rows(&report, "kernel", &["1 count"]);
        assert!(report.contains(": kernel \"spin\"\n"), "{report}");
    }
}

#[test]
fn the_user_s_text_stays_text() {
    let user = User::with_host();
    let report = printed(&mut user.ferrocl("profile --timeline trace ./host odd"), 0);
    assert_rows(&report, "kernel", &[r#"1 a\"b\n1 2 forged\u{1b}"#]);
    let events = events(&user);
    assert_eq!(named(&events, ODD_NAME).next().unwrap()["args"]["global_size"], json!([1]));
    assert!(events.iter().any(|event| event["args"]["options"] == r#"-D "TEXT=a b""#));
}

#[test]
fn output_and_status_are_the_program_s_and_no_file_is_left() {
    let user = User::new();
    let profile = |arguments| {
        let mut command = user.ferrocl(arguments);
        command.env("TMPDIR", user.home.path());
        command
    };
    let script = r#"stat -c %a "$FERROCL_PROFILE_JOURNAL"; exit 7"#;
    let output = profile("profile sh -c").arg(script).output().unwrap();
    assert_eq!((output.status.code(), output.stdout.as_slice()), (Some(7), b"600\n".as_slice()));
    assert!(String::from_utf8_lossy(&output.stderr).contains("ran nothing"));
    assert_says(&mut profile("profile absent"), 127, &["cannot run \"absent\""]);
    assert_eq!(fs::read_dir(&user.home).unwrap().count(), 0);
}

#[test]
fn a_timeline_that_cannot_be_written_is_an_error() {
    let user = User::new();
    assert_says(&mut user.ferrocl("profile --timeline absent/trace touch ran"), 1, &["cannot create"]);
    assert!(!user.path("ran").exists());
    assert_says(&mut user.ferrocl("profile --timeline /dev/full true"), 1, &["cannot write"]);
}

#[test]
fn a_process_that_cannot_reach_the_journal_says_so_once() {
    let user = User::with_host();
    let text = printed(user.ferrocl("run ./host count").env("FERROCL_PROFILE_JOURNAL", "absent"), 0);
    assert_eq!(text.matches("the profile is incomplete").count(), 1, "{text}");
}

#[test]
fn a_limit_on_file_sizes_does_not_end_the_program() {
    let user = User::with_host();
    assert_says(
        user.ferrocl("profile sh -c").arg("ulimit -f 0; ./host transfers"),
        0,
        &["the profile is incomplete"],
    );
}
