use std::fs;

use super::*;

fn device(user: &User, property: &str) -> Command {
    user.ferrocl(&format!("run -- clinfo --raw --prop {property}"))
}

#[test]
fn the_manual_has_the_declared_table() {
    let table = printed(&mut User::new().ferrocl("settings --markdown"), 0);
    let manual = include_str!("../../../docs/settings.md");
    assert!(manual.contains(&format!("\n\n{table}\n")), "docs/settings.md should have:\n{table}");
}

#[test]
fn the_driver_names_what_it_ignores() {
    let user = User::new();
    let mut command = device(&user, "CL_DEVICE_TYPE");
    command.envs([("FERROCL_DEVICE_TYPE", "gup"), ("FERROCL_THREAD", "1"), ("FERROCL_MEMORY_MIB", "0")]);
    let phrases = [
        "FERROCL_DEVICE_TYPE=\"gup\": expected `cpu` or `gpu`",
        "\"FERROCL_THREAD\": did you mean FERROCL_THREADS?",
        "FERROCL_MEMORY_MIB=\"0\": expected 1 to",
        "CL_DEVICE_TYPE_CPU",
    ];
    assert_says(&mut command, 0, &phrases);
}

#[test]
fn a_device_that_poses_as_a_gpu_is_found_as_one() {
    let report = printed(User::new().ferrocl("run -- clinfo").env("FERROCL_DEVICE_TYPE", "gpu"), 0);
    let answer = |label| report.lines().find_map(|line| line.trim().strip_prefix(label)).unwrap().trim();
    assert_eq!(answer("Device Type"), "GPU");
    assert_eq!(answer("clCreateContextFromType(NULL, CL_DEVICE_TYPE_GPU)"), "Success (1)");
    assert_eq!(answer("clCreateContextFromType(NULL, CL_DEVICE_TYPE_CPU)"), "No devices found in platform");
}

#[test]
fn the_cache_is_shown_and_cleared_where_the_driver_puts_it() {
    let user = User::new();
    let with_cache = |arguments| {
        let mut command = user.ferrocl(arguments);
        command.env("FERROCL_CACHE_DIR", "scratch").env("FERROCL_VARIANTS", "quick");
        command
    };
    let folder = user.path("scratch/ferrocl");
    assert_says(&mut with_cache("cache"), 0, &[folder.to_str().unwrap(), "entries  0"]);
    printed(with_cache("run --").args([FERROCL, "doctor"]), 0);
    fs::write(folder.join("notes"), "mine").unwrap();
    let entries = fs::read_dir(&folder).unwrap().count() - 1;
    assert!(entries > 0 && !user.path(".cache").exists());
    assert_says(&mut with_cache("cache"), 0, &[&format!("entries  {entries}\n")]);
    printed(&mut with_cache("cache clear"), 0);
    let left: Vec<_> = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    assert_eq!(left, ["notes"]);
}
