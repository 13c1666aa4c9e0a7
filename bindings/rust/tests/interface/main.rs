//! Compares the crate's public interface with its record, interface.txt.

mod items;
mod tokens;

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

fn public_lines(mut source: &str) -> BTreeSet<String> {
    items::public_lines(&tokens::parse(&mut source))
}

/// Macros make much of the interface. Printing their expansion is an unstable option, hence the variable.
fn expanded_source(folder: &Path) -> String {
    let output = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()))
        .args(["--edition=2021", "--crate-type=lib", "-Zunpretty=expanded"])
        .arg(folder.join("src/lib.rs"))
        .env("RUSTC_BOOTSTRAP", "1")
        .output()
        .expect("rustc must be on the path");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn the_interface_is_the_recorded_one() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
    let path = folder.join("interface.txt");
    let record = fs::read_to_string(&path).unwrap();
    let recorded = BTreeSet::from_iter(record.lines().map(String::from));
    let found = public_lines(&expanded_source(folder));
    let listed = |a: &BTreeSet<String>, b| a.difference(b).flat_map(|line| [line, "\n"]).collect::<String>();

    let (gone, added) = (listed(&recorded, &found), listed(&found, &recorded));
    assert!(
        gone.is_empty(),
        "these are gone or changed, which breaks callers:\n{gone}\nThese are new:\n{added}"
    );
    if env::var_os("IXVIEW_TEST_RECORD").is_some_and(|value| value == "1") {
        fs::write(path, record + &added).unwrap();
    } else {
        assert!(added.is_empty(), "these are not recorded; IXVIEW_TEST_RECORD=1 appends them:\n{added}");
    }
}

#[test]
fn only_what_callers_can_reach_is_listed() {
    let source = r#"
        mod a {
            pub struct Open<T> { pub x: Map<T, u8>, y: T }
            pub struct Closed(u8);
            #[non_exhaustive] pub enum Kind { A(u8, u8), B, }
            impl<T> Open<T> {
                pub fn f(&mut self, mut n: crate::Kind,) -> u8 { "}" } // {
                pub(crate) fn g() {}
                pub const C: u8 = 1;
            }
            impl Closed { pub fn h() {} }
            impl ::core::clone::Clone for Kind { fn clone(&self) -> Self {} }
        }
        pub use a::{Kind, Open};
    "#;
    let expected = [
        "#[non_exhaustive] pub enum Kind",
        "impl Clone for Kind",
        "impl<T> Open<T> { pub const C: u8 }",
        "impl<T> Open<T> { pub fn f(&mut self, n: Kind) -> u8 }",
        "pub enum Kind { A(u8, u8) }",
        "pub enum Kind { B }",
        "pub struct Open<T>",
        "pub struct Open<T> { pub x: Map<T, u8> }",
    ];
    assert_eq!(Vec::from_iter(public_lines(source)), expected);
}
