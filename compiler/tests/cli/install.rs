use std::fs;
use std::io::{Read, Write};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Stdio;

use super::*;

const INSTALL: &str = "install --prefix prefix --vendors vendors";
const UNINSTALL: &str = "uninstall --prefix prefix --vendors vendors";

fn registered(user: &User) -> PathBuf {
    fs::read_to_string(user.path("vendors/ferrocl.icd")).unwrap().trim_end().into()
}

/// Every file and link in the user's home, but for the cache.
fn files(user: &User) -> Vec<String> {
    let listing = printed(&mut user.command("find", ". -name .cache -prune -o ! -type d -print"), 0);
    let mut files: Vec<_> = listing.lines().map(|line| line[2..].to_owned()).collect();
    files.sort();
    files
}

fn write(user: &User, name: &str, text: &str) {
    fs::create_dir_all(user.path(name).parent().unwrap()).unwrap();
    fs::write(user.path(name), text).unwrap();
}

/// Installs a build that differs from all others by its `number`, and returns its library.
fn upgrade(user: &User, number: u8) -> PathBuf {
    let source = TempDir::new_in(&user.home).unwrap();
    fs::hard_link(FERROCL, source.path().join("ferrocl")).unwrap();
    fs::write(source.path().join("libferrocl.so"), [fs::read(library()).unwrap(), vec![number]].concat())
        .unwrap();
    printed(&mut user.command(source.path().join("ferrocl"), INSTALL), 0);
    registered(user)
}

#[test]
fn an_installation_runs_kernels_and_leaves_nothing_behind() {
    let user = User::new();
    printed(user.command("sh", "-c").args([&format!("umask 077; \"$0\" {INSTALL}"), FERROCL]), 0);
    for path in [registered(&user).parent().unwrap(), &registered(&user), &user.path("vendors/ferrocl.icd")] {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o046, 0o044, "{path:?}");
    }
    let installed = user.path("prefix/bin/ferrocl");
    // Installing again repairs a damaged file.
    fs::write(registered(&user), "").unwrap();
    printed(&mut user.ferrocl(INSTALL), 0);
    printed(&mut user.command(&installed, INSTALL), 0);
    printed(user.command(&installed, "doctor").env("OCL_ICD_VENDORS", user.path("vendors")), 0);
    printed(&mut user.command(&installed, UNINSTALL), 0);
    assert_eq!(files(&user), [""; 0]);
    assert_says(&mut user.ferrocl(UNINSTALL), 0, &["nothing is installed"]);
}

#[test]
fn an_upgrade_keeps_the_previous_build_and_those_in_use() {
    let user = User::new();
    let loaded = upgrade(&user, 0);
    // The variable splits at spaces, so the library gets a plain name.
    symlink(&loaded, user.path("driver.so")).unwrap();
    let mut program = user.command("cat", "");
    program.env("LD_PRELOAD", "./driver.so").stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut program = program.spawn().unwrap();
    program.stdin.as_mut().unwrap().write_all(b"?").unwrap();
    program.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();

    let builds = [loaded, upgrade(&user, 1), upgrade(&user, 2), upgrade(&user, 3)];
    program.wait().unwrap();
    assert_eq!(builds.map(|library| library.with_file_name("ferrocl").exists()), [true, false, true, true]);
}

#[test]
fn files_of_others_are_left_alone() {
    let user = User::new();
    write(&user, "vendors/ferrocl.icd", library().to_str().unwrap());
    assert_says(&mut user.ferrocl(INSTALL), 1, &["registers another installation"]);
    assert_says(&mut user.ferrocl(UNINSTALL), 0, &["left"]);
    assert_eq!((registered(&user), files(&user).len()), (library(), 1));

    write(&user, "vendors/ferrocl.icd", "/gone/libferrocl.so");
    let theirs = ["prefix/bin/ferrocl", "prefix/lib/ferrocl/backup/libferrocl.so", "vendors/other.icd"];
    theirs.iter().for_each(|name| write(&user, name, "mine"));
    assert_says(&mut user.ferrocl(INSTALL), 0, &["as it was"]);
    printed(&mut user.ferrocl(UNINSTALL), 0);
    assert_eq!(files(&user), theirs);
    assert_eq!(fs::read_to_string(user.path(theirs[0])).unwrap(), "mine");
}

#[test]
fn a_staged_installation_registers_its_final_place() {
    let user = User::new();
    printed(&mut user.ferrocl("install --destdir stage --prefix /opt/cl"), 0);
    let library = fs::read_to_string(user.path("stage/etc/OpenCL/vendors/ferrocl.icd")).unwrap();
    assert!(library.starts_with("/opt/cl/lib/ferrocl/"), "{library}");
    assert!(user.path(&format!("stage{}", library.trim_end())).exists());
}
