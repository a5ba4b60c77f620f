use super::*;

#[test]
fn the_program_sees_this_driver_alone() {
    let user = User::new();
    let listing = printed(user.ferrocl("run -- clinfo --list").env("OCL_ICD_VENDORS", "elsewhere"), 0);
    let platforms: Vec<_> = listing.lines().filter(|line| line.starts_with("Platform")).collect();
    assert_eq!(platforms, ["Platform #0: ferrocl"]);
}

#[test]
fn arguments_and_status_pass_unchanged() {
    let words = [r#"printf '<%s>' "$@"; exit 7"#, "sh", "a b", "$HOME", "--help", ""];
    assert_eq!(printed(User::new().ferrocl("run sh -c").args(words), 7), "<a b><$HOME><--help><>");
}

#[test]
fn a_program_that_cannot_start_has_a_shell_s_status() {
    let user = User::new();
    assert_says(&mut user.ferrocl("run -- absent"), 127, &["cannot run \"absent\""]);
    assert_says(&mut user.ferrocl("run -- /"), 126, &["Permission denied"]);
}
