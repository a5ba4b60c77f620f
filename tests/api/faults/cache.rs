//! A disk cache that cannot be written, cannot be trusted, or is shared.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
use std::path::Path;

use super::stores;
use crate::alone;
use crate::host::sockets;
use crate::process::{OwnCache, fork, holds_in_a_fork, limited, succeeds};
use crate::support::Rig;

/// Whether a new process gets the right result, with the compiler or without.
fn runs(needs_compiler: bool) -> bool {
    holds_in_a_fork(|| stores(Rig::new(), 7) && sockets().is_empty() != needs_compiler)
}

fn set_mode(path: &Path, mode: u32) {
    fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
}

#[test]
fn a_folder_that_cannot_be_made_or_written_costs_only_compiles() {
    alone(|| {
        let cache = OwnCache::new();
        // Unlike permissions, a file in the folder's place stops root too.
        fs::write(cache.folder(), "").unwrap();
        assert!(runs(true) && runs(true));
        fs::remove_file(cache.folder()).unwrap();
        assert!(runs(true));
        set_mode(&cache.folder(), 0o500);
        assert!(runs(false) && stores(Rig::new(), 8));
        set_mode(&cache.folder(), 0o700);
    });
}

#[test]
fn entries_that_do_not_fit_leave_no_file_and_raise_no_signal() {
    alone(|| {
        let cache = OwnCache::new();
        assert!(limited(libc::RLIMIT_FSIZE, 16, || stores(Rig::new(), 7)));
        assert_eq!(fs::read_dir(cache.folder()).into_iter().flatten().count(), 0);
    });
}

#[test]
fn damaged_entries_are_replaced() {
    alone(|| {
        let cache = OwnCache::new();
        assert!(runs(true));
        let resize =
            |path: &Path, size| File::options().write(true).open(path).unwrap().set_len(size).unwrap();
        let damages: [&dyn Fn(&Path); 4] =
            [&|path| resize(path, 0), &|path| resize(path, 40), &|path| resize(path, 1 << 36), &|path| {
                fs::remove_file(path).unwrap();
                assert!(std::process::Command::new("mkfifo").arg(path).status().unwrap().success());
            }];
        for damage in damages {
            cache.entries().iter().for_each(|path| damage(path));
            assert!(runs(true) && runs(false));
        }
    });
}

#[test]
fn nothing_is_loaded_from_where_another_user_can_write() {
    alone(|| {
        let cache = OwnCache::new();
        assert!(runs(true) && runs(false));
        for mode in [0o770, 0o1777] {
            set_mode(&cache.folder(), mode);
            assert!(runs(true), "{mode:o}");
        }
        set_mode(&cache.folder(), 0o755);
        assert!(runs(false));

        cache.entries().iter().for_each(|path| set_mode(path, 0o660));
        assert!(runs(true) && runs(false));

        for path in cache.entries() {
            let elsewhere = cache.folder().with_file_name(path.file_name().unwrap());
            fs::rename(&path, &elsewhere).and_then(|()| symlink(elsewhere, path)).unwrap();
        }
        assert!(runs(true) && runs(false));

        // Only root can give a file away.
        for path in [cache.entries().remove(0), cache.folder()] {
            let other_user = path.metadata().unwrap().uid() + 1;
            assert!(runs(chown(path, Some(other_user), None).is_ok()));
        }
    });
}

#[test]
fn eight_processes_share_one_cache() {
    alone(|| {
        let cache = OwnCache::new();
        let child = |first: i32| fork(|| (first..first + 6).all(|value| stores(Rig::new(), value % 6 + 7)));
        assert_eq!([0, 0, 1, 1, 2, 3, 4, 5].map(child).map(succeeds), [true; 8]);
        assert_eq!(cache.entries().len(), 12);
        assert!(runs(false));
    });
}
