//! The manual's samples run as doc tests. This keeps the README's among them.

fn samples(page: &str) -> impl Iterator<Item = &str> {
    page.split("```rust\n").skip(1).filter_map(|rest| rest.split("```").next())
}

#[test]
fn the_readmes_samples_are_parts_of_the_manuals() {
    let (readme, manual) = (include_str!("../../../README.md"), include_str!("../../../docs/rust.md"));
    assert_ne!(samples(readme).count(), 0, "the README has no sample in Rust");
    for sample in samples(readme) {
        assert!(samples(manual).any(|run| run.contains(sample)), "no sample of docs/rust.md has:\n{sample}");
    }
}
