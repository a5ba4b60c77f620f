//! Snapshots of the gangs that usual kernels get, with generic prices. `UPDATE_EXPECT=1` writes them anew.
//!
//! The first line of a kernel may be `//>` and facts, as `ferrocl compile` takes them.

use std::fs;
use std::path::Path;

use crate::command::compile;
use crate::cpu;

#[test]
fn usual_kernels_keep_their_plans() {
    let folder = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/plans")).unwrap();
    let paths = folder.map(|entry| entry.unwrap().path());
    let kernels: Vec<_> = paths.filter(|path| path.extension() == Some("cl".as_ref())).collect();
    assert!(kernels.len() >= 12);
    for path in kernels {
        let text = fs::read_to_string(&path).unwrap();
        let facts = text.lines().next().and_then(|line| line.strip_prefix("//>")).unwrap_or_default();
        let plan = |bytes| {
            let target = format!("--cpu {} --tune generic", cpu(bytes).level);
            let shown = compile(
                "k.cl",
                &text,
                &format!("--thorough --disjoint --zero-offset --emit plan {target} {facts}"),
            )
            .unwrap();
            let is_chosen =
                |line: &&str| line.contains('*') || line.starts_with("rank") || line.starts_with("rows");
            let chosen: String = shown.lines().filter(is_chosen).map(|line| format!("{line}\n")).collect();
            format!("; registers of {bytes} bytes\n{chosen}")
        };
        expect_test::expect_file![path.with_extension("plan")].assert_eq(&[32, 64].map(plan).join("\n"));
    }
}
