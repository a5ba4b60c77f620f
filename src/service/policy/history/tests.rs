use super::*;

const COMPILE_TIME: Duration = Duration::from_millis(10);

fn facts(local: u32, arguments: &[u64]) -> Facts {
    let arguments = (0..).zip(arguments.iter().copied()).collect();
    Facts { compact: true, local_size: Some([local, 1, 1]), arguments, ..Facts::default() }
}

/// The disk cache, through the runs of a program.
#[derive(Default)]
struct Disk {
    record: Vec<u8>,
    code: Vec<Facts>,
}

#[derive(Debug, Default, PartialEq)]
struct Run {
    compiled_during: Vec<Facts>,
    compiled_after: Vec<Facts>,
    /// Launches that had no thorough code.
    misses: usize,
}

impl Disk {
    /// Each launch takes `micros`, and compiles take no time.
    fn run(&mut self, launches: impl IntoIterator<Item = Facts>, micros: u64) -> Run {
        let mut history: History = postcard::from_bytes(&self.record).unwrap_or_default();
        let (mut run, mut variants) = (Run::default(), Vec::new());
        history.start_run(|facts, _| {
            variants.extend(self.code.contains(facts).then(|| (facts.clone(), 0)));
            self.code.contains(facts)
        });
        for seen in launches {
            if let Some((_, uses)) = variants.iter_mut().find(|(facts, _)| facts.follow_from(&seen)) {
                *uses += 1;
                continue;
            }
            run.misses += 1;
            let had_phase =
                |facts: &Facts| variants.iter().any(|it| it.0 == *facts && it.1 >= PHASE_LAUNCHES);
            let time = Duration::from_micros(micros);
            let due = match history.observe(seen, time, COMPILE_TIME, had_phase) {
                Some(Advice::Look(facts)) => history.is_overdue(&facts).then_some(facts),
                Some(Advice::Compile(facts)) => Some(facts),
                None => None,
            };
            if let Some(facts) = due {
                history.order(&facts, true);
                variants.push((facts.clone(), 0));
                run.compiled_during.push(facts);
            }
        }
        let Record { deferred, history } = history.record();
        self.code.extend(run.compiled_during.clone());
        run.compiled_after =
            deferred.into_iter().map(|it| it.facts).filter(|it| !self.code.contains(it)).collect();
        self.code.extend(run.compiled_after.clone());
        self.record = postcard::to_stdvec(&history).unwrap();
        run
    }
}

fn compiled(launches: impl IntoIterator<Item = Facts>, millis: u64) -> Vec<Facts> {
    Disk::default().run(launches, 1000 * millis).compiled_during
}

#[test]
fn a_cold_kernel_looks_into_the_cache_ever_more_seldom() {
    let mut history = History::default();
    let looks =
        (1..100).filter(|_| history.observe(facts(64, &[]), WARM, 9 * COMPILE_TIME, |_| false).is_some());
    assert_eq!(looks.collect::<Vec<_>>(), [1, 2, 4, 8, 16, 32, 64]);
}

#[test]
fn facts_that_keep_changing_are_dropped() {
    let steps = || (0..100).map(|step| facts(64, &[7, step]));
    assert_eq!(compiled(steps(), 2), [facts(64, &[7])]);
    assert_eq!(compiled(steps(), 200), [facts(64, &[7, 0]), facts(64, &[7])]);
}

#[test]
fn each_phase_and_local_size_gets_its_own_variant() {
    let phases = (0..100).map(|launch| facts(64, &[launch / 50]));
    assert_eq!(compiled(phases, 5), [facts(64, &[0]), facts(64, &[1])]);
    let alternating = (0..100).map(|launch| facts(64 << (launch % 2), &[]));
    assert_eq!(compiled(alternating, 5), [facts(64, &[]), facts(128, &[])]);
}

#[test]
fn the_last_variant_serves_every_launch_of_this_run_and_the_next() {
    let (mut disk, phases) = (Disk::default(), || (0..1000).map(|launch| facts(64, &[launch / 10])));
    let variants = disk.run(phases(), 200_000).compiled_during;
    assert_eq!(variants[MAX_SPECIFIC_VARIANTS..], [Facts { compact: true, ..Facts::default() }]);
    assert_eq!(disk.run(phases(), 200_000), Run::default());
}

#[test]
fn a_short_run_compiles_only_for_the_next_and_with_its_last_facts() {
    let (mut disk, steps) = (Disk::default(), || (0..5).map(|step| facts(64, &[7, step])));
    assert_eq!(
        disk.run(steps(), 2000),
        Run { compiled_after: vec![facts(64, &[7])], misses: 5, ..Run::default() }
    );
    assert_eq!(disk.run(steps(), 2000), Run::default());
}

#[test]
fn an_argument_that_differs_from_run_to_run_stops_being_a_fact() {
    let mut disk = Disk::default();
    let runs: Vec<_> = (0..4).map(|seed| disk.run(vec![facts(64, &[7, seed]); 20], 10_000)).collect();
    assert_eq!(runs[1].compiled_during, [facts(64, &[7])]);
    assert_eq!(runs[2..], [Run::default(), Run::default()]);
}

#[test]
fn a_brief_kernel_is_tuned_when_its_program_comes_back() {
    let mut disk = Disk::default();
    let counts = (0..4).map(|_| disk.run([facts(64, &[])], 300).compiled_after.len());
    assert_eq!(counts.collect::<Vec<_>>(), [0, 1, 0, 0]);
}

#[test]
fn in_an_old_program_time_has_to_add_up() {
    let mut disk = Disk::default();
    (0..YOUNG_RUNS).for_each(|_| _ = disk.run([], 0));
    let runs: Vec<_> = (0..20).map(|_| disk.run([facts(64, &[])], 1000)).collect();
    assert_eq!(runs.iter().position(|run| !run.compiled_after.is_empty()), Some(9));
    assert!(runs[10..].iter().all(|run| *run == Run::default()));
}

#[test]
fn code_that_has_left_the_cache_is_made_again() {
    let mut disk = Disk::default();
    let first = disk.run([facts(64, &[])], 200_000);
    disk.code.clear();
    assert_eq!(disk.run([facts(64, &[])], 1000), first);
}

#[test]
fn a_deferred_compile_that_was_not_done_happens_during_the_next_run() {
    let mut disk = Disk::default();
    let deferred = disk.run([facts(64, &[])], 40_000).compiled_after;
    disk.code.clear();
    assert_eq!((deferred.len(), disk.run([facts(64, &[])], 40_000).compiled_during), (1, deferred));
}

#[test]
fn a_record_stays_small_whatever_its_runs_do() {
    let mut disk = Disk::default();
    let sizes = (1..200).map(|local| {
        assert_eq!(disk.run([facts(local, &[])], 200_000).compiled_during, [facts(local, &[])]);
        disk.record.len()
    });
    assert!(sizes.max() < Some(1000));
}

#[test]
fn a_compile_that_was_lost_is_deferred_again_before_the_first_launch() {
    let mut disk = Disk::default();
    let wanted = disk.run([facts(64, &[1])], 5000).compiled_after;
    assert_eq!(wanted.len(), 1);
    let at_start = |has_code| {
        let mut history: History = postcard::from_bytes(&disk.record).unwrap();
        history.start_run(|_, _| has_code);
        (
            history.has_undone_compile(),
            Vec::from_iter(history.record().deferred.into_iter().map(|it| it.facts)),
        )
    };
    assert_eq!([false, true].map(at_start), [(true, wanted), (false, vec![])]);
}
