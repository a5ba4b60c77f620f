//! Past each limit, a compiler with little memory and time still refuses with the reason.

use ferrocl_compiler::limits;
use ferrocl_protocol::message::{Failure, Header, Reply, Request, Source};

use crate::server::Server;
use crate::{source, storing};

/// 1 GiB besides the stack, and a minute of the CPU.
const CAPS: &str = "ulimit -d 1572864; ulimit -t 60";

/// The reason for refusing the build, or else the code of kernel `k`.
fn refusal(source: Source) -> Option<String> {
    let mut server = Server::start_after(CAPS);
    let reply = match server.ask(Request::Build(source)).unwrap() {
        Reply::Program(built) => server.generate(&built.program, "k").unwrap(),
        other => other,
    };
    match reply {
        Reply::Code(_) | Reply::Noted => None,
        Reply::Failure(Failure::Rejected(reason)) => Some(reason),
        other => panic!("{other:?}"),
    }
}

#[track_caller]
fn assert_refused(text: String, reason: &str) {
    let given = refusal(source(text, "")).expect("it is refused");
    assert!(given.contains(reason), "{reason:?} is not in {:?}", &given[..given.len().min(500)]);
}

/// Definitions that each use the one before twice.
fn doubling(levels: u32, define: impl Fn(u32, u32) -> String) -> String {
    (1..=levels).map(|level| define(level, level - 1) + "\n").collect()
}

#[test]
fn source_size() {
    let padded = |bytes: usize| storing("1") + &" ".repeat(bytes - storing("1").len());
    assert_eq!(refusal(source(padded(limits::SOURCE_BYTES), "")), None);
    assert_refused(padded(limits::SOURCE_BYTES + 1), "the limit is 64 MiB");
}

#[test]
fn expansion() {
    let macros = doubling(60, |this, last| format!("#define M{this} M{last} M{last}"));
    assert_refused(format!("#define M0\n{macros} M60"), "expand to more than");

    let header =
        format!("#if __INCLUDE_LEVEL__ < 60\n#include \"h\"\n#include \"h\"\n#endif\n//{:1000}\n", "");
    let headers = vec![Header { name: "h".into(), text: header.into() }];
    assert!(
        refusal(Source { headers, ..source("#include \"h\"", "") }).unwrap().contains("expand to more than")
    );
}

#[test]
fn compiler_memory() {
    let nested = format!("#define TWICE(x) x x\n{}a{}", "TWICE(".repeat(60), ")".repeat(60));
    assert_refused(nested, "run out of memory, of which it takes at most 1024 MiB");
    assert_refused("constant int a[1 << 28] = {[0 ... (1 << 28) - 1] = 1};".into(), "run out of memory");
}

#[test]
fn nesting() {
    let bracketed = |depth| storing(&format!("{}1{}", "(".repeat(depth), ")".repeat(depth)));
    assert_eq!(refusal(source(bracketed(2000), "")), None);
    assert_refused(bracketed(100_000), "nesting level exceeded");
    assert_refused(storing(&format!("{}1", "~".repeat(10_000_000))), "nests too deeply");
}

#[test]
fn private_memory() {
    let user = |bytes| {
        format!(
            "int f(int i) {{ volatile char a[{bytes}]; a[i] = get_global_id(0); return a[i + i / 2]; }}\n"
        )
    };
    assert_eq!(refusal(source(user(limits::PRIVATE_BYTES) + &storing("f(*out)"), "")), None);
    assert_refused(user(1 << 40) + &storing("f(*out)"), "the private memory of kernel 'k'");
    assert_refused(
        user(limits::PRIVATE_BYTES) + &storing("f(out[0]) + f(out[1]) + f(out[2])"),
        "the private memory of kernel 'k'",
    );
}

#[test]
fn constants() {
    assert_refused("constant char a[1l << 40] = {1};".to_owned() + &storing("a[*out]"), "constant data");
}

#[test]
fn inlining() {
    let functions =
        doubling(60, |this, last| format!("int f{this}(int a) {{ return f{last}(f{last}(a)); }}"));
    let program = |first| format!("int f0(int a) {{ return {first}; }}\n{functions}{}", storing("f60(*out)"));
    assert_eq!(refusal(source(program("a * a + 1"), "")), None);
    assert_refused(program("a * a + get_global_id(0)"), "inlines to more than");
}

#[test]
fn a_host_with_little_memory_still_builds() {
    for cap in ["ulimit -v 400000", "ulimit -d 100000"] {
        let mut server = Server::start_after(cap);
        let Reply::Program(built) = server.ask(Request::Build(source(storing("1"), ""))).unwrap() else {
            panic!("{cap}")
        };
        assert!(matches!(server.generate(&built.program, "k").unwrap(), Reply::Code(_)), "{cap}");
    }
}
